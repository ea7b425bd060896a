package io.sluice.service;

/** Why the service will not start, in words that the operator can act on. */
public final class StartRefusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public StartRefusal(String reason) {
    super(reason);
  }
}
