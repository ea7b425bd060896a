package io.sluice.bench.service;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/**
 * Runs SQL through Flink's SQL Gateway, in a new session each time, as the service does.
 *
 * @param always the settings of every session
 */
record GatewayRunner(Api api, Map<String, String> always) implements Runner {
  @Override
  public AutoCloseable firstRow(List<String> statements) throws IOException, InterruptedException {
    String session = open(Map.of());
    execute(session, statements, POLL_MILLIS);
    return () -> api.delete(session);
  }

  /** With the service's checkpoint interval. It polls slowly, to take nothing from the job. */
  @Override
  public void finish(List<String> statements) throws IOException, InterruptedException {
    String session =
        open(Map.of("table.dml-sync", "true", "execution.checkpointing.interval", "10 s"));
    execute(session, statements, 10 * POLL_MILLIS);
    api.delete(session);
  }

  private String open(Map<String, String> settings) throws IOException {
    Map<String, String> all = new HashMap<>(always);
    all.putAll(settings);
    JsonNode session = api.post("/v2/sessions", Map.of("properties", all));
    return "/v2/sessions/" + session.path("sessionHandle").asText();
  }

  /** Runs each statement up to its first row. */
  private void execute(String session, List<String> statements, long pollMillis)
      throws IOException, InterruptedException {
    for (String statement : statements) {
      JsonNode operation = api.post(session + "/statements", Map.of("statement", statement));
      JsonNode page =
          api.get(
              session + "/operations/" + operation.path("operationHandle").asText() + "/result/0");
      while (page.at("/results/data").isEmpty()) {
        Thread.sleep(pollMillis);
        page = api.get(page.path("nextResultUri").asText());
      }
    }
  }
}
