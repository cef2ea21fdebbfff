package org.diffeo4j.internal.dataset;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.diffeo4j.data.Table;

/** Draws a uniform sample of the rows with a positive weight in one pass, and adds the {@link RareValueRows}. */
final class ReservoirSampler {
    private final long[] reservoir;
    private final SplittableRandom random;
    private final Set<Long> includedRows = new HashSet<>();
    private final RareValueRows rareValueRows = new RareValueRows();
    private long candidateCount;

    /** A {@code capacity} of 0 disables sampling. */
    ReservoirSampler(int capacity, long seed) {
        reservoir = new long[capacity];
        random = new SplittableRandom(seed);
    }

    /** Adds {@code row} to the sample unconditionally. */
    void includeRow(long row) {
        includedRows.add(row);
    }

    void addChunk(Table chunk, double[] weights, long firstRow) {
        if (reservoir.length == 0) {
            return;
        }
        for (int row = 0; row < weights.length; row++) {
            if (weights[row] > 0) {
                // A truncated inside-out Fisher-Yates shuffle, so any prefix of the reservoir is also a uniform sample.
                long index = random.nextLong(candidateCount + 1);
                if (candidateCount < reservoir.length) {
                    reservoir[(int) candidateCount] = reservoir[(int) index];
                }
                if (index < reservoir.length) {
                    reservoir[(int) index] = firstRow + row;
                }
                candidateCount++;
            }
        }
        rareValueRows.scanChunk(chunk, weights, firstRow);
    }

    /** Returns the sorted indices of the sampled rows. */
    long[] getSampledRows() {
        return LongStream.concat(
                        streamReservoir(), collectRequiredRows().stream().mapToLong(Long::longValue))
                .sorted()
                .distinct()
                .toArray();
    }

    /** Returns the sorted indices of up to {@code maxCount} random sampled rows, excluding required rows. */
    long[] selectHoldoutRows(int maxCount) {
        Set<Long> requiredRows = collectRequiredRows();
        return streamReservoir()
                .filter(row -> !requiredRows.contains(row))
                .limit(maxCount)
                .sorted()
                .toArray();
    }

    private LongStream streamReservoir() {
        return Arrays.stream(reservoir, 0, (int) Math.min(candidateCount, reservoir.length));
    }

    private Set<Long> collectRequiredRows() {
        Set<Long> requiredRows = new HashSet<>(includedRows);
        rareValueRows.getRowIndices(reservoir.length).forEach(requiredRows::add);
        return requiredRows;
    }
}
