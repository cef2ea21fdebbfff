package org.diffeo4j.internal.train.distributed;

import java.io.Serializable;

/** A serializable supplier that rebuilds a non-serializable value in each process that needs it. */
@FunctionalInterface
public interface LazyTransient<T> extends Serializable {
    T get();
}
