package io.sluice.service.lifecycle;

import static java.util.Objects.requireNonNull;

import io.sluice.service.Causes;
import io.sluice.service.Refusal;
import io.sluice.service.cluster.Cluster;
import io.sluice.service.cluster.ClusterUnreachable;
import io.sluice.service.cluster.FlinkJob;
import io.sluice.service.cluster.FlinkRefusal;
import io.sluice.service.cluster.Launch;
import io.sluice.service.cluster.Snapshot;
import io.sluice.service.debug.EndedBy;
import io.sluice.service.debug.JobLimits;
import io.sluice.service.debug.Mode;
import io.sluice.service.debug.Treatment;
import io.sluice.service.job.JobState;
import io.sluice.service.job.JobStore;
import io.sluice.service.job.Run;
import io.sluice.service.job.Status;
import io.sluice.service.metrics.Series;
import io.sluice.service.metrics.Tally;
import io.sluice.service.plan.Outline;
import io.sluice.service.plan.Plan;
import io.sluice.service.results.ResultRow;
import io.sluice.service.script.ScriptException;
import io.sluice.tap.Tap;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one job through its steps, until it ends or the driver is dismissed. */
final class Driver {
  private static final Logger LOG = LoggerFactory.getLogger(Driver.class);
  private static final int REFUSALS_BEFORE_WARNING = 20;
  private static final long SHORTEST_PAUSE_MILLIS = 10;
  private static final long LONGEST_PAUSE_MILLIS = 500;

  private final Workshop shop;
  private final LiveJob live;
  private final JobStore.Program program;
  private @Nullable Plan plan;
  private boolean planIsFresh = true;
  private int refusals;
  private @Nullable StepWatch watch;

  /** Without a plan, it makes one when it has a step to start. */
  Driver(Workshop shop, LiveJob live, JobStore.Program program, @Nullable Plan plan) {
    this.shop = shop;
    this.live = live;
    this.program = program;
    this.plan = plan;
  }

  void drive() throws InterruptedException {
    long pause = SHORTEST_PAUSE_MILLIS;
    try {
      while (!live.ended() && !live.dismissed()) {
        if (advance() || live.pause(pause)) {
          pause = SHORTEST_PAUSE_MILLIS;
        } else {
          // So that a remote job's end is seen within a few percent of the time that it took.
          pause = Math.min(LONGEST_PAUSE_MILLIS, pause + 1 + pause / 64);
        }
      }
    } finally {
      dropWatch();
    }
  }

  /** Returns whether there is more to do at once. */
  private boolean advance() throws InterruptedException {
    try {
      try {
        boolean more = live.run().cursor().flinkJobId() == null ? begin() : follow();
        refusals = 0;
        return more;
      } catch (ClusterUnreachable e) {
        live.report(Status.active(JobState.UNREACHABLE, e.getMessage()));
      } catch (FlinkRefusal e) {
        // Usually the job has just changed its state, and the next look shows how.
        if (++refusals == REFUSALS_BEFORE_WARNING) {
          LOG.warn(
              "Flink keeps refusing a request about job {}: {}", live.job().id(), e.getMessage());
        }
      }
    } catch (RuntimeException e) {
      // Such as a store that is down. Nothing is lost by looking again.
      LOG.error("Job {} cannot go on for now", live.job().id(), e);
      Thread.sleep(2000);
    }
    return false;
  }

  private boolean begin() throws InterruptedException {
    int index = live.run().cursor().step();
    if (index == program.outline().steps().size()) {
      live.report(Status.finished(null));
    } else if (live.job().canceling()) {
      live.report(Status.ended(JobState.CANCELED));
    } else {
      try {
        start(index);
      } catch (ScriptException | Refusal | IOException e) {
        fail(String.valueOf(e.getMessage()));
      }
    }
    return true;
  }

  private void start(int index) throws InterruptedException, IOException {
    if (plan == null || (plan.readsFiles() && !planIsFresh)) {
      plan = shop.planner().plan(program.script(), live.job().treatment(), false);
      planIsFresh = true;
    }
    if (plan.work().size() != program.outline().steps().size()) {
      throw Refusal.conflict(
          "The script no longer has the steps that it had when it was submitted.");
    }
    Plan.Work work = plan.work().get(index);
    if (work instanceof Plan.Dataflow dataflow) {
      submit(dataflow, plan, index);
    } else if (work instanceof Plan.Answer answer) {
      List<ResultRow> rows =
          answer.rows().stream()
              .map(row -> new ResultRow(answer.output(), ResultRow.Change.INSERT, row))
              .toList();
      shop.results().add(live.job().id(), 0, rows, false);
      moveOn();
    } else {
      // An id that no cluster knows: after a crash the step counts as lost, and is not repeated.
      live.changeRun(run -> run.at(new Run.Cursor(index, FlinkJob.newId(), false)));
      try {
        ((Plan.Command) work).action().run();
      } catch (RuntimeException e) {
        fail(Causes.of(e));
        return;
      }
      moveOn();
    }
  }

