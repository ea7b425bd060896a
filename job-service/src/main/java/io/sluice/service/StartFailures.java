package io.sluice.service;

import static java.util.stream.Collectors.joining;

import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Reports a refusal to start as one sentence, in place of a stack trace. */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class StartFailures implements FailureAnalyzer {
  @Override
  public @Nullable FailureAnalysis analyze(Throwable failure) {
    Throwable cause = ExceptionUtils.getRootCause(failure);
    if (cause instanceof UnboundConfigurationPropertiesException unknown) {
      // Spring's own report would print the values, and one may be a password.
      String names =
          unknown.getUnboundProperties().stream()
              .map(setting -> setting.getName().toString())
              .collect(joining(", "));
      return new FailureAnalysis("There is no such setting: " + names + ".", null, cause);
    }
    return cause instanceof StartRefusal
        ? new FailureAnalysis(cause.getMessage(), null, cause)
        : null;
  }
}
