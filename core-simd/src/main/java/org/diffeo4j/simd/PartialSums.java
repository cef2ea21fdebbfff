package org.diffeo4j.simd;

import java.util.function.IntUnaryOperator;
import org.diffeo4j.simd.Workspace.ScratchBuffers;

/** Per-control sums over rows. Each partition accumulates into a private copy, and the copies are reduced in order. */
final class PartialSums {
    /** The cost of a trailing odd vector relative to a paired one. */
    private static final double ODD_VECTOR_COST = 1.8;

    /** The cost of transposing one element, in multiply-adds. */
    private static final int TRANSPOSE_COST = 40;

    private final Loops loops;
    private final Matrix[] partialSums;
    private final boolean columnMajor;

    /**
     * Allocates one partial sum per partition, with one row per control.
     *
     * @param bufferIndex 0 or 1, to distinguish two instances that are in use at the same time
     * @param controlEnd maps a partition to the exclusive upper bound of the control indices that it updates
     * @param productsOnly whether the partial sums are updated only by products with transposed tiles, which allows
     *     column-major storage
     */
    PartialSums(
            Workspace workspace,
            int bufferIndex,
            Tiling tiling,
            IntUnaryOperator controlEnd,
            int columnCount,
            boolean productsOnly) {
        loops = workspace.getLoops();
        // Row-major storage rounds the columns up to whole vectors; column-major storage, to whole micro-kernels.
        int laneCount = SimdRuntime.getLaneCount(workspace.precision()),
                vectorCount = Math.ceilDiv(columnCount, laneCount);
        double savingPerRow =
                laneCount * (vectorCount + vectorCount % 2 * (ODD_VECTOR_COST - 1)) - 6 * Math.ceilDiv(columnCount, 6);
        columnMajor = productsOnly
                && savingPerRow * tiling.rowCount() > (double) TRANSPOSE_COST * columnCount
                && tiling.controlCount() < 1 << 18;
        partialSums = new Matrix[tiling.getPartitionCount()];
        for (int partition = 0; partition < partialSums.length; partition++) {
            int controlCount = controlEnd.applyAsInt(partition);
            partialSums[partition] = workspace.getPartialSumMatrix(
                    2 * partition + bufferIndex,
                    columnMajor ? columnCount : controlCount,
                    columnMajor ? controlCount : columnCount);
        }
    }

    /** Zeroes and returns the partial sum of a partition. */
    Matrix resetPartition(int partition) {
        partialSums[partition].clear();
        return columnMajor ? partialSums[partition].transpose() : partialSums[partition];
    }

    /** Returns the total over all partitions for a range of controls, stored in {@code scratch.sums()}. */
    Matrix reduceRange(int from, int to, ScratchBuffers scratch) {
        int columnCount = columnMajor ? partialSums[0].rows() : partialSums[0].columns();
        Matrix total = scratch.sums().asMatrix(to - from, columnCount);
        Matrix accumulator = columnMajor ? scratch.vectors().asMatrix(columnCount, to - from) : total;
        accumulator.clear();
        for (Matrix partialSum : partialSums) {
            int end = Math.min(to, columnMajor ? partialSum.columns() : partialSum.rows());
            if (end > from) {
                Matrix sum = columnMajor ? accumulator : accumulator.rows(0, end - from);
                loops.combineLinearly(
                        1, sum, 1, columnMajor ? partialSum.columns(from, end) : partialSum.rows(from, end), sum);
            }
        }
        if (columnMajor) {
            loops.copy(accumulator.transpose(), total);
        }
        return total;
    }
}