  private void submit(Plan.Dataflow dataflow, Plan source, int index)
      throws InterruptedException, IOException {
    Outline.Step step = program.outline().steps().get(index);
    Optional<EndedBy> spent = applyLimits(dataflow);
    if (spent.equals(Optional.of(EndedBy.MAX_ROWS)) && isCappedTryOut()) {
      moveOn();
      return;
    }
    if (spent.isPresent()) {
      live.report(Status.finished(spent.get()));
      return;
    }
    Cluster cluster = shop.clusters().reach(live.job().cluster());
    cluster.requireCompatible();
    String id = FlinkJob.newId();
    live.changeRun(run -> run.at(new Run.Cursor(index, id, step.resumable())));
    planIsFresh = false;
    FlinkJob flink = cluster.job(id);
    watch = new StepWatch(live, shop.results(), cluster, flink, program.outline(), false);
    dataflow.graph().setJobName(live.job().name());
    Run run = live.run();
    try {
      flink.submit(
          new Launch(
              dataflow.graph(),
              source.builtInJars(),
              source.addedJars(),
              cluster.stateOf(live.job().id()),
              run.newest(),
              run.start().allowNonRestoredState()));
    } catch (FlinkRefusal refusal) {
      // A refusal may be only a timeout within Flink, with the job on its way all the same.
      watch.noteRefusal(refusal.getMessage());
    } catch (IllegalArgumentException | IllegalStateException | ValidationException e) {
      // From an operator that checks its settings as it is serialized.
      watch.noteRefusal(Causes.of(e));
    }
    if (index == source.work().size() - 1) {
      plan = null;
    }
  }

  /** Gives each tap what earlier steps have left of the limits; if nothing, returns the limit. */
  private Optional<EndedBy> applyLimits(Plan.Dataflow dataflow) {
    JobLimits limits = live.job().treatment().limits();
    Tally tally = live.tally();
    if (live.timeIsUp()) {
      return Optional.of(EndedBy.MAX_SECONDS);
    }
    for (Tap tap : live.job().treatment().throttled() ? dataflow.taps().values() : List.<Tap>of()) {
      long rows = tally.total(Series.SINK_ROWS, tap.output());
      if (limits.rowsLeft(rows) <= 0) {
        return Optional.of(EndedBy.MAX_ROWS);
      }
      tap.limitTo(limits.after(rows, tally.runningTime()));
    }
    return Optional.empty();
  }

  private boolean follow() throws InterruptedException {
    Cluster cluster = shop.clusters().reach(live.job().cluster());
    String id = requireNonNull(live.run().cursor().flinkJobId());
    if (watch == null) {
      watch =
          new StepWatch(live, shop.results(), cluster, cluster.job(id), program.outline(), true);
    }
    StepEnd end = watch.look().orElse(null);
    if (end instanceof StepEnd.Done) {
      moveOn();
    } else if (end instanceof StepEnd.Over over
        && over.status().endedBy() == EndedBy.MAX_ROWS
        && isCappedTryOut()
        && !live.job().canceling()) {
      moveOn();
    } else if (end instanceof StepEnd.Failed failed) {
      fail(failed.cause());
    } else if (end instanceof StepEnd.Over over) {
      live.report(over.status());
    } else if (end instanceof StepEnd.Lost) {
      recover(cluster, id);
    }
    if (end != null) {
      dropWatch();
    }
    return end != null;
  }

  /**
   * Whether a sink of a preview or debug job has had its {@code maxRows}. The later statements are
   * then tried too; in a run they would act on a partial result.
   */
  private boolean isCappedTryOut() {
    Treatment treatment = live.job().treatment();
    return treatment.mode() != Mode.RUN
        && treatment.limits().rowsLeft(live.tally().mostSinkRows()) <= 0;
  }

  private void moveOn() {
    boolean capped = isCappedTryOut();
    live.changeRun(
        run -> {
          int next = run.cursor().step() + 1;
          return next == program.outline().steps().size()
              ? run.with(Status.finished(capped ? EndedBy.MAX_ROWS : null))
              : run.at(Run.Cursor.before(next));
        });
  }

  /** Changed SQL that has left no state of its own leaves the run before it in force. */
  private void fail(String cause) {
    Run run = live.run();
    boolean neverTookOver =
        run.start().cause() == Run.RunCause.RESUMED_WITH_CHANGES
            && run.status().state() != JobState.RUNNING
            && run.isAtItsStart();
    live.changeRun(
        last -> (neverTookOver ? last.asRejected() : last).with(Status.failed(live.safe(cause))));
  }

  private void recover(Cluster cluster, String flinkJobId) {
    Run run = live.run();
    Snapshot newest =
        run.cursor().resumable()
            ? cluster.stateOf(live.job().id()).newestOf(flinkJobId).orElse(run.newest())
            : null;
    if (live.job().canceling()) {
      live.changeRun(last -> last.withNewest(newest).with(Status.ended(JobState.CANCELED)));
    } else if (newest == null) {
      fail(
          (cluster.embedded()
                  ? "The service was restarted"
                  : "The cluster '" + cluster.name() + "' no longer knows the job")
              + ", and there is no checkpoint to go on from. It was not started again, since that could repeat its writes.");
    } else {
      plan = null;
      live.recover(newest, program);
    }
  }

  private void dropWatch() {
    if (watch != null) {
      watch.close();
      watch = null;
    }
  }
}
