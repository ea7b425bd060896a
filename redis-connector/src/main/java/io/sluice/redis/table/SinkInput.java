package io.sluice.redis.table;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * What the planner knows of the rows that reach a sink. No interface gives a sink their key, or in
 * a compiled plan their kinds, so both are read from the plan's node, which the provider's context
 * refers to. What cannot be read is taken to need {@link LiveRows}. Use Flink's own interface as
 * soon as it has one.
 */
final class SinkInput {
  /** As in {@code Rank[5]}, or {@code Rank(strategy=...)} where names are not simplified. */
  private static final Pattern RANK = Pattern.compile("\\bRank[\\[(]");

  private final ProviderContext context;
  private final DataStream<?> rows;

  SinkInput(ProviderContext context, DataStream<?> rows) {
    this.context = context;
    this.rows = rows;
  }

  boolean isInsertOnly() {
    return ofNode("inputChangelogMode", ChangelogMode.class)
        .filter(kinds -> kinds.containsOnly(RowKind.INSERT))
        .isPresent();
  }

  /** Whether no two rows ever agree in these columns, and each row's changes come in order. */
  boolean isKeyedBy(int[] columns) {
    int[] key = ofNode("inputUpsertKey", int[].class).orElse(new int[0]);
    return key.length > 0
        && IntStream.of(key).allMatch(part -> IntStream.of(columns).anyMatch(c -> c == part))
        && !isRanked();
  }

  /**
   * A Top-N claims its input's key too, but may put a row on its new rank before it leaves the old.
   */
  private boolean isRanked() {
    return rows.getTransformation().getTransitivePredecessors().stream()
        .anyMatch(step -> RANK.matcher(step.getName()).find());
  }

  private <T> Optional<T> ofNode(String name, Class<T> type) {
    return Arrays.stream(context.getClass().getDeclaredFields())
        .flatMap(captured -> Stream.ofNullable(read(captured, context)))
        .flatMap(node -> valuesOf(node, name))
        .map(type::cast)
        .findFirst();
  }

  private static Stream<Object> valuesOf(Object node, String name) {
    return Stream.<Class<?>>iterate(
            node.getClass(), type -> type != Object.class, Class::getSuperclass)
        .flatMap(type -> Arrays.stream(type.getDeclaredFields()))
        .filter(field -> field.getName().equals(name))
        .flatMap(field -> Stream.ofNullable(read(field, node)));
  }

  private static @Nullable Object read(Field field, Object owner) {
    try {
      field.setAccessible(true);
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Cannot read " + field, e);
    }
  }
}
