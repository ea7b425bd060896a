package io.sluice.redis.lookup;

import static java.util.Objects.requireNonNull;

import io.sluice.redis.client.RedisConnection;
import io.sluice.redis.command.Command;
import io.sluice.redis.command.Entry;
import io.sluice.redis.command.Probe;
import io.sluice.redis.runtime.Extractor;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.streaming.api.functions.async.ResultFuture;
import org.apache.flink.streaming.api.functions.async.RichAsyncFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Enriches elements from Redis, in batches.
 *
 * <pre>{@code
 * AsyncDataStream.orderedWait(
 *     orders,
 *     RedisAsyncLookup.<Order>builder(connection, Command.GET)
 *         .key(order -> "price:" + order.item)
 *         .cache(CachePolicy.of(10_000, Duration.ofMinutes(1)))
 *         .build(
 *             Types.STRING,
 *             (order, found, out) -> found.forEach(e -> out.collect(order.id + e.valueText()))),
 *     3, TimeUnit.MINUTES, 1000);
 * }</pre>
 */
public final class RedisAsyncLookup<I, O> extends RichAsyncFunction<I, O>
    implements ResultTypeQueryable<O> {
  private static final long serialVersionUID = 1L;

  /** Makes the output. One thread calls it at a time, often an I/O thread: it must not block. */
  @FunctionalInterface
  public interface Joiner<I, O> extends Serializable {
    /** Nothing is found for a missing key, or a null one. */
    void join(I element, Collection<Entry> found, Collector<O> out) throws Exception;
  }

  private final LookupPlan<Probe, Entry> plan;
  private final Extractor<I, Probe> probes;
  private final ResultCache<Probe, Entry> cache;
  private final TypeInformation<O> type;
  private final Joiner<I, O> joiner;
  private transient @Nullable Finder<Probe, Entry> finder;

  RedisAsyncLookup(
      LookupPlan<Probe, Entry> plan,
      Extractor<I, Probe> probes,
      ResultCache<Probe, Entry> cache,
      TypeInformation<O> type,
      Joiner<I, O> joiner) {
    this.plan = plan;
    this.probes = probes;
    this.cache = cache;
    this.type = type;
    this.joiner = joiner;
  }

  /** Reads what the command writes: {@code GET} a string, {@code HGET} a hash, and so on. */
  public static <I> RedisAsyncLookupBuilder<I> builder(
      RedisConnection connection, Command command) {
    return new RedisAsyncLookupBuilder<>(connection, command);
  }

  @Override
  public void open(OpenContext context) throws Exception {
    finder = plan.open(getRuntimeContext().getMetricGroup());
  }

  @Override
  public void asyncInvoke(I element, ResultFuture<O> result) {
    Probe probe = probes.from(element);
    if (probe == null) {
      join(element, List.of(), result);
      return;
    }
    Collection<Entry> cached = cache.get(probe);
    if (cached != null) {
      join(element, cached, result);
      return;
    }
    var unused =
        requireNonNull(finder)
            .find(probe)
            .whenComplete(
                (found, failure) -> {
                  if (failure != null) {
                    result.completeExceptionally(failure);
                    return;
                  }
                  cache.put(probe, found);
                  join(element, found, result);
                });
  }

  private synchronized void join(I element, Collection<Entry> found, ResultFuture<O> result) {
    List<O> output = new ArrayList<>(1);
    try {
      joiner.join(element, found, new ListCollector<>(output));
      result.complete(output);
    } catch (Exception | LinkageError e) {
      result.completeExceptionally(e);
    }
  }

  @Override
  public TypeInformation<O> getProducedType() {
    return type;
  }

  @Override
  public void close() {
    if (finder != null) {
      finder.close();
    }
  }
}
