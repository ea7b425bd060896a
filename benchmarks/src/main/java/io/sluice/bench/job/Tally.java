package io.sluice.bench.job;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.table.functions.ScalarFunction;

/** The running job's clock, and a count and sum of its output, by which the output is checked. */
public final class Tally extends ScalarFunction {
  private static final long serialVersionUID = 1L;

  private static final LongAdder COUNT = new LongAdder();
  private static final LongAdder SUM = new LongAdder();
  private static final Queue<Long> SAMPLES = new ConcurrentLinkedQueue<>();
  private static volatile boolean started;
  private static volatile long startNanos;
  private static volatile long startCpuNanos;

  static void reset() {
    started = false;
    COUNT.reset();
    SUM.reset();
    SAMPLES.clear();
  }

  /** Starts the clock unless it runs. Always true. */
  static boolean start() {
    if (!started) {
      startNanos = System.nanoTime();
      startCpuNanos = cpuNanos();
      started = true;
    }
    return true;
  }

  static int add(int number) {
    start();
    COUNT.increment();
    SUM.add(number);
    return number;
  }

  static void sample(long nanos) {
    SAMPLES.add(nanos);
  }

  static Outcome outcome(long liveBytes) {
    return new Outcome(
        System.nanoTime() - startNanos,
        cpuNanos() - startCpuNanos,
        liveBytes,
        COUNT.sum(),
        SUM.sum(),
        SAMPLES.stream().mapToLong(Long::longValue).toArray());
  }

  static long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  public Integer eval(Integer number) {
    return add(number);
  }

  @Override
  public boolean isDeterministic() {
    return false;
  }
}
