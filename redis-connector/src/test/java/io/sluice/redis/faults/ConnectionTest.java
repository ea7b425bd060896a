package io.sluice.redis.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.sluice.redis.client.RedisConnection;
import io.sluice.redis.client.Tls;
import io.sluice.testing.Certificates;
import io.sluice.testing.Redis;
import io.sluice.testing.RedisCluster;
import io.sluice.testing.RedisNode;
import io.sluice.testing.RedisSentinel;
import io.sluice.testing.RedisSetup;
import io.sluice.testing.RedisStandalone;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Servers and proxies that refuse, stall or mislead. */
class ConnectionTest {
  private static final Duration FOR_EVER = Duration.ofHours(1);

  private final Numbers numbers = Numbers.held();

  @Test
  void aProxyThatRefusesHelloIsNoObstacle() {
    try (RedisStandalone redis = RedisSetup.standalone().proxied().start()) {
      redis.proxy().refuseHello(true);
      numbers.allow(10);
      try (Job job = Sinks.start(Job.plain(1), numbers, Sinks.counter(Connections.to(redis)))) {
        Sinks.awaitValue(job, redis, "count", 10);
      }
    }
  }

  /** The job would restart for ever, and its sink would not write for an hour. */
  private static String failureWith(Map<String, String> options) throws Exception {
    String script =
        """
        CREATE TABLE ticks (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1');
        CREATE TABLE t (k STRING, n INT) WITH ('connector' = 'redis', 'command' = 'incrby', %s);
        INSERT INTO t SELECT 'k', n FROM ticks;
        """
            .formatted(Redis.sql(options));
    try (Job job = Job.start(Job.sql(Job.withRareCheckpoints(1), script))) {
      String failure = job.awaitFailure();
      assertThat(job.restarts()).isZero();
      return failure;
    }
  }

  @Test
  void aWrongPasswordOrAnUntrustedCertificateFailsAtOnce() throws Exception {
    try (Redis redis = RedisSetup.standalone().password().tls().start()) {
      Map<String, String> options = redis.options();
      options.put("password", "n0t-the-0ne");
      assertThat(failureWith(options))
          .contains("check 'username', 'password'")
          .doesNotContain("n0t-the-0ne");

      options = redis.options();
      options.keySet().removeIf(name -> name.startsWith("ssl.ca"));
      options.put("ssl.ca", Certificates.untrusted().ca());
      assertThat(failureWith(options))
          .contains("TLS handshake", "certificates")
          .doesNotContain(Redis.PASSWORD);

      // The same address, by a name that the certificate does not have.
      options = redis.options();
      options.put("host", "localhost");
      assertThat(failureWith(options)).contains("TLS handshake", "localhost");
    }
  }

  @Test
  void aCutTlsHandshakeIsNoBadCertificate() throws Exception {
    try (RedisStandalone redis = RedisSetup.standalone().tls().proxied().start()) {
      Tls tls = new Tls().withCa(Tls.Pem.text(Certificates.trusted().ca()));
      try (Job job =
          Sinks.start(Job.plain(1), numbers, Sinks.counter(Connections.to(redis).withTls(tls)))) {
        numbers.allow(1);
        Sinks.awaitValue(job, redis, "count", 1);
        redis.proxy().delay(Duration.ofMillis(100));
        for (int rows = 2; rows <= 20; rows++) {
          redis.proxy().cutAll();
          numbers.allow(rows);
          Thread.sleep(50);
        }
        Sinks.awaitValue(job, redis, "count", 20);
      }
    }
  }

  @Test
  void aUserWhoMayOnlyWriteCanWrite() {
    try (RedisStandalone redis = RedisSetup.standalone().start()) {
      redis
          .commands()
          .aclSetuser(
              "writer",
              new AclSetuserArgs().on().addPassword("pw").allKeys().addCommand(CommandType.SADD));
      numbers.allow(3);
      RedisConnection connection = Connections.to(redis).withCredentials("writer", "pw");
      try (Job job = Sinks.start(Job.plain(1), numbers, Sinks.members(connection))) {
        job.await(() -> assertThat(redis.commands().scard("members")).isEqualTo(3));
        job.stop();
      }
    }
  }

  @Test
  void aJobThatWaitsOnSilenceIsCancelledAndLeavesNoConnection() throws Exception {
    try (RedisStandalone redis = RedisSetup.standalone().proxied().start()) {
      try (Workload workload =
          new Workload(redis, Connections.to(redis).withCommandTimeout(FOR_EVER), true)) {
        redis.proxy().silence();
        // Back pressure has reached the source once no row comes for a while.
        long rows;
        do {
          rows = workload.numbers.emitted();
          Thread.sleep(500);
        } while (workload.numbers.emitted() > rows);
      }
      Job.patiently().untilAsserted(() -> assertThat(redis.proxy().openConnections()).isZero());
      Job.patiently()
          .untilAsserted(
              () ->
                  assertThat(Thread.getAllStackTraces().keySet())
                      .noneMatch(thread -> thread.getName().startsWith("sluice-redis")));
    }
  }

