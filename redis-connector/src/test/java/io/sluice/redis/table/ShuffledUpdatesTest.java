package io.sluice.redis.table;

import static org.apache.flink.table.api.ExplainDetail.JSON_EXECUTION_PLAN;
import static org.apache.flink.types.RowKind.DELETE;
import static org.apache.flink.types.RowKind.INSERT;
import static org.apache.flink.types.RowKind.UPDATE_AFTER;
import static org.apache.flink.types.RowKind.UPDATE_BEFORE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.redis.Sql;
import io.sluice.redis.SqlTestBase;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.CompiledPlan;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.Schema;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The halves of an update may pass through different subtasks, and arrive in any order. */
class ShuffledUpdatesTest extends SqlTestBase {
  /** Each of 20 keys counts up to 10, and every count is joined in the subtask of its value. */
  @BeforeEach
  void declareAJoin() {
    sql.start(
        """
        CREATE TABLE numbers (n BIGINT) WITH ('connector'='datagen',
          'fields.n.kind'='sequence', 'fields.n.start'='1', 'fields.n.end'='200')""");
    sql.start(
        """
        CREATE VIEW joined AS SELECT k, n
        FROM (SELECT MOD(n, 20) AS k, COUNT(*) AS c FROM numbers GROUP BY MOD(n, 20))
        JOIN numbers ON n = c""");
  }

  @Test
  void aJoinLosesNoRowAndLeavesNoOldOne() throws Exception {
    sql.tables.getConfig().set("table.exec.state.ttl", "1 h");
    sql.table("t1 (k BIGINT, n BIGINT, ttl BIGINT METADATA)", "'key'='s:<k>'")
        .table("t2 (k BIGINT)", "'command'='sadd', 'key'='members', 'sink.parallelism'='3'")
        .table("t3 (n BIGINT, k BIGINT)", "'command'='zadd', 'key'='z', 'format'='csv'")
        .table("t4 (k BIGINT PRIMARY KEY NOT ENFORCED, n BIGINT)", "'command'='hset', 'key'='h'")
        .runAll(
            "INSERT INTO t1 SELECT k, n, 600 FROM joined",
            "INSERT INTO t2 SELECT k FROM joined",
            "INSERT INTO t3 SELECT n, k FROM joined",
            "INSERT INTO t4 SELECT k, n FROM joined ON CONFLICT DO DEDUPLICATE");

    assertThat(redis.commands().keys("s:*"))
        .hasSize(20)
        .allMatch(key -> redis.commands().get(key).equals("10") && redis.commands().ttl(key) > 0);
    assertThat(redis.commands().scard("members")).isEqualTo(20);
    assertThat(redis.commands().zrange("z", 0, -1)).hasSize(20).allMatch(m -> m.startsWith("10,"));
    assertThat(redis.commands().hvals("h")).hasSize(20).containsOnly("10");
  }

  @Test
  void aLateRetractionTakesOnlyItsOwnRow() throws Exception {
    var changes =
        inOneSubtask(
            "k",
            "v",
            Row.ofKind(INSERT, "overtaken", "1"),
            Row.ofKind(UPDATE_AFTER, "overtaken", "3"),
            Row.ofKind(UPDATE_BEFORE, "overtaken", "1"),
            Row.ofKind(UPDATE_AFTER, "overtaken", "2"),
            Row.ofKind(UPDATE_BEFORE, "overtaken", "2"),
            Row.ofKind(INSERT, "unequal", "1"),
            Row.ofKind(UPDATE_AFTER, "unequal", "2"),
            Row.ofKind(UPDATE_BEFORE, "unequal", "made anew"),
            Row.ofKind(INSERT, "gone", "1"),
            Row.ofKind(DELETE, "gone", "made anew"));
    sql.tables.createTemporaryView("changes", sql.tables.fromChangelogStream(changes));
    sql.table("t1 (k STRING, v STRING)", "")
        .table("t2 (k STRING, f STRING, v INT, g STRING, w INT)", "'command'='hmset', 'key'='<k>!'")
        .runAll(
            "INSERT INTO t1 TABLE changes",
            "INSERT INTO t2 SELECT k, v, 0, 'x', 0 FROM changes WHERE k = 'overtaken'");

    assertThat(keys.contents())
        .containsExactly("overtaken!={3=0, x=0}", "overtaken=3", "unequal=2");
  }

