package org.diffeo4j.data;

import java.util.SplittableRandom;

/** Generates rows in pairs, one of each class, in random order so that a stride of 2 does not select a single class. */
final class BalancedRowStream implements RowStream {
    private final RowSampler sampler;
    private final int dimension;
    private final SplittableRandom random;
    private boolean secondOfPair;
    private int label;

    BalancedRowStream(RowSampler sampler, int dimension, long seed) {
        this.sampler = sampler;
        this.dimension = dimension;
        this.random = new SplittableRandom(seed);
    }

    @Override
    public int next(double[] row) {
        if (row.length != dimension) {
            throw new IllegalArgumentException(
                    "row must have length %d, but had length %d".formatted(dimension, row.length));
        }
        label = secondOfPair ? 1 - label : random.nextInt(2);
        secondOfPair = !secondOfPair;
        sampler.sampleRow(label, random, row);
        return label;
    }
}
