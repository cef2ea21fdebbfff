package org.diffeo4j.internal.train.flow;

import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Provides a separate random stream for each training step, so that a resumed run reproduces an uninterrupted one. */
final class PerStepRandom implements RandomGenerator {
    private final long baseSeed;
    private SplittableRandom stream;

    /** Starts with an initialization stream, distinct from those of the steps. */
    PerStepRandom(long seed) {
        stream = new SplittableRandom(seed);
        baseSeed = stream.nextLong();
    }

    void seekToStep(int step) {
        stream = new SplittableRandom(baseSeed + step);
    }

    @Override
    public long nextLong() {
        return stream.nextLong();
    }
}
