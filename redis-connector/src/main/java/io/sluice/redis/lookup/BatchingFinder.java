package io.sluice.redis.lookup;

import static org.apache.flink.util.ExceptionUtils.stripCompletionException;

import io.sluice.redis.client.RedisLink;
import io.sluice.redis.command.Probe;
import io.sluice.redis.command.ProbeEncoder;
import io.sluice.redis.command.Query;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Asks Redis for every key. Keys that arrive while earlier requests are out make the next batch, so
 * that batches grow with the load and a lone key waits for nothing.
 *
 * <p>A caller only queues its key. All else runs on the link's loop.
 */
final class BatchingFinder<K, T> implements Finder<K, T> {
  private static final int MAX_BATCH = 1000;
  private static final int MAX_BATCHES_OUT = 4;

  /** Fewer keys wait for a reply that is due: a request costs as much as dozens of keys. */
  private static final int WORTH_A_REQUEST = 32;

  private static final class Waiter<K, T> extends CompletableFuture<Collection<T>> {
    final K key;

    /** The next one in the batch with an equal probe. */
    @Nullable Waiter<K, T> next;

    Waiter(K key) {
      this.key = key;
    }
  }

  private final RedisLink link;
  private final Query query;
  private final ProbeEncoder<K, T> encoder;
  private final Decoding<T> decoding;
  private final LookupMetrics metrics;
  private final Queue<Waiter<K, T>> queue = new ConcurrentLinkedQueue<>();

  private final AtomicInteger queued = new AtomicInteger();

  /** The caller whose key makes the queue this long wakes the loop. */
  private volatile int wakeAt = 1;

  private int batchesOut;
  private boolean missedLately;

  BatchingFinder(
      RedisLink link,
      Query query,
      ProbeEncoder<K, T> encoder,
      Decoding<T> decoding,
      LookupMetrics metrics) {
    this.link = link;
    this.query = query;
    this.encoder = encoder;
    this.decoding = decoding;
    this.metrics = metrics;
    var unused = link.reach();
  }

  @Override
  public CompletableFuture<Collection<T>> find(K key) {
    Waiter<K, T> waiter = new Waiter<>(key);
    queue.add(waiter);
    if (queued.incrementAndGet() == wakeAt) {
      link.loop().execute(this::drain);
    }
    return waiter;
  }

  private void drain() {
    // The count is read after wakeAt is written, so that either this or a caller sees the last key.
    for (wakeAt = keysWorthSending(); queued.get() >= wakeAt; wakeAt = keysWorthSending()) {
      send(takeBatch());
    }
  }

  private int keysWorthSending() {
    if (batchesOut == 0) {
      return 1;
    }
    return batchesOut < MAX_BATCHES_OUT ? WORTH_A_REQUEST : Integer.MAX_VALUE;
  }

  /** In the order of arrival, in which Flink emits the results. */
  private Map<Probe, Waiter<K, T>> takeBatch() {
    int size = Math.min(queued.get(), MAX_BATCH);
    queued.addAndGet(-size);
    Map<Probe, Waiter<K, T>> batch = new LinkedHashMap<>(size * 2);
    for (int taken = 0; taken < size; taken++) {
      Waiter<K, T> waiter = queue.remove();
      try {
        Probe probe = encoder.probe(waiter.key);
        if (probe == null) {
          waiter.complete(List.of());
        } else {
          waiter.next = batch.put(probe, waiter);
        }
      } catch (RuntimeException e) {
        waiter.completeExceptionally(e);
      }
    }
    return batch;
  }

  private void send(Map<Probe, Waiter<K, T>> batch) {
    if (batch.isEmpty()) {
      return;
    }
    batchesOut++;
    long start = System.nanoTime();
    var unused =
        query
            .read(link, new ArrayList<>(batch.keySet()), missedLately)
            .whenCompleteAsync(
                (ok, failure) -> {
                  metrics.requestTook(System.nanoTime() - start);
                  // The next batch goes first, so that Redis works while this one is decoded.
                  batchesOut--;
                  drain();
                  missedLately = false;
                  if (failure == null) {
                    batch.forEach(this::answer);
                  } else {
                    metrics.errors.inc();
                    batch.values().forEach(first -> fail(first, stripCompletionException(failure)));
                  }
                },
                link.loop());
  }

  private void answer(Probe probe, Waiter<K, T> first) {
    missedLately |= probe.entries().isEmpty();
    try {
      List<T> results = decoding.decode(probe);
      for (Waiter<K, T> waiter = first; waiter != null; waiter = waiter.next) {
        waiter.complete(encoder.filter(waiter.key, results));
      }
    } catch (RuntimeException | LinkageError e) {
      fail(first, e);
    }
  }

  private void fail(Waiter<K, T> first, Throwable failure) {
    for (Waiter<K, T> waiter = first; waiter != null; waiter = waiter.next) {
      waiter.completeExceptionally(failure);
    }
  }

  @Override
  public void close() {
    link.close();
  }
}
