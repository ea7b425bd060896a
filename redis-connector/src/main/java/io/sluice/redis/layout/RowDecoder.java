package io.sluice.redis.layout;

import static java.util.Objects.requireNonNull;

import io.sluice.redis.client.Bytes;
import io.sluice.redis.client.RedisDataException;
import io.sluice.redis.command.Entry;
import io.sluice.redis.command.EntryDecoder;
import io.sluice.redis.command.Structure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.metrics.Counter;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Turns entries into fresh rows of the selected columns, followed by the metadata. */
public final class RowDecoder implements EntryDecoder<RowData> {
  private static final long serialVersionUID = 1L;
  private static final byte[] STREAM_FIELD = Bytes.utf8(Layout.STREAM_FIELD);

  private final Layout layout;
  private final int[] selected;
  private final List<Metadata> metadata;

  /** For each physical column, its place in the row, or -1. */
  private final int[] places;

  /** The selected columns that the value holds; with a format, bound to the rows that it makes. */
  private final List<Column> stored = new ArrayList<>();

  private final byte[][] fieldNames;
  private final @Nullable DeserializationSchema<RowData> format;

  private transient @Nullable Counter skippedKeys;

  // The entries of a collection come in a run, and share their key's array.
  private transient byte @Nullable [] lastKey;
  private transient @Nullable Object @Nullable [] keyValues;

  /**
   * Makes a decoder.
   *
   * @param selected the indexes of the physical columns to read, in the order of the row
   * @param formats makes the format's decoder of some columns, given by their places in the value
   */
  public RowDecoder(
      Layout layout,
      int[] selected,
      List<Metadata> metadata,
      Function<int[], DeserializationSchema<RowData>> formats,
      boolean formatProjects) {
    this.layout = layout;
    this.selected = selected.clone();
    this.metadata = List.copyOf(metadata);
    places = new int[layout.columns.size()];
    Arrays.fill(places, -1);
    for (int place = 0; place < selected.length; place++) {
      places[selected[place]] = place;
    }
    List<Column> wanted = layout.storedOf(selected);
    fieldNames = wanted.stream().map(column -> Bytes.utf8(column.name)).toArray(byte[][]::new);
    if (layout.storage == Storage.FORMAT) {
      List<Column> made = formatProjects && !wanted.isEmpty() ? wanted : layout.stored;
      format = formats.apply(made.stream().mapToInt(layout.stored::indexOf).toArray());
      wanted.forEach(column -> stored.add(column.at(made.indexOf(column))));
    } else {
      format = null;
      stored.addAll(wanted);
    }
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) throws Exception {
    skippedKeys = context.getMetricGroup().counter("skippedKeys");
    if (format != null) {
      format.open(context);
    }
  }

  @Override
  public void decode(Entry entry, Collector<RowData> out) {
    if (!keyFits(entry.key())) {
      return;
    }
    if (format == null) {
      GenericRowData row = newRow();
      readTexts(entry, row);
      out.collect(complete(entry, row));
      return;
    }
    for (RowData value : parse(format, wholeValue(entry))) {
      GenericRowData row = newRow();
      row.setRowKind(value.getRowKind());
      for (Column column : stored) {
        row.setField(places[column.index], column.get(value));
      }
      out.collect(complete(entry, row));
    }
  }

  private GenericRowData newRow() {
    return new GenericRowData(selected.length + metadata.size());
  }

  @SuppressWarnings("ReferenceEquality") // Equal arrays are merely parsed again.
  private boolean keyFits(byte[] key) {
    if (layout.key.columns.isEmpty() || layout.keyIsColumn) {
      return true;
    }
    if (key != lastKey) {
      lastKey = key;
      keyValues = layout.key.read(key);
      if (keyValues == null) {
        requireNonNull(skippedKeys).inc();
      }
    }
    return keyValues != null;
  }

  private static List<RowData> parse(DeserializationSchema<RowData> format, byte[] value) {
    List<RowData> rows = new ArrayList<>(2);
    try {
      format.deserialize(value, new ListCollector<>(rows));
    } catch (IOException | RuntimeException e) {
      throw FormatProblem.of("the format cannot read " + Bytes.quote(value), e);
    }
    return rows;
  }

  private byte[] wholeValue(Entry entry) {
    if (layout.command.structure() != Structure.STREAM) {
      return layout.isMemberWholeRow() ? entry.name() : entry.value();
    }
    byte[] value = entry.field(STREAM_FIELD);
    if (value == null) {
      throw new RedisDataException("the entry " + entry.nameText() + " has no field 'value'");
    }
    return value;
  }

  private void readTexts(Entry entry, GenericRowData row) {
    if (layout.storage == Storage.ROW) {
      byte[][] texts = JoinedRow.split(layout.stored, wholeValue(entry));
      for (int i = 0; i < texts.length; i++) {
        fill(row, layout.stored.get(i), texts[i]);
      }
      return;
    }
    boolean stream = layout.command.structure() == Structure.STREAM;
    for (int i = 0; i < stored.size(); i++) {
      if (layout.storage == Storage.FIELDS) {
        fill(row, stored.get(i), stream ? entry.field(fieldNames[i]) : entry.part(i));
      } else {
        fill(row, stored.get(i), entry.value());
      }
    }
  }

  /** Fills in what the value lacks from the key, the name and the score, and adds the metadata. */
  private RowData complete(Entry entry, GenericRowData row) {
    if (layout.keyIsColumn) {
      fill(row, layout.key.columns.get(0), entry.key());
    } else if (keyValues != null) {
      fill(row, layout.key, keyValues);
    }
    if (layout.name != null) {
      fillName(row, layout.name, entry.name());
    }
    if (layout.number != null) {
      fill(row, layout.number, entry.value());
    }
    for (int place = 0; place < selected.length; place++) {
      if (row.isNullAt(place) && !layout.columns.get(selected[place]).type.isNullable()) {
        throw layout.columns.get(selected[place]).problem("it is NOT NULL, and Redis has no value");
      }
    }
    for (int i = 0; i < metadata.size(); i++) {
      row.setField(selected.length + i, metadata.get(i).of(entry));
    }
    return row;
  }

  private void fillName(GenericRowData row, Template name, byte[] text) {
    if (name.isBare()) {
      fill(row, name.columns.get(0), text);
      return;
    }
    if (name.columns.stream().noneMatch(column -> lacks(row, column))) {
      return;
    }
    @Nullable Object[] values = name.read(text);
    if (values == null) {
      throw new RedisDataException(
          "the field "
              + Bytes.quote(text)
              + " is not "
              + Column.names(name.columns)
              + " joined by _");
    }
    fill(row, name, values);
  }

  private void fill(GenericRowData row, Template template, @Nullable Object[] values) {
    for (int i = 0; i < values.length; i++) {
      Column column = template.columns.get(i);
      if (lacks(row, column)) {
        row.setField(places[column.index], values[i]);
      }
    }
  }

  private void fill(GenericRowData row, Column column, byte @Nullable [] text) {
    if (text != null && lacks(row, column)) {
      row.setField(places[column.index], column.read(text));
    }
  }

  private boolean lacks(GenericRowData row, Column column) {
    int place = places[column.index];
    return place >= 0 && row.isNullAt(place);
  }
}
