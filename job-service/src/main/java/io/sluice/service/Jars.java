package io.sluice.service;

import java.net.URI;
import java.nio.file.Path;

/** Finds the files that classes come from. */
public final class Jars {
  private Jars() {}

  public static Path of(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }
}
