package io.sluice.service.lifecycle;

import io.sluice.service.Refusal;
import io.sluice.service.cluster.Cluster;
import io.sluice.service.cluster.FlinkRefusal;
import io.sluice.service.cluster.Snapshot;
import io.sluice.service.job.JobAction;
import io.sluice.service.job.JobState;
import io.sluice.service.job.StoredJob;
import io.sluice.service.settings.Settings;
import java.time.Duration;
import java.util.List;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Cancels, stops, savepoints and deletes jobs, and trims the history. */
@Component
public final class Controls {
  private static final Duration END_PATIENCE = Duration.ofSeconds(20);
  private static final Duration SAVEPOINT_PATIENCE = Duration.ofMinutes(10);

  private final Workshop shop;
  private final Reconciler reconciler;
  private final int history;

  Controls(Workshop shop, Reconciler reconciler, Settings settings) {
    this.shop = shop;
    this.reconciler = reconciler;
    history = settings.limits().history();
  }

  static void require(JobAction action, StoredJob job) {
    if (job.actions().contains(action)) {
      return;
    }
    boolean saving = action == JobAction.STOP || action == JobAction.SAVEPOINT;
    String reason =
        "The job is "
            + job.state()
            + (job.canceling() && !job.state().ended() ? " and being canceled." : ".");
    if (job.treatment().trial() && (saving || action == JobAction.RESUME)) {
      reason = "A debug job, a preview or a run that is cut off at a limit keeps no state.";
    } else if (saving && job.state() == JobState.RUNNING && !job.canceling()) {
      reason = "A batch job or a bounded SELECT keeps no state.";
    } else if (action == JobAction.RESUME
        && job.state().ended()
        && job.state() != JobState.FINISHED) {
      reason =
          "The job has no savepoint or checkpoint, and is not started empty. Submit its script again.";
    } else if (action == JobAction.DELETE) {
      reason += " Cancel or stop it first.";
    }
    throw Refusal.conflict("Cannot " + action.label() + ": " + reason);
  }

  /**
   * The wish is stored first, so it holds through lost contact and restarts. An ended job stays as
   * it is.
   */
  public StoredJob cancel(String id) throws InterruptedException {
    LiveJob live = reconciler.find(id).orElse(null);
    if (live == null) {
      return shop.store().get(id);
    }
    live.change(StoredJob::asCanceling);
    live.wake();
    return live.await(job -> job.state() == JobState.UNREACHABLE, END_PATIENCE);
  }

  public StoredJob stop(String id) throws InterruptedException {
    LiveJob live = allowed(JobAction.STOP, id);
    live.noteStop();
    save(live, true);
    live.wake();
    return live.await(job -> false, END_PATIENCE);
  }

  public Snapshot savepoint(String id) throws InterruptedException {
    LiveJob live = allowed(JobAction.SAVEPOINT, id);
    Snapshot savepoint = save(live, false);
    live.changeRun(run -> run.withSavepoint(savepoint));
    return savepoint;
  }

  private LiveJob allowed(JobAction action, String id) {
    require(action, shop.store().get(id));
    return reconciler.find(id).orElseThrow(() -> Refusal.conflict("The job has just ended."));
  }

  private Snapshot save(LiveJob live, boolean stop) throws InterruptedException {
    Cluster cluster = shop.clusters().reach(live.job().cluster());
    String flinkJobId = live.run().cursor().flinkJobId();
    if (flinkJobId == null) {
      throw Refusal.conflict("The job is between two statements. Try again.");
    }
    try {
      return cluster
          .job(flinkJobId)
          .savepoint(cluster.stateOf(live.job().id()), stop, SAVEPOINT_PATIENCE);
    } catch (FlinkRefusal refusal) {
      throw Refusal.conflict("The savepoint failed: " + live.safe(refusal.getMessage()));
    }
  }

  /** With force, forgets an unreachable job, which may well go on running on its cluster. */
  public void delete(String id, boolean force) throws InterruptedException {
    boolean abandoned = force && shop.store().get(id).state() == JobState.UNREACHABLE;
    if (abandoned) {
      reconciler.abandon(id);
    }
    StoredJob job;
    synchronized (reconciler) {
      job = shop.store().get(id);
      if (!abandoned) {
        require(JobAction.DELETE, job);
      }
      shop.store().delete(id);
    }
    shop.results().remove(id);
    shop.series().remove(id);
    if (!abandoned) {
      shop.clusters().find(job.cluster()).ifPresent(cluster -> cluster.stateOf(id).delete());
    }
  }

  /** A job that can be resumed stays until somebody deletes it. */
  @Scheduled(fixedDelayString = "${sluice.history-check-interval}")
  void trimHistory() throws InterruptedException {
    int kept = 0;
    for (List<StoredJob> old = shop.store().beyond(history, 0);
        !old.isEmpty();
        old = shop.store().beyond(history, kept)) {
      for (StoredJob job : old) {
        if (job.actions().contains(JobAction.RESUME)) {
          kept++;
        } else {
          delete(job.id(), false);
        }
      }
    }
  }
}
