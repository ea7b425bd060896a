package io.sluice.service;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.BeanCreationException;

class StartFailuresTest {
  private final StartFailures failures = new StartFailures();

  @Test
  void aRefusalIsReportedInItsOwnWords() {
    Exception failure = new BeanCreationException("bean", "failed", new StartRefusal("Taken."));

    assertThat(failures.analyze(failure).getDescription()).isEqualTo("Taken.");
  }

  @Test
  void anyOtherFailureKeepsItsTrace() {
    assertThat(failures.analyze(new IllegalStateException("A bug"))).isNull();
  }
}
