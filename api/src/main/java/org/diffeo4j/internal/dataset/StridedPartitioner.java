package org.diffeo4j.internal.dataset;

import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Assigns contiguous row blocks to windows, so that each window is a uniform sample even of a sorted file, and reads
 * are sequential. The file is split into stripes, and each stripe into one block per window. The assignment is
 * randomized in each epoch.
 */
record StridedPartitioner(long rowCount, long windowCount, int stripeCount, long seed) {
    private static final int MAX_STRIPES = 4096;

    /** Returns the partitioning with the fewest windows of about {@code rowsPerWindow} rows. */
    static StridedPartitioner of(long rowCount, int rowsPerWindow, long seed) {
        long windowCount = Math.ceilDiv(rowCount, rowsPerWindow);
        return new StridedPartitioner(rowCount, windowCount, Math.clamp(rowCount / windowCount, 1, MAX_STRIPES), seed);
    }

    int getMaxWindowSize() {
        return Math.toIntExact(Math.ceilDiv(rowCount, windowCount * stripeCount) * stripeCount);
    }

    /** Returns a window's row indices in ascending order. */
    long[] getWindowRows(long windowIndex) {
        SplittableRandom epochRandom =
                new SplittableRandom(new SplittableRandom(seed).nextLong() + windowIndex / windowCount);
        long[] rowIndices = new long[getMaxWindowSize()];
        int count = 0;
        for (int stripe = 0; stripe < stripeCount; stripe++) {
            long blockIndex = stripe * windowCount + (windowIndex + epochRandom.nextLong(windowCount)) % windowCount;
            for (long row = getBlockStart(blockIndex), end = getBlockStart(blockIndex + 1); row < end; row++) {
                rowIndices[count++] = row;
            }
        }
        return Arrays.copyOf(rowIndices, count);
    }

    private long getBlockStart(long blockIndex) {
        long blockCount = windowCount * stripeCount;
        return blockIndex * (rowCount / blockCount) + Math.min(blockIndex, rowCount % blockCount);
    }
}
