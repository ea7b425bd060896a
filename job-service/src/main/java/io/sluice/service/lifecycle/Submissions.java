package io.sluice.service.lifecycle;

import static java.util.Objects.requireNonNullElse;

import io.sluice.service.Refusal;
import io.sluice.service.cluster.Cluster;
import io.sluice.service.debug.Mode;
import io.sluice.service.debug.Treatment;
import io.sluice.service.job.JobAction;
import io.sluice.service.job.JobState;
import io.sluice.service.job.JobStore;
import io.sluice.service.job.Run;
import io.sluice.service.job.StoredJob;
import io.sluice.service.metrics.Tally;
import io.sluice.service.plan.Outline;
import io.sluice.service.plan.Plan;
import io.sluice.service.script.Script;
import io.sluice.service.secret.LogMask;
import io.sluice.service.settings.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.util.DigestUtils;
import tools.jackson.databind.json.JsonMapper;

/** Admits new jobs, and new runs of ended ones. */
@Component
public final class Submissions {
  private static final Duration RESUME_PATIENCE = Duration.ofSeconds(30);
  private static final int NAME_LENGTH = 200;
  private static final int EXCERPT_LENGTH = 200;

  private final Workshop shop;
  private final Reconciler reconciler;
  private final Settings.Quotas quotas;

  Submissions(Workshop shop, Reconciler reconciler, Settings settings) {
    this.shop = shop;
    this.reconciler = reconciler;
    quotas = settings.limits();
  }

  public Plan validate(Submission submission) throws InterruptedException {
    shop.clusters().get(submission.cluster());
    return plan(submission.script(), submission.treatment(), true);
  }

  /** With the key of an earlier, equal request, returns that request's job. */
  public StoredJob submit(Submission submission, @Nullable String key) throws InterruptedException {
    JobStore.Receipt receipt = key == null ? null : new JobStore.Receipt(key, hash(submission));
    Optional<StoredJob> earlier = Optional.ofNullable(receipt).flatMap(shop.store()::find);
    if (earlier.isPresent()) {
      return earlier.get();
    }
    Cluster cluster = shop.clusters().get(submission.cluster());
    requireRoom(submission.treatment());
    Script script = submission.script();
    Plan plan = plan(script, submission.treatment(), false);
    cluster.requireCompatible();

    Instant now = Instant.now();
    String name =
        StringUtils.abbreviate(
            requireNonNullElse(submission.name(), StringUtils.normalizeSpace(plan.name())),
            NAME_LENGTH);
    StoredJob job =
        new StoredJob(
                UUID.randomUUID().toString(),
                name,
                cluster.name(),
                submission.treatment(),
                now,
                List.of(),
                false)
            .withNewRun(
                new Run.Start(Run.RunCause.SUBMITTED, now, excerpt(script), null, false), 0);
    JobStore.Program program = new JobStore.Program(script, plan.outline());
    synchronized (reconciler) {
      earlier = Optional.ofNullable(receipt).flatMap(shop.store()::find);
      if (earlier.isPresent()) {
        return earlier.get();
      }
      requireRoom(job.treatment());
      shop.store().insert(job, program, receipt);
      reconciler.launch(job, Tally.empty(), program, plan);
    }
    return job;
  }

  /** Starts a new run from the newest state, and waits to see whether that state restores. */
  public StoredJob resume(String id, UnaryOperator<Script> changes, boolean allowNonRestoredState)
      throws InterruptedException {
    StoredJob ended = shop.store().get(id);
    Controls.require(JobAction.RESUME, ended);
    Run old = ended.current();
    JobStore.Program before = shop.store().program(id, old);
    Script script = changes.apply(before.script());
    Plan plan = plan(script, ended.treatment(), false);
    int step = stepToResume(before.outline(), old.cursor().step(), plan.outline());
    shop.clusters().reach(ended.cluster()).requireCompatible();

    boolean changed = !script.equals(before.script());
    Run.RunCause cause = changed ? Run.RunCause.RESUMED_WITH_CHANGES : Run.RunCause.RESUMED;
    StoredJob job =
        ended.withNewRun(
            new Run.Start(
                cause, Instant.now(), excerpt(script), old.newest(), allowNonRestoredState),
            step);
    JobStore.Program program = new JobStore.Program(script, plan.outline());
    LiveJob live;
    synchronized (reconciler) {
      if (!shop.store().get(id).equals(ended)) {
        throw Refusal.conflict("Another request has resumed the job meanwhile.");
      }
      requireRoom(job.treatment());
      // The last run's driver may still be closing the results that the new one is about to open.
      reconciler.abandon(id);
      Tally tally = changed ? shop.store().tally(id).withoutOperators() : shop.store().tally(id);
      shop.store().addRun(job, tally, program);
      live = reconciler.launch(job, tally, program, plan);
    }
    return outcome(
        live.await(
            now -> now.state() == JobState.RUNNING || now.last().status().notice() != null,
            RESUME_PATIENCE));
  }

  private static StoredJob outcome(StoredJob job) {
    Run run = job.last();
    if (run.rejected()) {
      throw Refusal.conflict(
          "The changed script cannot go on from the saved state; the job can still be resumed as it was. "
              + "With allowNonRestoredState, state that no operator takes is dropped. Flink says: "
              + run.status().error());
    }
    if (run.status().state() == JobState.FAILED && run.isAtItsStart()) {
      throw Refusal.conflict(
          "The job could not go on from its saved state: " + run.status().error());
    }
    return job;
  }

  /** The steps before it have run, and are not run again. */
  private static int stepToResume(Outline before, int index, Outline after) {
    int step = before.steps().get(index).unbounded() ? after.steps().size() - 1 : index;
    if (step < 0 || step >= after.steps().size() || !after.steps().get(step).resumable()) {
      throw Refusal.conflict("The script has no streaming query that could take the saved state.");
    }
    if (step > index) {
      throw Refusal.conflict(
          "The script has more statements before line %d than it had, and a resumed job would skip them. Submit them as a job of their own."
              .formatted(after.steps().get(step).line()));
    }
    return step;
  }

  private Plan plan(Script script, Treatment treatment, boolean explain)
      throws InterruptedException {
    Runnable unhide = LogMask.hide(script.secrets(shop.connections().secrets()).secrets());
    try {
      return shop.planner().plan(script, treatment, explain);
    } finally {
      unhide.run();
    }
  }

  private void requireRoom(Treatment treatment) {
    List<StoredJob> active = reconciler.activeJobs();
    if (active.size() >= quotas.activeJobs()) {
      throw tooMany(
          active.size() + " jobs are active, which is the limit (sluice.limits.active-jobs).");
    }
    long previews = active.stream().filter(job -> job.treatment().mode() == Mode.PREVIEW).count();
    if (treatment.mode() == Mode.PREVIEW && previews >= quotas.activePreviews()) {
      throw tooMany(
          previews + " previews are active, which is the limit (sluice.limits.active-previews).");
    }
  }

  private static Refusal tooMany(String reason) {
    return new Refusal(
        HttpStatus.TOO_MANY_REQUESTS, reason + " Cancel one, or wait for one to end.");
  }

  private String excerpt(Script script) {
    return StringUtils.abbreviate(
        script.secrets(shop.connections().secrets()).maskedSql().strip(), EXCERPT_LENGTH);
  }

  private static String hash(Submission submission) {
    return DigestUtils.md5DigestAsHex(JsonMapper.shared().writeValueAsBytes(submission));
  }
}
