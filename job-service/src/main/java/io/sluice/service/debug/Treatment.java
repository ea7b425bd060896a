package io.sluice.service.debug;

import org.jspecify.annotations.Nullable;

/**
 * How a job treats its sinks and sources.
 *
 * @param keyPrefix what goes before every Redis key that a debug job writes
 */
public record Treatment(Mode mode, JobLimits limits, @Nullable String keyPrefix) {
  /**
   * A trial ends at a limit and discards the rows past it. It therefore writes at once, consumes
   * nothing, and neither restarts nor resumes.
   */
  public boolean trial() {
    return mode != Mode.RUN
        || limits.maxRows() != null
        // A savepoint would have to wait for all the rows that queue before a slowed sink.
        || (limits.maxSeconds() != null && limits.rowsPerSecond() != null);
  }

  /** Whether it is an ordinary run that is stopped, with a savepoint, once its time is up. */
  public boolean timed() {
    return !trial() && limits.maxSeconds() != null;
  }

  /** Whether taps hold its sinks to the limits. */
  public boolean throttled() {
    return trial() || limits.rowsPerSecond() != null;
  }
}
