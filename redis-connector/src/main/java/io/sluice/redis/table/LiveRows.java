package io.sluice.redis.table;

import io.sluice.redis.runtime.Initializer;
import java.time.Duration;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a late retraction from removing the row that replaced it. A shuffle by a column that
 * changes sends the halves of an update through different subtasks, so they arrive in any order.
 * Flink mends that only for a sink with a primary key. This is keyed by the entry, and knows its
 * rows that are not retracted yet: if a retraction leaves one, that row is written again.
 */
final class LiveRows extends KeyedProcessFunction<String, RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final PackedColumns allColumns;
  private final Duration retention;

  private transient MapState<String, Integer> counts;

  /** The row that Redis has. */
  private transient ValueState<String> written;

  /** A retention of zero is for ever. */
  LiveRows(PackedColumns allColumns, Duration retention) {
    this.allColumns = allColumns;
    this.retention = retention;
  }

  /**
   * Whether updates may have been shuffled: it takes one shuffle to make them, or a join has two.
   * The parallelism has no say, because a savepoint must fit the job at any.
   */
  static boolean areNeededFor(DataStream<RowData> changes) {
    return changes.getTransformation().getTransitivePredecessors().stream()
            .distinct()
            .flatMap(step -> step.getInputs().stream())
            .filter(PartitionTransformation.class::isInstance)
            .count()
        > 1;
  }

  @Initializer
  @Override
  public void open(OpenContext context) {
    var ofCounts = new MapStateDescriptor<>("counts-v1", Types.STRING, Types.INT);
    var ofWritten = new ValueStateDescriptor<>("written-v1", Types.STRING);
    if (!retention.isZero()) {
      StateTtlConfig expiry = StateTtlConfig.newBuilder(retention).build();
      ofCounts.enableTimeToLive(expiry);
      ofWritten.enableTimeToLive(expiry);
    }
    counts = getRuntimeContext().getMapState(ofCounts);
    written = getRuntimeContext().getState(ofWritten);
  }

  @Override
  public void processElement(RowData change, Context context, Collector<RowData> out)
      throws Exception {
    String row = allColumns.getKey(change);
    if (change.getRowKind() == RowKind.INSERT || change.getRowKind() == RowKind.UPDATE_AFTER) {
      count(row, 1);
      written.update(row);
      out.collect(change);
      return;
    }
    String last = written.value();
    // With a column such as NOW(), a retraction equals no row. It is then taken for an older one.
    String retracted = counts.contains(row) ? row : anyRowRatherThan(last);
    if (retracted != null) {
      count(retracted, -1);
    }
    String left = last != null && counts.contains(last) ? last : anyRowRatherThan(null);
    if (left == null) {
      written.clear();
      out.collect(change);
      return;
    }
    // As an update, which the sink makes one write. The retraction's fields may be its own.
    written.update(left);
    change.setRowKind(RowKind.UPDATE_BEFORE);
    out.collect(change);
    out.collect(allColumns.unpack(left));
  }

  private void count(String row, int more) throws Exception {
    Integer before = counts.get(row);
    int after = (before == null ? 0 : before) + more;
    if (after > 0) {
      counts.put(row, after);
    } else {
      counts.remove(row);
    }
  }

  /** Null if the entry has no row. */
  private @Nullable String anyRowRatherThan(@Nullable String avoided) throws Exception {
    String found = null;
    for (String row : counts.keys()) {
      found = row;
      if (!row.equals(avoided)) {
        break;
      }
    }
    return found;
  }
}
