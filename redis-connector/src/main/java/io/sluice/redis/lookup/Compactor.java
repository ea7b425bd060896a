package io.sluice.redis.lookup;

import java.io.Serializable;
import java.util.Collection;
import java.util.List;

/** Puts results into the form in which a cache keeps them. One thread calls it at a time. */
@FunctionalInterface
public interface Compactor<T> extends Serializable {
  List<T> compact(Collection<T> results);
}
