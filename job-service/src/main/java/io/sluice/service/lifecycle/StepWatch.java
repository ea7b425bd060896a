package io.sluice.service.lifecycle;

import static java.util.Objects.requireNonNullElse;

import io.sluice.redis.limit.LimitReachedException;
import io.sluice.service.cluster.Checkpoints;
import io.sluice.service.cluster.Cluster;
import io.sluice.service.cluster.ClusterInfo;
import io.sluice.service.cluster.FlinkJob;
import io.sluice.service.cluster.Reading;
import io.sluice.service.cluster.StateFolder;
import io.sluice.service.cluster.Tasks;
import io.sluice.service.debug.EndedBy;
import io.sluice.service.job.JobState;
import io.sluice.service.job.Run;
import io.sluice.service.job.Status;
import io.sluice.service.metrics.Sample;
import io.sluice.service.metrics.Series;
import io.sluice.service.metrics.Tally;
import io.sluice.service.plan.Outline;
import io.sluice.service.plan.PlanNode;
import io.sluice.service.results.Results;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.common.time.Deadline;
import org.jspecify.annotations.Nullable;

/** Follows one Flink job: its state, counts, checkpoints and rows. Only its driver calls it. */
final class StepWatch {
  /** A submission whose answer was lost may still be arriving. */
  private static final Duration LOST_AFTER = Duration.ofSeconds(5);

  /**
   * A remote cluster caches a job's tasks for seconds. Asked at once, it would go on saying that
   * they are being deployed; asked often, it would only take time from the job.
   */
  private static final Duration REMOTE_TASKS_PAUSE = Duration.ofMillis(500);

  private static final Duration SLOT_NOTICE_AFTER = Duration.ofSeconds(1);
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(30);
  private static final int FRUITLESS_RESTARTS = 5;
  private static final Duration PROBATION = Duration.ofMinutes(1);

  private final LiveJob live;
  private final Cluster cluster;
  private final FlinkJob flink;
  private final Outline outline;
  private final Outline.Step step;
  private final Taps taps;
  private final boolean adopted;
  private final Deadline slotNotice = Deadline.fromNow(SLOT_NOTICE_AFTER);

  private Tasks tasks = Tasks.UNKNOWN;
  private Map<Reading, Long> readings = Map.of();
  private Checkpoints checkpoints;
  private Deadline nextTasks;
  private Deadline nextReading;
  private long countedUntil = System.nanoTime();
  private boolean working;
  private boolean worked;
  private @Nullable Deadline lost;
  private @Nullable Deadline cachesExpired;
  private @Nullable String refusal;

  /** Why the service itself is canceling the job. */
  private @Nullable StepEnd verdict;

  /** An adopted job was submitted before the service last started. */
  StepWatch(
      LiveJob live,
      Results results,
      Cluster cluster,
      FlinkJob flink,
      Outline outline,
      boolean adopted) {
    this.live = live;
    this.cluster = cluster;
    this.flink = flink;
    this.outline = outline;
    this.adopted = adopted;
    checkpoints = adopted ? live.tally().checkpoints() : Checkpoints.NONE;
    nextTasks = adopted ? Deadline.now() : tasksPause();
    nextReading = nextTasks;
    step = outline.steps().get(live.run().cursor().step());
    taps = new Taps(live, results, flink, step);
    flink.whenEnded(live::wake);
  }

  private Deadline tasksPause() {
    return Deadline.fromNow(cluster.embedded() ? Duration.ZERO : REMOTE_TASKS_PAUSE);
  }

  void noteRefusal(String reason) {
    refusal = reason;
  }

  /** Looks once, and acts on what it sees. Empty while the job goes on. */
  Optional<StepEnd> look() throws InterruptedException {
    Deadline lostSoFar = lost;
    lost = null;
    JobStatus status = flink.status().orElse(null);
    if (status == null) {
      lost =
          requireNonNullElse(
              lostSoFar, Deadline.fromNow(cluster.embedded() ? Duration.ZERO : LOST_AFTER));
      return lost.hasTimeLeft()
          ? Optional.empty()
          : Optional.of(
              closed(refusal == null ? new StepEnd.Lost() : new StepEnd.Failed(refusal), false));
    }
    refusal = null;
    if (status.isGloballyTerminalState()) {
      return windUp(status);
    }
    if (verdict != null || live.job().canceling()) {
      if (status != JobStatus.CANCELLING) {
        flink.cancel();
      }
      return Optional.empty();
    }
    if (status != JobStatus.INITIALIZING) {
      taps.start();
      observe(status);
    } else if (live.run().status().state() == JobState.UNREACHABLE) {
      live.report(Status.active(JobState.STARTING, null));
    }
    if (verdict != null) {
      live.wake();
    }
    return Optional.empty();
  }

