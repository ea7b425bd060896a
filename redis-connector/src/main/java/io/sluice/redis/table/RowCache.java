package io.sluice.redis.table;

import io.sluice.redis.client.Bytes;
import io.sluice.redis.lookup.ResultCache;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.util.Arrays;
import java.util.Collection;
import java.util.UUID;
import org.apache.flink.metrics.groups.CacheMetricGroup;
import org.apache.flink.table.connector.source.lookup.cache.LookupCache;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/**
 * A result cache as Flink wants it. The lookup function opens it and reports its metrics.
 *
 * <p>Every async lookup has one, even if it keeps nothing: {@link #put} is the only code of ours
 * that Flink runs after a retry, and so the only place where an error can fail the join.
 */
final class RowCache implements LookupCache {
  private static final long serialVersionUID = 1L;

  private final @Nullable ResultCache<RowData, RowData> results;

  /**
   * Flink shares a cache between all functions in a process that serialize alike, even those of
   * different jobs. This makes each copy differ.
   */
  @SuppressWarnings({"unused", "UnusedVariable"})
  private UUID copy = UUID.randomUUID();

  RowCache(@Nullable ResultCache<RowData, RowData> results) {
    this.results = results;
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    copy = UUID.randomUUID();
  }

  /**
   * A string in a key row is six objects deep, which makes a hit slow, and it may hold on to the
   * whole row that it came from. Its bytes do neither.
   */
  static Object compact(RowData key) {
    GenericRowData row = (GenericRowData) key;
    if (row.getArity() == 1) {
      return compact(row, 0);
    }
    Object[] values = new Object[row.getArity()];
    Arrays.setAll(values, place -> compact(row, place));
    return Arrays.asList(values);
  }

  private static Object compact(GenericRowData row, int place) {
    Object value = row.getField(place);
    if (value instanceof StringData) {
      return new Bytes(((StringData) value).toBytes());
    }
    return value instanceof byte[] ? new Bytes((byte[]) value) : value;
  }

  @Override
  public void open(CacheMetricGroup metrics) {}

  @Override
  public @Nullable Collection<RowData> getIfPresent(RowData key) {
    return results == null ? null : results.get(key);
  }

  @Override
  public @Nullable Collection<RowData> put(RowData key, Collection<RowData> rows) {
    if (rows instanceof RedisAsyncLookupFunction.Failure) {
      throw ((RedisAsyncLookupFunction.Failure) rows).toException();
    }
    if (results != null) {
      results.put(key, rows);
    }
    return null;
  }

  @Override
  public void invalidate(RowData key) {
    if (results != null) {
      results.invalidate(key);
    }
  }

  @Override
  public long size() {
    return results == null ? 0 : results.size();
  }

  @Override
  public void close() {}
}
