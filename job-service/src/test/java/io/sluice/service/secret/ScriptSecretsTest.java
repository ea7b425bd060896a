package io.sluice.service.secret;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptSecretsTest {
  private static ScriptSecrets read(String sql, Map<String, String> variables) {
    return new ScriptSecrets(sql, variables, Secrets.of(List.of("configured")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'password' = 'hunter''2'",
        "'Sentinels.Password'='hunter2'",
        "-- 'password' = 'hunter2'",
        "'password'\u00A0=\u200B'hunter2'",
        "'password' /* prod's */ = -- ask first\r\n 'hunter2'",
        "'ssl.secret-key' = 'hunter2\nhunter3'",
        "'url' = 'jdbc:mysql://me:hunter2@db/x'",
        "'url' = 'jdbc:postgresql://db/x?password=hunter2&ssl=true'",
        "'password' = 'hunter2'); SELECT 'hunter2'"
      })
  void masksAPasswordAndKnowsTheMaskAgain(String sql) {
    String masked = read(sql, Map.of()).maskedSql();

    assertThat(masked).doesNotContain("hunter");
    assertThat(ScriptSecrets.findMask(masked)).isPresent();
    assertThat(ScriptSecrets.findMask(sql)).isEmpty();
  }

  @Test
  void masksTheVariablesThatHoldPasswords() {
    ScriptSecrets secrets =
        read(
            "'password' = '${p}', 'host' = '${h}'",
            Map.of("p", "hunter2", "h", "redis", "api_token", "t0ken", "c", "configured"));

    assertThat(secrets.maskedSql()).contains("'${p}'");
    assertThat(secrets.maskedVariables())
        .containsEntry("h", "redis")
        .extractingByKeys("p", "api_token", "c")
        .containsOnly(Secrets.MASK);
  }

  @Test
  void asterisksElsewhereAreData() {
    assertThat(ScriptSecrets.findMask("SELECT '******' AS hidden")).isEmpty();
  }
}
