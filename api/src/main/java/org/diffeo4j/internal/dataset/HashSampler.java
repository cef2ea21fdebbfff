package org.diffeo4j.internal.dataset;

import java.io.Serializable;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.diffeo4j.internal.settings.MemoryLimits;

/**
 * Assigns rows to the sample and the holdout set by hashing their indices, so that partitions need no coordination.
 *
 * @param sampleFraction the fraction of rows in the sample
 * @param holdoutFraction the fraction of rows in the holdout set, which is a subset of the sample
 * @param requiredRows the sorted indices of rows that are always sampled and never held out
 */
public record HashSampler(long seed, double sampleFraction, double holdoutFraction, long[] requiredRows)
        implements Serializable {
    public static HashSampler of(ColumnStatistics statistics, MemoryLimits memoryLimits, int columnCount, long seed) {
        long rowCount = statistics.scanner().getWeightedRowCount();
        int sampleSize = memoryLimits.computeSampleSize(columnCount);
        long[] requiredRows = LongStream.concat(
                        statistics.scanner().getFirstRowIndices(),
                        statistics.rareValueRows().getRowIndices(sampleSize))
                .sorted()
                .toArray();
        return new HashSampler(
                new SplittableRandom(seed).nextLong(),
                (double) sampleSize / rowCount,
                (double) memoryLimits.computeHoldoutSize(rowCount, columnCount) / rowCount,
                requiredRows);
    }

    boolean isSampled(long rowIndex) {
        return hashToUnitInterval(rowIndex) < sampleFraction || isRequired(rowIndex);
    }

    public boolean isHoldout(long rowIndex) {
        return hashToUnitInterval(rowIndex) < holdoutFraction && !isRequired(rowIndex);
    }

    private boolean isRequired(long rowIndex) {
        return Arrays.binarySearch(requiredRows, rowIndex) >= 0;
    }

    private double hashToUnitInterval(long rowIndex) {
        return new SplittableRandom(seed + rowIndex).nextDouble();
    }
}
