package io.sluice.service.cluster;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/**
 * Reads the embedded Flink's counters in memory. Unlike the REST API it sees each one's last value,
 * so its sums are exact, over restarts too.
 */
public final class EmbeddedCounters implements Counters {
  /** Static, since Flink makes the reporter itself. */
  private static final Map<String, EmbeddedCounters> WATCHED = new ConcurrentHashMap<>();

  private final String flinkJobId;
  private final IdentityHashMap<Metric, Reading> live = new IdentityHashMap<>();
  private final Map<Reading, Long> retired = new HashMap<>();
  private volatile Runnable whenGone = () -> {};

  private EmbeddedCounters(String flinkJobId) {
    this.flinkJobId = flinkJobId;
  }

  static Counters watch(String flinkJobId) {
    return WATCHED.computeIfAbsent(flinkJobId, EmbeddedCounters::new);
  }

  @Override
  public synchronized Map<Reading, Long> read(List<String> vertices) {
    Map<Reading, Long> sums = new HashMap<>(retired);
    live.forEach((metric, reading) -> sums.merge(reading, value(metric), Long::sum));
    return sums;
  }

  @Override
  public void whenGone(Runnable action) {
    whenGone = action;
  }

  @Override
  public void release() {
    WATCHED.remove(flinkJobId);
  }

  private synchronized void add(Metric metric, String name, Map<String, String> scope) {
    String operator = scope.getOrDefault("<operator_name>", "");
    String table = scope.getOrDefault("<table>", "");
    Set<String> wanted =
        operator.isEmpty()
            ? Set.of(Reading.RESTARTS)
            : table.isEmpty() ? Reading.OF_OPERATORS : Reading.OF_TABLES;
    if (wanted.contains(name)) {
      live.put(metric, new Reading(operator, table, name));
    }
  }

  private synchronized void retire(Metric metric, String name) {
    Reading reading = live.get(metric);
    if (reading != null && reading.metric().equals(name)) {
      live.remove(metric);
      retired.merge(reading, value(metric), Long::sum);
      if (name.equals(Reading.RESTARTS)) {
        whenGone.run();
      }
    }
  }

  private static long value(Metric metric) {
    return metric instanceof Counter counter
        ? counter.getCount()
        : metric instanceof Gauge<?> gauge && gauge.getValue() instanceof Number number
            ? number.longValue()
            : 0;
  }

  /** Flink finds this through {@code META-INF/services}. */
  public static final class Factory implements MetricReporterFactory {
    @Override
    public MetricReporter createMetricReporter(Properties properties) {
      return new Reporter();
    }
  }

  private static final class Reporter implements MetricReporter {
    @Override
    public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
      jobOf(group).ifPresent(job -> job.add(metric, name, group.getAllVariables()));
    }

    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
      jobOf(group).ifPresent(job -> job.retire(metric, name));
    }

    private static Optional<EmbeddedCounters> jobOf(MetricGroup group) {
      return Optional.ofNullable(group.getAllVariables().get("<job_id>")).map(WATCHED::get);
    }

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {}
  }
}
