package org.diffeo4j.data;

import java.util.random.RandomGenerator;

/** Samples a row from the conditional distribution given its label. */
@FunctionalInterface
interface RowSampler {
    void sampleRow(int label, RandomGenerator random, double[] row);
}