  private void observe(JobStatus status) throws InterruptedException {
    boolean due = nextReading.isOverdue();
    boolean alive = status == JobStatus.RUNNING || status == JobStatus.CREATED;
    if (due || !alive || (!working && nextTasks.isOverdue())) {
      nextTasks = tasksPause();
      tasks = flink.tasks();
    }
    if (due) {
      nextReading = Deadline.fromNow(Duration.ofMillis(cluster.embedded() ? 400 : 2000));
      readings = flink.counters(tasks);
      readCheckpoints();
    }
    count();
    working =
        status == JobStatus.RUNNING && (tasks.working(step.batch()) || (worked && step.batch()));
    worked |= working;
    boolean restarting = !working && (tasks.restarted() || status == JobStatus.RESTARTING);
    if (working) {
      live.report(Status.active(JobState.RUNNING, null));
    } else if (restarting) {
      Optional<String> cause = flink.latestFailure();
      if (!worked && cause.filter(StepWatch::isSlotShortage).isPresent()) {
        // A standalone cluster past its first minutes does not wait for slots: it fails and
        // retries.
        live.report(Status.active(JobState.STARTING, slotNotice()));
      } else {
        live.report(Status.restarting(cause.map(live::safe).orElse(null), slotShortage()));
      }
      cause.filter(unused -> isHopeless()).ifPresent(text -> verdict = failed(text));
    } else if (alive) {
      boolean first = live.run().status().state() != JobState.RUNNING;
      live.report(Status.active(first ? JobState.STARTING : JobState.RUNNING, slotShortage()));
    }
    endAtLimit();
  }

  private void endAtLimit() throws InterruptedException {
    StateFolder state = cluster.stateOf(live.job().id());
    if (live.job().treatment().timed() && step.resumable()) {
      if (working && live.timeIsUp()) {
        live.noteStop();
        flink.savepoint(state, true, STOP_PATIENCE);
        live.wake();
      }
      return;
    }
    Optional<EndedBy> limit = taps.limitToEndAt();
    if (limit.isPresent() && taps.flushed(state)) {
      verdict = new StepEnd.Over(Status.finished(limit.get()));
    }
  }

  /** A job that has worked restarts for good; one that fails from its first moments does not. */
  private boolean isHopeless() {
    Run run = live.run();
    boolean changed =
        run.start().cause() == Run.RunCause.RESUMED_WITH_CHANGES && run.isAtItsStart();
    Tally tally = live.tally();
    boolean delivered =
        run.newest() != null
            && step.sinks().stream()
                .anyMatch(sink -> tally.total(Series.SINK_ROWS, sink.table()) > 0);
    boolean unproven = changed || (!delivered && tally.runningTime().compareTo(PROBATION) < 0);
    return (changed && !worked && !adopted)
        || (step.givesUp() && unproven && tally.current(Series.RESTARTS, "") >= FRUITLESS_RESTARTS);
  }

  private @Nullable String slotShortage() {
    return tasks.unplaced() == 0 || slotNotice.hasTimeLeft() ? null : slotNotice();
  }

  private static boolean isSlotShortage(String cause) {
    return cause.contains("Could not acquire the minimum required resources")
        || cause.contains("Slot request bulk");
  }

  private StepEnd failed(String cause) {
    return new StepEnd.Failed(
        isSlotShortage(cause)
            ? "The cluster '" + cluster.name() + "' has too few free slots for the job."
            : cause);
  }

  private String slotNotice() {
    ClusterInfo info = cluster.info();
    return "Waiting for slots: the job needs %d, and the cluster '%s' has %d free of %d."
        .formatted(
            step.nodes().stream().mapToInt(PlanNode::parallelism).max().orElse(1),
            cluster.name(),
            info.freeSlots(),
            info.slots());
  }

