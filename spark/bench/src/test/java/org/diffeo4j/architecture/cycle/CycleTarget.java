package org.diffeo4j.architecture.cycle;

import org.diffeo4j.architecture.CycleSource;

/** Completes the package cycle with {@link CycleSource}. */
public interface CycleTarget {
    CycleSource getSource();
}
