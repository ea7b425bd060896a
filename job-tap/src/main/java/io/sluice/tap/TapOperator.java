package io.sluice.tap;

import static org.apache.flink.util.ExceptionUtils.stringifyException;

import io.sluice.redis.limit.Limit;
import io.sluice.redis.limit.LimitReachedException;
import io.sluice.redis.limit.Limiter;
import io.sluice.redis.limit.Limits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.jobgraph.tasks.TaskOperatorEventGateway;
import org.apache.flink.runtime.operators.coordination.CoordinationRequest;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.SerializedValue;
import org.jspecify.annotations.Nullable;

/**
 * Passes rows on and shows them. Past a limit it discards them and says so; the service then
 * flushes the sinks and ends the job, which no operator can do without failing it.
 */
final class TapOperator extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final transient Outbox outbox;
  private final transient @Nullable Changelog changelog;
  private final transient @Nullable Limits limits;
  private final transient boolean addedRetractions;
  private transient @Nullable Limiter limiter;

  TapOperator(
      StreamOperatorParameters<RowData> parameters,
      @Nullable RowText text,
      @Nullable Limits limits,
      boolean addedRetractions) {
    super(parameters);
    this.addedRetractions = addedRetractions;
    this.limits = limits;
    changelog = text == null ? null : new Changelog(text);
    OperatorID id = parameters.getStreamConfig().getOperatorID();
    TaskOperatorEventGateway gateway =
        parameters.getContainingTask().getEnvironment().getOperatorCoordinatorEventGateway();
    outbox = new Outbox(batch -> gateway.sendRequestToCoordinator(id, serialized(batch)));
  }

  private static SerializedValue<CoordinationRequest> serialized(Batch batch) {
    try {
      return new SerializedValue<>(batch);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void open() throws Exception {
    super.open();
    if (limits != null) {
      Limiter started = new Limiter(limits);
      limiter = started;
      long deadline = System.currentTimeMillis() + started.timeLeft().toMillis() + 1;
      var unused =
          getProcessingTimeService()
              .registerTimer(
                  deadline, now -> outbox.reached(started.reached().orElse(Limit.MAX_TIME)));
    }
  }

  @Override
  public void processElement(StreamRecord<RowData> element) throws Exception {
    RowData row = element.getValue();
    if (addedRetractions && row.getRowKind() == RowKind.UPDATE_BEFORE) {
      if (limiter == null || limiter.reached().isEmpty()) {
        outbox.queue(shown(row));
      }
    } else if (limiter == null || limiter.admit()) {
      pass(element);
    }
    if (limiter != null) {
      limiter.reached().ifPresent(outbox::reached);
    }
  }

  private void pass(StreamRecord<RowData> element) throws IOException, InterruptedException {
    List<byte[]> shown = shown(element.getValue());
    try {
      output.collect(element);
    } catch (RuntimeException e) {
      // A sink with a row limit of its own ends the job once it has written its last row.
      if (LimitReachedException.find(stringifyException(e)).equals(Optional.of(Limit.MAX_ROWS))) {
        outbox.passed(shown);
      }
      throw e;
    }
    outbox.passed(shown);
  }

  private List<byte[]> shown(RowData row) throws IOException {
    return changelog == null ? List.of() : changelog.apply(row);
  }

  @Override
  public void finish() throws Exception {
    outbox.finish();
  }

  @Override
  public void close() throws Exception {
    ListAccumulator<byte[]> tail = new ListAccumulator<>();
    tail.add(InstantiationUtil.serializeObject(outbox.close()));
    getRuntimeContext().addAccumulator(Tap.accumulator(getOperatorID()), tail);
    super.close();
  }
}