  private void count() {
    long now = System.nanoTime();
    Duration ran =
        working
            ? Duration.ofMillis(Duration.ofNanos(now - countedUntil).toMillis())
            : Duration.ZERO;
    countedUntil = working ? countedUntil + ran.toNanos() : now;
    Map<String, Long> sample =
        Sample.of(readings, taps.passed(), cluster.embedded(), outline, step);
    sample.putAll(taps.positions());
    sample.merge(Series.RESTARTS.key(""), tasks.restarted() ? 1L : 0L, Math::max);
    live.count(tally -> tally.read(sample, ran));
  }

  private Optional<Checkpoints.Checkpoint> readCheckpoints() throws InterruptedException {
    if (!step.resumable()) {
      return Optional.empty();
    }
    checkpoints = flink.checkpoints(checkpoints);
    live.count(tally -> tally.with(checkpoints));
    Optional<Checkpoints.Checkpoint> newest = checkpoints.newestCompleted();
    newest
        .map(Checkpoints.Checkpoint::toSnapshot)
        .ifPresent(snapshot -> live.changeRun(run -> run.withNewest(snapshot)));
    return newest;
  }

  private Optional<StepEnd> windUp(JobStatus status) throws InterruptedException {
    // To Flink, a stop is a finish whose last checkpoint is a savepoint.
    boolean plainFinish =
        status == JobStatus.FINISHED && !step.unbounded() && !adopted && !live.stopAsked();
    // Flink's cached list may lack the last checkpoint; its folder does not.
    StateFolder state = cluster.stateOf(live.job().id());
    boolean askFolder =
        status == JobStatus.CANCELED
            && step.resumable()
            && !cluster.embedded()
            && state.shows(flink.id());
    if (cachesExpired == null) {
      boolean waits = step.resumable() && !plainFinish && !askFolder;
      cachesExpired = Deadline.fromNow(waits ? cluster.cacheTime() : Duration.ZERO);
    }
    FlinkJob.Outcome outcome = cachesExpired.hasTimeLeft() ? null : flink.outcome().orElse(null);
    if (outcome == null) {
      return Optional.empty();
    }
    boolean stopped = readCheckpoints().filter(Checkpoints.Checkpoint::stopping).isPresent();
    if (askFolder) {
      state.newestOf(flink.id()).ifPresent(last -> live.changeRun(run -> run.withNewest(last)));
    }
    readings = flink.counters(tasks.equals(Tasks.UNKNOWN) ? flink.tasks() : tasks);
    taps.finish(outcome);
    count();
    return Optional.of(closed(endOf(status, outcome.failure(), stopped), cluster.embedded()));
  }

  private StepEnd endOf(JobStatus status, @Nullable String failure, boolean stopped) {
    if (status == JobStatus.FAILED) {
      String cause = requireNonNullElse(failure, "Flink gave no cause.");
      return LimitReachedException.find(cause)
          .<StepEnd>map(limit -> new StepEnd.Over(Status.finished(EndedBy.of(limit))))
          .orElseGet(() -> failed(cause));
    }
    if (status == JobStatus.FINISHED && stopped) {
      return new StepEnd.Over(
          live.timeIsUp() ? Status.finished(EndedBy.MAX_SECONDS) : Status.ended(JobState.STOPPED));
    }
    if (verdict != null) {
      return verdict;
    }
    if (status == JobStatus.CANCELED && live.job().canceling()) {
      return new StepEnd.Over(Status.ended(JobState.CANCELED));
    }
    return taps.limitReached()
        .<StepEnd>map(limit -> new StepEnd.Over(Status.finished(limit)))
        .orElse(
            status == JobStatus.FINISHED
                ? new StepEnd.Done()
                : new StepEnd.Over(
                    Status.ended(JobState.CANCELED).withNotice("It was canceled on the cluster.")));
  }

  private StepEnd closed(StepEnd end, boolean countedToItsEnd) {
    live.count(tally -> tally.closed(countedToItsEnd));
    return end;
  }

  void close() {
    taps.stop();
    flink.release();
  }
}
