package org.diffeo4j.architecture;

import org.diffeo4j.architecture.cycle.CycleTarget;

/** One side of a deliberate package cycle, which verifies that the cycle rule can fail. */
public interface CycleSource {
    CycleTarget getTarget();
}
