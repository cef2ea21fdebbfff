package org.diffeo4j.simd;

import java.util.function.Consumer;

/**
 * The decomposition of the (row, control) pairs into partitions for the threads and tiles for the caches. It depends
 * only on the problem's shape, so sums that are reduced in partition order do not depend on the thread count.
 *
 * <p>If the leading rows are the controls themselves, only the pairs on and below the diagonal are evaluated. A pair
 * below the diagonal is <em>mirrored</em>: it also supplies the value of its transpose.
 *
 * @param symmetricRowCount the number of leading rows that are the controls: 0 or {@code controlCount}
 * @param tileHeight the maximum number of rows in a tile
 * @param tileWidth the maximum number of controls in a tile
 */
record Tiling(
        int rowCount, int controlCount, int symmetricRowCount, int tileHeight, int tileWidth, int[] partitionBounds) {
    private static final int MAX_PARTITIONS = 64;

    /** The cost of a mirrored pair relative to any other pair. */
    private static final double MIRRORED_PAIR_COST = 1.5;

    /** The minimum cost, in multiply-adds, that justifies dispatching to other threads. */
    private static final long MIN_PARALLEL_COST = 200_000;

    /** A row range that is paired with controls [0, controlEnd). It is {@code symmetric} if its rows are controls. */
    record RowBlock(int from, int to, boolean symmetric, int controlEnd) {
        int getRowCount() {
            return to - from;
        }

        /** Returns the number of mirrored controls in [start, end), which form a prefix of that range. */
        int countMirrored(int start, int end) {
            return symmetric ? Math.clamp(from, start, end) - start : 0;
        }
    }

    /** A task for one block of controls. */
    @FunctionalInterface
    interface ControlBlockTask {
        void run(int from, int to, Workspace.ScratchBuffers scratch);
    }

    /** Returns the tiling for a problem in which {@code depth} is the point dimension plus the momentum dimension. */
    static Tiling of(Workspace workspace, int rowCount, int controlCount, boolean symmetric, int depth) {
        Precision precision = workspace.precision();
        // The vector loops need tiles that fit in L2. A native library packs its factors, and needs much larger ones.
        boolean useLargeTiles = workspace.usesExternalMultiplier(depth / 2) && depth >= 256;
        int tileHeight = useLargeTiles ? 528 : 144, tileWidth = useLargeTiles ? 528 : 192;
        int symmetricRowCount = symmetric ? controlCount : 0;
        double triangleCost = MIRRORED_PAIR_COST * symmetricRowCount * symmetricRowCount / 2,
                totalCost = triangleCost + (double) (rowCount - symmetricRowCount) * controlCount;
        // Each partition has a private sum for every control, whose cost must be amortized over many rows.
        int partitionCount = (int) Math.sqrt(totalCost / controlCount / (useLargeTiles ? 100 : 32));
        partitionCount = totalCost * (depth + 16) < MIN_PARALLEL_COST
                ? 1
                : Integer.highestOneBit(Math.clamp(partitionCount, 2, MAX_PARTITIONS));
        int[] partitionBounds = new int[partitionCount + 1];
        for (int partition = 1; partition < partitionCount; partition++) {
            double precedingCost = totalCost * partition / partitionCount;
            // A mirrored range must end on a vector boundary; other partitions end on a micro-kernel boundary.
            partitionBounds[partition] = precedingCost < triangleCost
                    ? Math.min(
                            symmetricRowCount,
                            roundToMultiple(
                                    Math.sqrt(2 * precedingCost / MIRRORED_PAIR_COST),
                                    SimdRuntime.getLaneCount(precision)))
                    : (int) Math.min(
                            rowCount,
                            (long) symmetricRowCount
                                    + roundToMultiple((precedingCost - triangleCost) / controlCount, 6));
        }
        partitionBounds[partitionCount] = rowCount;
        return new Tiling(rowCount, controlCount, symmetricRowCount, tileHeight, tileWidth, partitionBounds);
    }

    private static int roundToMultiple(double value, int multiple) {
        return (int) Math.round(value / multiple) * multiple;
    }

    int getPartitionCount() {
        return partitionBounds.length - 1;
    }

    int getControlBlockCount() {
        return Math.ceilDiv(controlCount, tileWidth);
    }

    /** Returns the exclusive upper bound of the control indices that a partition is paired with. */
    int getControlEnd(int partition) {
        return partitionBounds[partition] == partitionBounds[partition + 1]
                ? 0
                : partitionBounds[partition + 1] <= symmetricRowCount ? partitionBounds[partition + 1] : controlCount;
    }

    /** Returns the exclusive upper bound of the control indices that a partition may mirror. */
    int getMirroredEnd(int partition) {
        return partitionBounds[partition] < symmetricRowCount
                ? Math.min(symmetricRowCount, getControlEnd(partition))
                : 0;
    }

    void forEachControlBlock(Workspace workspace, boolean parallel, ControlBlockTask task) {
        workspace.runPartitions(
                getControlBlockCount(),
                parallel && getPartitionCount() > 1,
                (blockIndex, threadIndex) -> task.run(
                        blockIndex * tileWidth,
                        Math.min(controlCount, (blockIndex + 1) * tileWidth),
                        workspace.getScratch(threadIndex)));
    }

    void forEachRowBlock(int partition, Consumer<RowBlock> action) {
        for (int from = partitionBounds[partition], to; from < partitionBounds[partition + 1]; from = to) {
            to = from + Math.min(tileHeight, partitionBounds[partition + 1] - from);
            if (from < symmetricRowCount) {
                to = Math.min(to, symmetricRowCount);
                action.accept(new RowBlock(from, to, true, to));
            } else {
                action.accept(new RowBlock(from, to, false, controlCount));
            }
        }
    }
}
