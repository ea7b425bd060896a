package io.sluice.service.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class CheckpointsTest {
  /** Flink has counted one failure more than ever began. */
  private static Checkpoints read(Checkpoints earlier, int firstId, String... states) {
    String entry =
        "{'id':%d,'status':'%s','is_savepoint':false,'checkpoint_type':'CHECKPOINT','trigger_timestamp':1,'end_to_end_duration':1,'state_size':1}";
    String history =
        IntStream.range(0, states.length)
            .mapToObj(i -> entry.formatted(firstId + i, states[i]))
            .collect(joining(","));
    String json =
        "{'counts':{'failed':" + (earlier.failed() + 1) + "},'history':[" + history + "]}";
    return Checkpoints.of(JsonMapper.shared().readTree(json.replace('\'', '"')), earlier);
  }

  @Test
  void countsEachFailedCheckpointOnceAndNoneThatNeverBegan() {
    Checkpoints clean = read(Checkpoints.NONE, 1, "COMPLETED", "IN_PROGRESS");
    Checkpoints one = read(clean, 1, "COMPLETED", "FAILED");
    Checkpoints same = read(one, 2, "FAILED", "COMPLETED");
    Checkpoints two = read(same, 3, "COMPLETED", "FAILED");

    assertThat(new long[] {clean.failed(), one.failed(), same.failed(), two.failed()})
        .containsExactly(0, 1, 1, 2);
  }
}
