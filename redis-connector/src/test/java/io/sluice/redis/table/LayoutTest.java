package io.sluice.redis.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.redis.SqlTestBase;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

/** Where a row's columns go in Redis, and that they come back from there. */
class LayoutTest extends SqlTestBase {
  @Test
  void aTemplateUsesUpItsColumnsWhereverTheyStand() throws Exception {
    sql.table(
            "t (v STRING, twice AS id * 2, `day` DATE, shop STRING, ttl BIGINT METADATA VIRTUAL, id INT)",
            "'key'='cart:{<shop>}:<day>:<id>'")
        .run("INSERT INTO t VALUES ('x', DATE '2024-01-31', 'a*b', 7)");
    keys.given("SET cart:{a}:someday:1 y", "SET cart:{a}:2024-01-31:total y");

    assertThat(keys.contents()).contains("cart:{a*b}:2024-01-31:7=x");
    assertThat(sql.select("SELECT * FROM t")).containsExactly("x, 14, 2024-01-31, a*b, null, 7");
    assertThat(sql.metric("skippedKeys")).isEqualTo(2);
  }

  @Test
  void aTemplateOfOneColumnPassesOverOtherKeysToo() throws Exception {
    keys.given("SET 7 a", "SET settings b");
    sql.table("templated (id INT, v STRING)", "'key'='<id>'")
        .table("positional (id INT, v STRING)", "");

    assertThat(sql.select("TABLE templated")).containsExactly("7, a");
    assertThat(sql.metric("skippedKeys")).isEqualTo(1);
    assertThat(sql.failure("TABLE positional")).contains("'settings' is not a valid INT");
  }

  @Test
  void aValueThatWouldShareAKeyFails() throws Exception {
    sql.table("t (a STRING, b STRING, v INT)", "'key'='<a>:<b>'")
        .run("INSERT INTO t VALUES ('x', 'y:z', 1)");

    assertThat(sql.failure("INSERT INTO t VALUES ('x:y', 'z', 2)"))
        .contains("Table 't', column 'a', 'x:y' holds the separator ':'");
    assertThat(
            sql.probes("a, b", "('x', 'y:z'), ('x:y', 'z')")
                .select("SELECT p.a, v FROM p JOIN t FOR SYSTEM_TIME AS OF pt USING (a, b)"))
        .containsExactly("x, 1");
  }

  @Test
  void aPrimaryKeyMakesTheKeyOrTheField() throws Exception {
    String columns = " (a STRING, b INT, v INT, PRIMARY KEY (b, a) NOT ENFORCED)";
    sql.table("t1" + columns, "'format'='csv', 'value.fields-include'='except_key'")
        .table("t2" + columns, "'command'='hset', 'key'='all'")
        .table("t3" + columns, "'command'='hset', 'key'='of:<a>', 'format'='json'")
        .runAll(
            "INSERT INTO t1 VALUES ('x_y', 1, 5)",
            "INSERT INTO t2 VALUES ('x_y', 1, 5)",
            "INSERT INTO t3 VALUES ('x_y', 1, 5)");

    assertThat(keys.contents())
        .containsExactly("1_x_y=5", "all={1_x_y=5}", "of:x_y={1={\"a\":\"x_y\",\"b\":1,\"v\":5}}");
    assertThat(sql.select("SELECT * FROM t1 UNION ALL SELECT * FROM t2 UNION ALL SELECT * FROM t3"))
        .containsExactly("x_y, 1, 5", "x_y, 1, 5", "x_y, 1, 5");
  }

  @Test
  void theStoredValueWinsAndTheKeyFillsIn() throws Exception {
    keys.given(
        "SET u:1 {\"id\":9,\"v\":\"a\"}",
        "SET u:2 {\"v\":\"b\"}",
        "HSET h free-text {\"a\":1,\"b\":2}");
    sql.table("t (id INT NOT NULL, v STRING)", "'key'='u:<id>', 'format'='json'")
        .table(
            "h (a INT, b INT, PRIMARY KEY (a, b) NOT ENFORCED)",
            "'command'='hget', 'key'='h', 'format'='json'")
        .probes("n", "1, 2, 9");

    assertThat(sql.select("SELECT * FROM t")).containsExactlyInAnyOrder("9, a", "2, b");
    assertThat(sql.select("SELECT n, id FROM p JOIN t FOR SYSTEM_TIME AS OF pt ON id = n"))
        .containsExactly("1, 9", "2, 2");
    assertThat(sql.select("SELECT * FROM h")).containsExactly("1, 2");
  }

