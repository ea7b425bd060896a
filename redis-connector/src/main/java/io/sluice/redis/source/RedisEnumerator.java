package io.sluice.redis.source;

import io.sluice.redis.client.RedisConnection;
import io.sluice.redis.client.RedisFailure;
import io.sluice.redis.client.RedisLink;
import io.sluice.redis.client.RedisRefusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a feed's splits, and deals them out in turn. */
final class RedisEnumerator implements SplitEnumerator<Split, SplitPool> {
  /** Tells a reader of an unbounded feed that it has all of its splits for now. */
  static final class Dealt implements SourceEvent {
    private static final long serialVersionUID = 1L;
  }

  private static final Logger LOG = LoggerFactory.getLogger(RedisEnumerator.class);

  /** How long after a reader the job's other tasks may take to open. */
  private static final long OPENING_MILLIS = 250;

  private final SplitEnumeratorContext<Split> context;
  private final Feed feed;
  private final RedisConnection connection;
  private final SplitPool pool;

  /** The readers that have been told so. */
  private final Set<Integer> told = new HashSet<>();

  private boolean hasLookedInThisRun;
  private @Nullable Throwable fatal;

  // For the thread that discovers.
  private final Set<String> found;
  private boolean isFirstLook;

  RedisEnumerator(
      SplitEnumeratorContext<Split> context,
      Feed feed,
      RedisConnection connection,
      SplitPool pool) {
    this.context = context;
    this.feed = feed;
    this.connection = connection;
    this.pool = pool;
    found = new HashSet<>(pool.known);
    isFirstLook = !pool.hasLooked;
  }

  @Override
  public void start() {
    long interval = feed.discoveryInterval().toMillis();
    if (interval == 0) {
      context.callAsync(this::discover, this::add);
    } else {
      context.callAsync(this::discover, this::add, 0, interval);
    }
  }

  /**
   * Each look has its own link. One that was made on the JobManager's own threads would leave
   * thread-locals there that pin the job's classes, and Flink does not wait for {@link #close}.
   */
  private List<Split> discover() throws InterruptedException {
    List<Split> splits;
    try (RedisLink link = new RedisLink(connection)) {
      splits =
          new ArrayList<>(feed.discover(link, context.currentParallelism(), found, isFirstLook));
    }
    isFirstLook = false;
    splits.removeIf(split -> !found.add(split.id));
    return splits;
  }

  private void add(List<Split> splits, @Nullable Throwable failure) {
    if (hasLookedInThisRun
        && failure instanceof RedisFailure
        && !(failure instanceof RedisRefusal)) {
      LOG.warn("Cannot look for new streams just now: {}", failure.getMessage());
      return;
    }
    if (failure != null) {
      fatal = failure;
      failOnceAReaderRuns();
      return;
    }
    splits.forEach(split -> pool.known.add(split.id));
    pool.unassigned.addAll(splits);
    pool.hasLooked = true;
    hasLookedInThisRun = true;
    deal();
  }

  /**
   * A job that fails while its tasks are being deployed can end their TaskManager: the sink of
   * Flink's SELECT throws if it is cancelled before it has opened.
   */
  private void failOnceAReaderRuns() {
    Throwable failure = fatal;
    if (failure != null && !context.registeredReaders().isEmpty()) {
      fatal = null;
      context.callAsync(
          () -> {
            Thread.sleep(OPENING_MILLIS);
            return failure;
          },
          (same, interrupted) -> ExceptionUtils.rethrow(failure));
    }
  }

  private void deal() {
    if (!hasLookedInThisRun) {
      return;
    }
    Set<Integer> readers = context.registeredReaders().keySet();
    Map<String, Integer> owners = new HashMap<>();
    pool.known.forEach(id -> owners.put(id, owners.size() % context.currentParallelism()));
    Map<Integer, List<Split>> hands = new HashMap<>();
    pool.unassigned.removeIf(
        split -> {
          int owner = owners.getOrDefault(split.id, 0);
          return readers.contains(owner)
              && hands.computeIfAbsent(owner, none -> new ArrayList<>()).add(split);
        });
    if (!hands.isEmpty()) {
      context.assignSplits(new SplitsAssignment<>(hands));
    }
    readers.stream().filter(told::add).forEach(this::tell);
  }

  private void tell(int reader) {
    if (feed.isBounded()) {
      context.signalNoMoreSplits(reader);
    } else {
      context.sendEventToSourceReader(reader, new Dealt());
    }
  }

  @Override
  public void addReader(int reader) {
    failOnceAReaderRuns();
    told.remove(reader);
    deal();
  }

  /** They go out again when their reader, which has failed, is back. */
  @Override
  public void addSplitsBack(List<Split> splits, int reader) {
    pool.unassigned.addAll(splits);
  }

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {}

  @Override
  public SplitPool snapshotState(long checkpoint) {
    return pool.copy();
  }

  @Override
  public void close() {}
}