  @Test
  void aRowKeepsTheKeyThatAnotherGivesUp() throws Exception {
    var changes =
        inOneSubtask(
            "id",
            "seat",
            Row.ofKind(INSERT, "a", "1"),
            Row.ofKind(INSERT, "b", "2"),
            Row.ofKind(UPDATE_BEFORE, "a", "1"),
            Row.ofKind(UPDATE_AFTER, "a", "2"),
            Row.ofKind(UPDATE_BEFORE, "b", "2"),
            Row.ofKind(UPDATE_AFTER, "b", "1"),
            Row.ofKind(INSERT, "c", "1"),
            Row.ofKind(DELETE, "c", "1"));
    var schema = Schema.newBuilder().column("id", "STRING NOT NULL").column("seat", "STRING");
    sql.tables.createTemporaryView(
        "changes", sql.tables.fromChangelogStream(changes, schema.primaryKey("id").build()));
    sql.table("t1 (seat STRING, id STRING)", "'key'='plain:<seat>'")
        .table("t2 (seat STRING, id STRING PRIMARY KEY NOT ENFORCED)", "'key'='keyed:<seat>'")
        .runAll(
            "INSERT INTO t1 SELECT seat, id FROM changes",
            "INSERT INTO t2 SELECT seat, id FROM changes");

    assertThat(keys.contents()).containsExactly("keyed:1=b", "keyed:2=a", "plain:1=b", "plain:2=a");
  }

  @Test
  void aRowThatFlinkReplacedUnderItsPrimaryKeyDoesNotComeBack() throws Exception {
    var changes =
        inOneSubtask(
            "id",
            "v",
            Row.ofKind(INSERT, "gone", "1"),
            Row.ofKind(UPDATE_AFTER, "gone", "2"),
            Row.ofKind(DELETE, "gone", "2"),
            Row.ofKind(INSERT, "kept", "1"));
    sql.tables.createTemporaryView("changes", sql.tables.fromChangelogStream(changes));
    sql.table(
            "t (k STRING, id STRING PRIMARY KEY NOT ENFORCED, v STRING)",
            "'value.data.structure'='row'")
        .run("INSERT INTO t SELECT UPPER(id), id, v FROM changes");

    assertThat(redis.commands().keys("*")).containsExactly("KEPT");
  }

  @Test
  void aTopNKeepsARowThatMovesDown() throws Exception {
    sql.tables.getConfig().set("parallelism.default", "1");
    sql.table("t (k BIGINT, place BIGINT)", "'command'='hset', 'key'='top'")
        .run(
            """
            INSERT INTO t SELECT k, place FROM (
              SELECT k, ROW_NUMBER() OVER (ORDER BY best DESC) AS place
              FROM (SELECT MOD(n, 7) AS k, MAX(n) AS best FROM numbers GROUP BY MOD(n, 7)))
            WHERE place <= 3""");

    assertThat(redis.commands().hgetall("top")).isEqualTo(Map.of("4", "1", "3", "2", "2", "3"));
  }

  @Test
  void aCompiledPlanLosesNoRow() throws Exception {
    sql.table("t (k BIGINT, n BIGINT)", "");

    compiled("TABLE joined").execute().await();

    assertThat(keys.contents()).hasSize(20).allMatch(entry -> entry.endsWith("=10"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TABLE joined                                            | true
          SELECT COUNT(*), n FROM numbers GROUP BY n              | true
          SELECT n, COUNT(*) FROM numbers GROUP BY n              | false
          SELECT n, COUNT(*) FROM Ranks GROUP BY n                | false
          SELECT * FROM numbers a JOIN numbers b ON a.n = b.n + 1 | false
          """)
  void onlyRowsThatMayShareAnEntryCostState(String query, boolean kept) {
    sql.start("CREATE TABLE Ranks LIKE numbers");
    sql.table("t (k BIGINT, n BIGINT)", "");

    assertThat(plan(query).contains("LiveRows")).isEqualTo(kept);
    assertThat(compiled(query).explain(JSON_EXECUTION_PLAN).contains("LiveRows")).isEqualTo(kept);
  }

  @Test
  void flinksSwitchForItsOwnSinkStateAppliesToo() {
    sql.tables.getConfig().set("table.exec.sink.upsert-materialize", "NONE");
    sql.table("t (k BIGINT, n BIGINT)", "");

    assertThat(plan("TABLE joined")).doesNotContain("LiveRows");
  }

  @Test
  void aBatchJobNeedsNoState() {
    Sql job = batch().table("t (k BIGINT, n BIGINT)", "");

    assertThat(
            job.tables.explainSql(
                "INSERT INTO t SELECT c, COUNT(*) FROM (SELECT COUNT(*) c FROM t GROUP BY n) GROUP BY c",
                JSON_EXECUTION_PLAN))
        .doesNotContain("LiveRows");
  }

  private DataStream<Row> inOneSubtask(String first, String second, Row... changes) {
    sql.streams.setParallelism(1);
    sql.tables.getConfig().set("parallelism.default", "1");
    return sql.streams.fromData(
        Types.ROW_NAMED(new String[] {first, second}, Types.STRING, Types.STRING), changes);
  }

  private String plan(String query) {
    return sql.tables.explainSql("INSERT INTO t " + query, JSON_EXECUTION_PLAN);
  }

  private CompiledPlan compiled(String query) {
    String json = sql.tables.compilePlanSql("INSERT INTO t " + query).asJsonString();
    return sql.tables.loadPlan(PlanReference.fromJsonString(json));
  }
}
