package org.diffeo4j.internal.numeric;

import java.util.Arrays;
import java.util.random.RandomGenerator;

/** An infinite stream of row indices, sampled without replacement and reshuffled in each epoch. */
public final class RowShuffler {
    private final int[] rows;
    private final RandomGenerator random;
    private int position;

    public RowShuffler(int[] rows, RandomGenerator random) {
        this.rows = rows.clone();
        this.random = random;
    }

    public static int[] createShuffledCopy(int[] rows, RandomGenerator random) {
        int[] shuffled = new int[rows.length];
        new RowShuffler(rows, random).fillBatch(shuffled);
        return shuffled;
    }

    /** Reorders rows round-robin over their strata, skipping exhausted strata. */
    static int[] interleaveStrata(int[] rows, int[] strata) {
        int[] stratumCounts = new int[Arrays.stream(strata).max().orElse(0) + 1];
        long[] sortKeys = new long[rows.length];
        for (int i = 0; i < rows.length; i++) {
            sortKeys[i] = (long) stratumCounts[strata[rows[i]]]++ << Integer.SIZE | i;
        }
        return Arrays.stream(sortKeys).sorted().mapToInt(key -> rows[(int) key]).toArray();
    }

    public void fillBatch(int[] batch) {
        for (int i = 0; i < batch.length; i++) {
            int swapIndex = random.nextInt(position, rows.length);
            batch[i] = rows[swapIndex];
            rows[swapIndex] = rows[position];
            rows[position] = batch[i];
            position = position + 1 == rows.length ? 0 : position + 1;
        }
    }
}
