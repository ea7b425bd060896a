package io.sluice.redis.table;

import io.sluice.redis.command.Structure;
import io.sluice.redis.layout.Storage;
import io.sluice.redis.lookup.CachePolicy;
import io.sluice.redis.lookup.LookupPlan;
import io.sluice.redis.lookup.ResultCache;
import java.util.Optional;
import org.apache.flink.table.connector.source.LookupTableSource.LookupRuntimeProvider;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.PartialCachingAsyncLookupProvider;
import org.apache.flink.table.connector.source.lookup.PartialCachingLookupProvider;
import org.apache.flink.table.connector.source.lookup.cache.LookupCache;
import org.apache.flink.table.connector.source.lookup.cache.trigger.CacheReloadTrigger;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.LookupFunction;
import org.jspecify.annotations.Nullable;

/** Offers a lookup to the planner, which picks the async function unless a hint says otherwise. */
final class LookupProviders {
  private static class Both implements LookupFunctionProvider, PartialCachingAsyncLookupProvider {
    private final LookupPlan<RowData, RowData> plan;
    private final RowCache cache;

    Both(LookupPlan<RowData, RowData> plan, @Nullable ResultCache<RowData, RowData> results) {
      this.plan = plan;
      cache = new RowCache(results);
    }

    @Override
    public LookupCache getCache() {
      return cache;
    }

    @Override
    public LookupFunction createLookupFunction() {
      return new RedisLookupFunction(plan);
    }

    @Override
    public AsyncLookupFunction createAsyncLookupFunction() {
      return new RedisAsyncLookupFunction(plan);
    }
  }

  private static final class Cached extends Both implements PartialCachingLookupProvider {
    Cached(LookupPlan<RowData, RowData> plan, ResultCache<RowData, RowData> results) {
      super(plan, results);
    }
  }

  private LookupProviders() {}

  static LookupRuntimeProvider of(RedisTable table, LookupPlan<RowData, RowData> plan) {
    Optional<CacheReloadTrigger> trigger = LookupJoinOptions.trigger(table.values);
    if (trigger.isPresent()) {
      plan.cacheEverything(Feeds.allKeys(table), trigger.get());
      return LookupFunctionProvider.of(new RedisLookupFunction(plan));
    }
    Optional<CachePolicy> policy = LookupJoinOptions.policy(table.values);
    if (policy.isPresent()
        && table.values.get(LookupJoinOptions.LOAD_ALL)
        && table.layout.command().structure() == Structure.HASH
        && table.layout.storage() != Storage.FIELDS) {
      plan.cacheWholeHashes(policy.get());
      return new Both(plan, null);
    }
    ResultCache<RowData, RowData> cache = new ResultCache<>(policy.orElse(null), RowCache::compact);
    plan.behind(cache);
    return new Cached(plan, cache);
  }
}
