package io.sluice.redis.lookup;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.sluice.redis.client.Bytes;
import io.sluice.redis.client.RedisConnection;
import io.sluice.redis.command.Command;
import io.sluice.redis.command.Entry;
import io.sluice.redis.command.Probe;
import io.sluice.redis.command.Query;
import io.sluice.redis.runtime.Extractor;
import io.sluice.redis.runtime.OnError;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** Builds a {@link RedisAsyncLookup}. It needs a function for the key. */
public final class RedisAsyncLookupBuilder<I> {
  private final RedisConnection connection;
  private final Command command;
  private @Nullable Extractor<I, String> key;
  private @Nullable Extractor<I, String> entry;
  private @Nullable CachePolicy policy;
  private String name = "redis";
  private OnError onError = OnError.FAIL;

  RedisAsyncLookupBuilder(RedisConnection connection, Command command) {
    checkArgument(command.readsKeys(), "What '%s' holds cannot be read by key.", command);
    this.connection = connection;
    this.command = command;
  }

  public RedisAsyncLookupBuilder<I> key(Extractor<I, String> function) {
    key = function;
    return this;
  }

  /** One field of the hash. Without it, every field is found. */
  public RedisAsyncLookupBuilder<I> field(Extractor<I, String> function) {
    checkArgument(command.structure().hasNames(), "'%s' has no fields or members.", command);
    entry = function;
    return this;
  }

  /** One member of the set or sorted set. Without it, every member is found. */
  public RedisAsyncLookupBuilder<I> member(Extractor<I, String> function) {
    return field(function);
  }

  public RedisAsyncLookupBuilder<I> cache(CachePolicy cache) {
    policy = cache;
    return this;
  }

  /** The name in errors and metrics. */
  public RedisAsyncLookupBuilder<I> name(String lookupName) {
    name = lookupName;
    return this;
  }

  /** What to do about a key of the wrong type. Skipping it finds nothing. */
  public RedisAsyncLookupBuilder<I> onError(OnError action) {
    onError = action;
    return this;
  }

  public <O> RedisAsyncLookup<I, O> build(
      TypeInformation<O> type, RedisAsyncLookup.Joiner<I, O> joiner) {
    if (key == null) {
      throw new IllegalStateException("A lookup needs a function for the key.");
    }
    LookupPlan<Probe, Entry> plan =
        new LookupPlan<Probe, Entry>(
                connection,
                Query.of(command.structure()),
                new RawProbes(entry != null),
                (found, out) -> out.collect(found))
            .name(name)
            .onError(onError);
    ResultCache<Probe, Entry> cache = new ResultCache<>(policy, probe -> probe);
    plan.behind(cache);
    return new RedisAsyncLookup<>(plan, probes(key, entry), cache, type, joiner);
  }

  private static <I> Extractor<I, Probe> probes(
      Extractor<I, String> key, @Nullable Extractor<I, String> entry) {
    return element -> {
      String keyText = key.from(element);
      String entryText = entry == null ? null : entry.from(element);
      return keyText == null || (entry != null && entryText == null)
          ? null
          : new Probe(Bytes.utf8(keyText), entryText == null ? null : Bytes.utf8(entryText));
    };
  }
}
