package io.sluice.redis.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.redis.command.Command;
import io.sluice.redis.sink.RedisSink;
import io.sluice.testing.RedisSetup;
import io.sluice.testing.RedisStandalone;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What may follow a batch that Redis has not acknowledged. */
class BatchOrderTest {
  private final Numbers numbers = Numbers.held();

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aBatchWaitsOnlyIfItSharesAKey(int keys) throws Exception {
    try (RedisStandalone redis = RedisSetup.standalone().proxied().start();
        Job job =
            Sinks.start(
                Job.withRareCheckpoints(1),
                numbers,
                RedisSink.<Long>builder(
                        Connections.to(redis).withCommandTimeout(Duration.ofMinutes(10)),
                        Command.SET)
                    .key(n -> "k" + n % keys)
                    .value(n -> "" + n))) {
      numbers.allow(1);
      Sinks.awaitValue(job, redis, "k0", 0);
      job.savepoint(); // So that the first row is acknowledged.
      redis.proxy().dropReplies();
      numbers.allow(2);
      Sinks.awaitValue(job, redis, "k" + 1 % keys, 1);

      numbers.allow(3);
      if (keys == 1) {
        Thread.sleep(500);
        assertThat(redis.commands().get("k0")).isEqualTo("1");
        redis.proxy().cutAll();
      }
      Sinks.awaitValue(job, redis, "k0", 2);
    }
  }
}
