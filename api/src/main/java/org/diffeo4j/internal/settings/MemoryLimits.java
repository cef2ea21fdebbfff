package org.diffeo4j.internal.settings;

/**
 * Limits on the amount of data that a fit keeps in memory. They do not depend on the heap size, so neither does the
 * model.
 *
 * @param maxSampleRows the maximum size of the sample used for scaling, hyperparameter search and control point selection
 * @param maxSampleCells the maximum number of cells in that sample, unless that would leave too few rows
 * @param maxCachedBytes the maximum encoded size at which all rows are encoded once and cached
 * @param windowBytes the encoded size of one window of a larger dataset
 * @param minRowsForHoldout the minimum row count at which rows are held out to validate the final run
 */
public record MemoryLimits(
        int maxSampleRows, long maxSampleCells, long maxCachedBytes, long windowBytes, long minRowsForHoldout) {
    public static final MemoryLimits DEFAULT = new MemoryLimits(1 << 16, 1 << 24, 192 << 20, 64 << 20, 100_000);
    /** Kernel methods hold all encoded rows at once, in up to 256 MB, and sample larger tables. */
    public static final MemoryLimits KERNEL_METHODS = new MemoryLimits(1 << 21, 1 << 25, 0, 0, Long.MAX_VALUE);

    /** An ensemble holds a sample of rows, with a few copies of its features, in a heap of 512 MB. */
    public static final MemoryLimits ENSEMBLE = new MemoryLimits(1 << 19, 1 << 23, 0, 0, Long.MAX_VALUE);

    public static final MemoryLimits UNSAMPLED =
            new MemoryLimits(Integer.MAX_VALUE, Long.MAX_VALUE, 0, 0, Long.MAX_VALUE);

    /** The maximum number of validation rows for the final run. They estimate an error rate of 5% to within 0.35%. */
    public static final int MAX_VALIDATION_ROWS = 4096;

    public int computeSampleSize(int columnCount) {
        return Math.clamp(maxSampleCells / columnCount, Math.min(maxSampleRows, 4096), maxSampleRows);
    }

    /** Returns the number of holdout rows. They are taken from the sample, which is smaller for a wide table. */
    public int computeHoldoutSize(long rowCount, int columnCount) {
        return rowCount < minRowsForHoldout
                ? 0
                : (int) Math.min(rowCount / 100, Math.min(MAX_VALIDATION_ROWS, computeSampleSize(columnCount) / 8));
    }
}