  @Test
  void aNullValueRemovesItsEntry() throws Exception {
    keys.given("SET a 1", "HSET h x 1 y 1", "HSET row x 1 y 1");
    sql.table("t1 (k STRING, v STRING)", "")
        .table("t2 (k STRING, f STRING, v STRING)", "'command'='hset'")
        .table(
            "t3 (k STRING, x STRING, y STRING)",
            "'command'='hset', 'value.data.structure'='fields'")
        .runAll(
            "INSERT INTO t1 VALUES ('a', CAST(NULL AS STRING)), ('', '')",
            "INSERT INTO t2 VALUES ('h', 'x', CAST(NULL AS STRING))",
            "INSERT INTO t3 VALUES ('row', CAST(NULL AS STRING), '')");

    assertThat(keys.contents()).containsExactly("=", "h={y=1}", "row={y=}");
  }

  @Test
  void aJoinedRowTellsNullFromText() throws Exception {
    keys.given("SET old old\1null\1null");
    sql.table("t (k STRING, s STRING, n INT)", "'value.data.structure'='row'")
        .run("INSERT INTO t VALUES ('new', CAST(NULL AS STRING), CAST(NULL AS INT))");

    assertThat(redis.commands().get("new")).isEqualTo("new\1\0\1\0");
    assertThat(sql.select("SELECT k, s IS NULL, n IS NULL FROM t"))
        .containsExactlyInAnyOrder("new, true, true", "old, false, true");
    assertThat(sql.failure("INSERT INTO t VALUES ('bad', 'a' || CHR(1), 1)"))
        .contains("Table 't', key 'bad', column 's', 'a\\x01' would be misread");
  }

  @Test
  void insertsOfDifferentColumnsShareAHash() throws Exception {
    keys.given("HSET u:2 foreign 1");
    sql.table(
            "t (id INT, a STRING, ttl BIGINT METADATA, b STRING, PRIMARY KEY (id) NOT ENFORCED)",
            "'command'='hset', 'key'='u:<id>', 'value.data.structure'='fields'")
        .runAll("INSERT INTO t (id, a) VALUES (1, 'x')", "INSERT INTO t (b, id) VALUES ('y', 1)");

    assertThat(sql.select("SELECT id, a, b FROM t"))
        .containsExactlyInAnyOrder("1, x, y", "2, null, null");
  }

  @Test
  void aPartialInsertFindsItsColumnsPastComputedOnes() throws Exception {
    keys.given("HSET u:1 a old b old c old");
    sql.table(
            "t (id INT, twice AS id * 2, k STRING METADATA FROM 'key' VIRTUAL, a STRING, b STRING, c STRING)",
            "'command'='hset', 'key'='u:<id>', 'value.data.structure'='fields'")
        .run("INSERT INTO t (id, b) VALUES (1, 'new')");

    assertThat(keys.contents()).containsExactly("u:1={a=old, b=new, c=old}");
  }

  @Test
  void rawBytesStayAsTheyAre() throws Exception {
    sql.table("t (k STRING, v BYTES)", "'format'='raw', 'value.fields-include'='EXCEPT_KEY'")
        .run("INSERT INTO t VALUES ('a', x'00FF80')");

    assertThat(redis.binary().get("a".getBytes(StandardCharsets.UTF_8)))
        .containsExactly(0, 0xFF, 0x80);
    assertThat(sql.select("SELECT k FROM t")).containsExactly("a");
    assertThat(sql.select("SELECT v FROM t")).containsExactly("[0, -1, -128]");
  }

  @Test
  void aFormatIsProjectedInAnyOrder() throws Exception {
    for (String format : new String[] {"json", "csv", "avro"}) {
      sql.table(
          format + "_rows (id INT, a STRING, b INT, c STRING)",
          "'key'='%s:<id>', 'format'='%1$s'".formatted(format));
    }
    sql.runAll(
        "INSERT INTO json_rows VALUES (1, 'a', 2, 'c')",
        "INSERT INTO csv_rows VALUES (1, 'a', 2, 'c')",
        "INSERT INTO avro_rows VALUES (1, 'a', 2, 'c')");

    assertThat(
            sql.select(
                """
                SELECT c, b FROM json_rows UNION ALL SELECT c, b FROM csv_rows
                UNION ALL SELECT c, b FROM avro_rows"""))
        .containsExactly("c, 2", "c, 2", "c, 2");
  }

  @Test
  void aStreamHoldsAFormattedRowInOneField() throws Exception {
    sql.table("t (a INT, b STRING)", "'command'='xadd', 'key'='s', 'format'='json'")
        .run("INSERT INTO t VALUES (1, 'x')");

    assertThat(keys.contents()).containsExactly("s=[{value={\"a\":1,\"b\":\"x\"}}]");
  }
}
