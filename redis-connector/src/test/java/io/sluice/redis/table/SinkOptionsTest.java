package io.sluice.redis.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.redis.Sql;
import io.sluice.redis.SqlTestBase;
import java.io.StringWriter;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.junit.jupiter.api.Test;

/** The options that change what a written row does. */
class SinkOptionsTest extends SqlTestBase {
  @Test
  void theFirstRowWinsWhereNothingIsThere() throws Exception {
    keys.given("HSET h a old", "HSET taken x old", "HSET row x old");
    String absent = ", 'set.if.absent'='true'";
    sql.table("t1 (k STRING, f STRING, v STRING)", "'command'='hset'" + absent)
        .table(
            "t2 (k STRING, f STRING, v STRING, g STRING, w STRING)", "'command'='hmset'" + absent)
        .table(
            "t3 (k STRING, a STRING)", "'command'='hset', 'value.data.structure'='fields'" + absent)
        .runAll(
            "INSERT INTO t1 VALUES ('h', 'a', 'new'), ('h', 'b', 'one'), ('h', 'b', 'two')",
            """
            INSERT INTO t2 VALUES ('taken', 'a', '1', 'b', '1'), ('free', 'a', '1', 'b', '1'),
              ('free', 'a', '2', 'c', '2')""",
            "INSERT INTO t3 VALUES ('row', '1'), ('new', '1'), ('new', '2')");

    assertThat(keys.contents())
        .containsExactly(
            "free={a=1, b=1}", "h={a=old, b=one}", "new={a=1}", "row={x=old}", "taken={x=old}");
  }

  @Test
  void aSortedSetIsTrimmedAfterEachAdd() throws Exception {
    keys.given("ZADD score 1 a 2 b 3 c", "ZADD lex 0 a 0 b 0 c", "ZADD rank 1 a 2 b 3 c");
    String zadd = "'command'='zadd', 'zset.zremrangeby'=";
    sql.table("t1 (k STRING, s INT, m STRING, lo DOUBLE, hi DOUBLE)", zadd + "'SCORE'")
        .table("t2 (k STRING, s INT, m STRING, lo STRING, hi STRING)", zadd + "'lex'")
        .table(
            "t3 (k STRING PRIMARY KEY NOT ENFORCED, s INT, m STRING, lo INT, hi INT)",
            zadd + "'RANK'")
        .runAll(
            "INSERT INTO t1 VALUES ('score', 4, 'd', 1, 2)",
            "INSERT INTO t2 VALUES ('lex', 0, 'd', 'b', 'c')",
            "INSERT INTO t3 VALUES ('rank', 4, 'd', 0, 0), ('rank', 5, 'e', 0, 1)");

    assertThat(keys.contents())
        .containsExactly("lex=(a:0.0, d:0.0)", "rank=(d:4.0, e:5.0)", "score=(c:3.0, d:4.0)");
  }

  @Test
  void aCapDropsTheOldestOrTheLowest() throws Exception {
    String two = ", 'sink.max-length'='2'";
    sql.table("t1 (n INT)", "'command'='lpush', 'key'='l'" + two)
        .table(
            "t2 (n INT)",
            "'command'='xadd', 'key'='x', 'sink.delivery-guarantee'='exactly-once'" + two)
        .table("t3 (s INT, m STRING)", "'command'='zadd', 'key'='z'" + two)
        .runAll(
            "INSERT INTO t1 VALUES 1, 2, 3",
            "INSERT INTO t2 VALUES 1, 2, 3",
            "INSERT INTO t3 VALUES (3, 'c'), (1, 'a'), (2, 'b')");

    assertThat(keys.contents()).containsExactly("l=[3, 2]", "x=[{n=2}, {n=3}]", "z=(b:2.0, c:3.0)");
  }

  @Test
  void anExpiryIsRenewedUnlessToldOtherwise() throws Exception {
    keys.given(
        "SET renewed 0 EX 100", "SET kept 0 EX 100", "SET cleared 0 EX 100", "SET n 0 EX 100");
    sql.table(
            "t1 (k STRING, v INT, ttl BIGINT METADATA)",
            "'sink.key.ttl'=' 1 H ', 'ttl.on.time'='03:00'")
        .table("t2 (k STRING, v INT)", "'ttl'='3600', 'ttl.key.not.absent'='TRUE'")
        .table("t3 (k STRING, v INT)", "'ttl'='-1'")
        .table("t4 (k STRING, v INT)", "'command'='incrby', 'ttl'='3600'")
        .runAll(
            "INSERT INTO t1 VALUES ('renewed', 1, CAST(NULL AS BIGINT)), ('own', 1, 700), ('never', 1, -1)",
            "INSERT INTO t2 VALUES ('kept', 1), ('made', 1)",
            "INSERT INTO t3 VALUES ('cleared', 1)",
            "INSERT INTO t4 VALUES ('n', 1)");

    assertThat(sql.select("SELECT k, v, CAST(CEIL(ttl / 100e0) AS INT) FROM t1"))
        .containsExactlyInAnyOrder(
            "renewed, 1, 36",
            "own, 1, 7",
            "never, 1, null",
            "kept, 1, 1",
            "made, 1, 36",
            "cleared, 1, null",
            "n, 1, 36");
  }