  @Test
  void aWriteThatArrivesLateDoesNotUndoANewerOne() throws Exception {
    try (RedisStandalone redis = RedisSetup.standalone().start();
        LateRelay relay = new LateRelay(redis.port(), "MSET");
        Job job =
            Sinks.start(
                Job.plain(1),
                numbers,
                Sinks.latest(RedisConnection.standalone("127.0.0.1", relay.port())))) {
      numbers.allow(1);
      Sinks.awaitValue(job, redis, "latest", 0);
      numbers.allow(2);
      Sinks.awaitValue(job, redis, "latest", 1);
      relay.deliver();
      assertThat(redis.commands().get("latest")).isEqualTo("1");
    }
  }

  @Test
  void anOutageAtTheFirstRowIsNotTakenForAWrongAddress() throws Exception {
    try (RedisStandalone redis = RedisSetup.standalone().proxied().start();
        Job job = Sinks.start(Job.plain(1), numbers, Sinks.counter(Connections.to(redis)))) {
      job.await(
          () ->
              assertThat(redis.commands().clientList().lines())
                  .anyMatch(client -> client.contains("cmd=ping")));
      Thread.sleep(200);
      redis.proxy().refuseConnections(true);
      redis.proxy().cutAll();
      numbers.allow(1);
      Thread.sleep(5500);
      redis.proxy().refuseConnections(false);
      Sinks.awaitValue(job, redis, "count", 1);
    }
  }

  @Test
  void aFrozenClusterMasterIsLeftLongBeforeTheTimeout() {
    try (RedisCluster redis = RedisSetup.cluster().replicated().start()) {
      // The frozen node is also the one that the job would ask first.
      RedisNode frozen = redis.nodes().get(0);
      String key =
          IntStream.range(0, 100)
              .mapToObj(i -> "k" + i)
              .filter(k -> redis.masterOf(k).equals(frozen))
              .findFirst()
              .orElseThrow();
      RedisConnection connection = Connections.to(redis).withCommandTimeout(FOR_EVER);
      try (Job job = Sinks.start(Job.plain(1), numbers, Sinks.counter(connection).key(n -> key))) {
        numbers.allow(10);
        Sinks.awaitValue(job, redis, key, 10);
        frozen.pause();
        numbers.allow(20);
        job.await(() -> assertThat(redis.masterOf(key)).isNotEqualTo(frozen));
        Job.patiently()
            .ignoreExceptions()
            .until(() -> "20".equals(redis.masterOf(key).commands().get(key)));
      }
    }
  }

  @Test
  void aPlannedSentinelFailoverLosesNoWrite() throws Exception {
    try (RedisSentinel redis = RedisSetup.sentinel().start();
        Job job = Sinks.start(Job.plain(1), numbers, Sinks.members(Connections.to(redis)))) {
      RedisNode promoted = redis.replica();
      RedisNode leader = redis.sentinels().get(2);
      job.await(() -> assertThat(leader.commands().clientList()).contains("psub=2"));
      job.await(() -> assertThat(catchThrowable(() -> failOver(leader))).isNull());
      // From now on the old master has no replica, though it will be named for a while yet.
      // Its promotion also ends every connection to it.
      Job.patiently().ignoreExceptions().until(promoted::isMaster);
      numbers.allow(1000);
      job.await(() -> assertThat(promoted.commands().scard("members")).isEqualTo(1000));
    }
  }

  private static void failOver(RedisNode sentinel) {
    sentinel
        .commands()
        .dispatch(
            CommandType.SENTINEL,
            new StatusOutput<>(StringCodec.UTF8),
            new CommandArgs<>(StringCodec.UTF8).add("FAILOVER").add(RedisSentinel.MASTER_NAME));
  }

  @Test
  void aSentinelThatIsCutOffIsNotBelievedForEver() {
    try (RedisSentinel lost = RedisSetup.sentinel().start()) {
      Redis redis = RedisSetup.sentinel().shared();
      redis.flush();
      lost.nodes().forEach(RedisNode::kill);
      String sentinels = lost.sentinels().get(0) + "," + redis.options().get("sentinels.info");
      numbers.allow(10);
      try (Job job =
          Sinks.start(
              Job.plain(1),
              numbers,
              Sinks.counter(RedisConnection.sentinel(RedisSentinel.MASTER_NAME, sentinels)))) {
        Sinks.awaitValue(job, redis, "count", 10);
      }
    }
  }
}
