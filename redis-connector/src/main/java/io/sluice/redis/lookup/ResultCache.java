package io.sluice.redis.lookup;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.redis.runtime.Extractor;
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

  private final @Nullable CachePolicy policy;
  private final Extractor<K, Object> identity;
  private transient @Nullable Cache<Object, Collection<T>> results;
  private transient Decoding<T> decoding;
  private transient LookupMetrics metrics;

  /**
   * Makes a cache.
   *
   * @param policy null to keep nothing, so that each probe is a miss
   * @param identity what is kept of a key
   */
  public ResultCache(@Nullable CachePolicy policy, Extractor<K, Object> identity) {
    this.policy = policy;
    this.identity = identity;
  }

  @Initializer
  void open(Decoding<T> source, LookupMetrics opened) {
    decoding = source;
    metrics = opened;
    if (policy == null) {
      return;
    }
    Caffeine<Object, Object> builder = policy.caffeine();
    results =
        policy.maxRows == null
            ? builder.build()
            : builder
                .maximumWeight(policy.maxRows)
                .weigher((Object key, Collection<T> rows) -> Math.max(1, rows.size()))
                .build();
    opened.addCache(this::size);
  }

  /** Counts one hit or one miss. */
  public @Nullable Collection<T> get(K key) {
    Collection<T> found = results == null ? null : results.getIfPresent(identify(key));
    (found == null ? metrics.misses : metrics.hits).inc();
    return found;
  }

  public void put(K key, Collection<T> found) {
    if (results != null && (!found.isEmpty() || requireNonNull(policy).keepsMisses)) {
      results.put(identify(key), decoding.compact(found));
    }
  }

  public void invalidate(K key) {
    if (results != null) {
      results.invalidate(identify(key));
    }
  }

  /** The number of keys. */
  public long size() {
    return results == null ? 0 : results.estimatedSize();
  }

  private Object identify(K key) {
    return requireNonNull(identity.from(key));
  }
}