  @Test
  void aTimeOfDayIsInTheTablesZone() throws Exception {
    ZoneId zone = ZoneId.of("Asia/Kolkata");
    LocalTime due = LocalTime.now(zone).minusHours(1).withNano(0).withSecond(30);
    new Sql(redis, "table.local-time-zone", zone.getId())
        .table("t1 (k STRING, v INT)", "'ttl.on.time'='" + due + "'")
        .table("t2 (k STRING, v INT)", "'command'='sadd', 'ttl.on.time'='" + due + "'")
        .runAll("INSERT INTO t1 VALUES ('a', 1)", "INSERT INTO t2 VALUES ('b', 1)");

    for (String key : new String[] {"a", "b"}) {
      Instant end = Instant.now().plusMillis(redis.commands().pttl(key));
      assertThat(LocalTime.ofInstant(end, zone)).isBetween(due.minusSeconds(5), due.plusSeconds(5));
      assertThat(redis.commands().ttl(key)).isBetween(22 * 3600L, 24 * 3600L);
    }
  }

  @Test
  void aLimitWritesExactlyItsRowsAndSetsNoExpiry() {
    sql.start("CREATE TABLE endless (n INT) WITH ('connector'='datagen')");
    sql.table(
        "t (k STRING, n INT)",
        "'command'='incrby', 'sink.limit'='true', 'sink.limit.max-num'='20', 'sink.limit.interval'='1'");

    assertThat(sql.failure("INSERT INTO t SELECT 'n', 1 FROM endless"))
        .contains("'sink.limit.max-num' of table 't'");
    assertThat(keys.contents()).containsExactly("n=20");
    assertThat(redis.commands().ttl("n")).isEqualTo(-1);
    assertThat(redis.commands().dbsize()).isOne();
  }

  @Test
  void eachWriterHasItsOwnLimitAndLeavesAnExpiryAlone() {
    keys.given("RPUSH l first", "EXPIRE l 600");
    sql.start("CREATE TABLE endless (n INT) WITH ('connector'='datagen')");
    sql.table(
        "t (n INT)",
        "'command'='rpush', 'key'='l', 'sink.limit'='true', 'sink.limit.max-num'='3', 'sink.parallelism'='2'");

    assertThat(sql.failure("INSERT INTO t TABLE endless")).contains("'sink.limit.max-num'");
    assertThat(redis.commands().llen("l")).isEqualTo(1 + 2 * 3);
    assertThat(redis.commands().ttl("l")).isBetween(400L, 600L);
  }

  @Test
  void aLimitSpacesItsRowsOut() {
    sql.table("t (n INT)", "'key'='n', 'sink.limit'='true', 'sink.limit.interval'='1 h'")
        .failure("INSERT INTO t /*+ OPTIONS('sink.limit.max-online'='3 s') */ VALUES 1, 2");

    assertThat(keys.contents()).containsExactly("n=1");
  }

  @Test
  void anIdleJobEndsOnTime() {
    sql.table("q (n INT)", "'command'='lpop', 'key'='q'")
        .table("t (n INT)", "'key'='n', 'sink.limit'='true', 'sink.limit.max-online'='200'");

    assertThat(sql.failure("INSERT INTO t TABLE q")).contains("'sink.limit.max-online'");
  }

  @Test
  void rowsAreMergedIntoFewCommandsAndCounted() throws Exception {
    redis.masters().get(0).commands().configResetstat();
    sql.table(
            "t (k STRING, v INT)",
            "'sink.buffer-flush.interval'='1 h', 'sink.buffer-flush.max-rows'='3', 'sink.key-prefix'='try:'")
        .run("INSERT INTO t VALUES ('a', 1), ('b', 2), ('a', 3), ('c', 4)");

    assertThat(redis.commands().info("commandstats")).contains("cmdstat_mset:calls=2,");
    assertThat(keys.contents()).containsExactly("try:a=3", "try:b=2", "try:c=4");
    assertThat(sql.metric("sinkRows")).isEqualTo(4);
    assertThat(sql.metric("numRecordsSend")).isEqualTo(4);
    assertThat(sql.metric("numBytesSend")).isPositive();
  }

  @Test
  void aBatchGoesOnceItHasItsBytes() {
    keys.given("RPUSH q " + "x".repeat(2000));
    sql.table("q (v STRING)", "'command'='lpop', 'key'='q'")
        .table(
            "t (v STRING)",
            "'key'='big', 'sink.buffer-flush.interval'='1 h', 'sink.buffer-flush.max-size'='1 kb'")
        .start("INSERT INTO t TABLE q");

    eventually().until(() -> redis.commands().strlen("big") == 2000);
  }

  @Test
  void theAuditLogHasOneLineARow() throws Exception {
    StringWriter lines = new StringWriter();
    WriterAppender appender = WriterAppender.newBuilder().setName("audit").setTarget(lines).build();
    Logger audit = (Logger) LogManager.getLogger("io.sluice.redis.audit");
    appender.start();
    audit.addAppender(appender);
    audit.setAdditive(false);
    audit.setLevel(Level.INFO);
    try {
      sql.table("t (k STRING, v STRING)", "'audit.log'='true'")
          .run("INSERT INTO t SELECT k, 'x' || CHR(10) FROM (VALUES 'a', 'a') v(k)");
    } finally {
      audit.removeAppender(appender);
    }

    assertThat(lines.toString().lines()).hasSize(2).containsOnly("Table 't': set PUT 'a' 'x\\x0a'");
  }
}
