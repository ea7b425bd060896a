package io.sluice.redis.lookup;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.redis.runtime.Initializer;
import java.io.Serializable;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * The results of recent keys, in one subtask. It sits outside the finder, because Flink's retry on
 * a miss must sit between the two. The lookup that it is given to opens it. Thread-safe.
 */
public final class ResultCache<K, T> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final CachePolicy policy;
  private transient Cache<K, Collection<T>> results;
  private transient Decoding<T> decoding;
  private transient LookupMetrics metrics;

  public ResultCache(CachePolicy policy) {
    this.policy = policy;
  }

  @Initializer
  void open(Decoding<T> source, LookupMetrics opened) {
    decoding = source;
    metrics = opened;
    Caffeine<Object, Object> builder = policy.caffeine();
    results =
        policy.maxRows == null
            ? builder.build()
            : builder
                .maximumWeight(policy.maxRows)
                .weigher((K key, Collection<T> rows) -> Math.max(1, rows.size()))
                .build();
    opened.addCache(this::size);
  }

  /** Counts one hit or one miss. */
  public @Nullable Collection<T> get(K key) {
    Collection<T> found = results.getIfPresent(key);
    (found == null ? metrics.misses : metrics.hits).inc();
    return found;
  }

  public void put(K key, Collection<T> found) {
    if (policy.keepsMisses || !found.isEmpty()) {
      results.put(requireNonNull(key), decoding.compact(found));
    }
  }

  public void invalidate(K key) {
    results.invalidate(key);
  }

  /** The number of keys. */
  public long size() {
    return results.estimatedSize();
  }
}
