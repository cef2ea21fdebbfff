package org.diffeo4j.simd;

import org.diffeo4j.simd.Tiling.RowBlock;
import org.diffeo4j.simd.Workspace.ScratchBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Executes one kernel sum and its adjoint. Each tile is a sequence of matrix products with the radial profile applied
 * between them:
 *
 * <pre>
 * forward   K = value(x cᵀ)             v += K a
 * adjoint   W = slope(x cᵀ) ∘ (p aᵀ)    da += Kᵀ p    dx += W (c - x)    dc += Wᵀ (x - c)
 * </pre>
 */
final class KernelSumPass {
    /** The number of rows that the micro-kernel computes at the same cost as one row. */
    private static final int MAX_TRANSPOSED_OUTPUTS = 6;

    /** The buffers that successive passes reuse. */
    static final class ReusableState {
        final Workspace workspace;
        final Radial radial;
        final PairwiseDistances distances;
        final PackedMatrix momenta;
        final PackedMatrix costates;
        final Buffer distanceBuffer;

        ReusableState(Workspace workspace, RadialKernel kernel, double tolerance) {
            this.workspace = workspace;
            radial = kernel.radial();
            distances = new PairwiseDistances(workspace, kernel, tolerance);
            momenta = new PackedMatrix(workspace);
            costates = new PackedMatrix(workspace);
            distanceBuffer = workspace.buffer();
        }
    }

    private final Workspace workspace;
    private final Loops loops;
    private final Radial radial;
    private final PairwiseDistances distances;
    private final PackedMatrix momenta;
    private final PackedMatrix costates;
    private final Tiling tiling;
    private final Matrix x;
    private final Matrix c;
    private final int outputCount;
    private final int cachedRowCount;
    private final Matrix cachedDistances;

    /** @param cachedRowCount the number of leading rows whose distances are cached for the adjoint */
    KernelSumPass(ReusableState state, Tiling tiling, Matrix x, Matrix c, int outputCount, int cachedRowCount) {
        workspace = state.workspace;
        loops = workspace.getLoops();
        radial = state.radial;
        distances = state.distances;
        momenta = state.momenta;
        costates = state.costates;
        this.tiling = tiling;
        this.x = x;
        this.c = c;
        this.outputCount = outputCount;
        this.cachedRowCount = cachedRowCount;
        cachedDistances =
                state.distanceBuffer.asMatrix(cachedRowCount * tiling.getControlBlockCount(), tiling.tileWidth());
    }

    Matrix getPoints() {
        return x;
    }

    Matrix getControls() {
        return c;
    }

    boolean isSymmetric() {
        return tiling.symmetricRowCount() > 0;
    }

    void forward(Matrix a, Matrix v) {
        boolean parallel = workspace.validateOperands("x, c, a and v", x, c, a, v);
        momenta.resize(tiling, outputCount);
        distances.setControls(c, tiling, parallel, (from, to) -> momenta.fillRows(a, from, to));
        PartialSums mirroredSums = new PartialSums(workspace, 0, tiling, tiling::getMirroredEnd, outputCount, false);
        workspace.runPartitions(tiling.getPartitionCount(), parallel, (partition, threadIndex) -> {
            Matrix partialSum = mirroredSums.resetPartition(partition);
            tiling.forEachRowBlock(partition, block -> {
                if (outputCount <= MAX_TRANSPOSED_OUTPUTS && !block.symmetric() && !isCached(block)) {
                    forwardTransposed(block, workspace.getScratch(threadIndex), v);
                } else {
                    forward(block, workspace.getScratch(threadIndex), v, partialSum);
                }
            });
        });
        if (isSymmetric()) {
            tiling.forEachControlBlock(
                    workspace,
                    parallel,
                    (from, to, scratch) -> loops.copy(mirroredSums.reduceRange(from, to, scratch), v.rows(from, to)));
        }
    }

    private void forward(RowBlock block, ScratchBuffers scratch, Matrix v, Matrix partialSum) {
        Matrix rows = distances.packRows(x, block, scratch.points());
        Matrix sums = block.symmetric()
                ? partialSum.rows(block.from(), block.to())
                : scratch.vectors().asMatrix(block.getRowCount(), outputCount);
        Matrix tiles = scratch.values().asMatrix(block.getRowCount(), tiling.tileWidth());
        for (int from = 0, to; from < block.controlEnd(); from = to) {
            to = Math.min(from + tiling.tileWidth(), block.controlEnd());
            Matrix values = tiles.asTile(block.getRowCount(), to - from);
            Matrix squaredDistances = isCached(block) ? getCachedTile(block, from, to) : values;
            distances.computeSquaredDistances(rows, from, squaredDistances);
            loops.applyRadialProfile(radial, squaredDistances, values, null, scratch.scratchRow());
            workspace.multiply(values, momenta.getRows(from, to), sums, from > 0);
            int mirroredCount = block.countMirrored(from, to);
            if (mirroredCount > 0) {
                Matrix blockMomenta = momenta.getRows(block.from(), block.to());
                workspace.multiply(
                        values.columns(0, mirroredCount).transpose(),
                        blockMomenta,
                        partialSum.rows(from, from + mirroredCount),
                        true);
            }
        }
        if (!block.symmetric()) {
            loops.copy(sums, v.rows(block.from(), block.to()));
        }
    }

    /** With few outputs, K a would leave lanes unused. Transposed tiles fill the lanes with rows instead. */
    private void forwardTransposed(RowBlock block, ScratchBuffers scratch, Matrix v) {
        Matrix columns = distances.packColumns(distances.packRows(x, block, scratch.points()), scratch.sums());
        Matrix sums = scratch.vectors().asMatrix(outputCount, block.getRowCount());
        Matrix tiles = scratch.values().asMatrix(tiling.tileWidth(), block.getRowCount());
        for (int from = 0, to; from < block.controlEnd(); from = to) {
            to = Math.min(from + tiling.tileWidth(), block.controlEnd());
            Matrix values = tiles.asTile(to - from, block.getRowCount());
            distances.computeSquaredDistances(distances.getPackedControls(from, to), columns, values);
            loops.applyRadialProfile(radial, values, values, null, scratch.scratchRow());
            workspace.multiply(momenta.getRows(from, to).transpose(), values, sums, from > 0);
        }
        loops.copy(sums.transpose(), v.rows(block.from(), block.to()));
    }

    void adjoint(Matrix p, Matrix dx, Matrix dc, Matrix da) {
        p.requireShape("p", x.rows(), outputCount);
        dx.requireShape("dx", x.rows(), x.columns());
        dc.requireShape("dc", c.rows(), c.columns());
        da.requireShape("da", c.rows(), outputCount);
        boolean parallel = workspace.validateOperands("p, dx, dc and da", x, p, dx, dc, da);
        if (isSymmetric()) {
            costates.resize(tiling, outputCount);
        }
        tiling.forEachControlBlock(workspace, parallel, (from, to, _) -> {
            momenta.fillColumns(from, to);
            if (isSymmetric()) {
                costates.fillRows(p, from, to);
                costates.fillColumns(from, to);
            }
        });
        PartialSums controlSums = new PartialSums(
                workspace,
                0,
                tiling,
                tiling::getControlEnd,
                c.columns() + 1,
                !isSymmetric() && distances.usesExpansion());
        PartialSums momentumSums =
                new PartialSums(workspace, 1, tiling, tiling::getControlEnd, outputCount, !isSymmetric());
        workspace.runPartitions(tiling.getPartitionCount(), parallel, (partition, threadIndex) -> {
            PartialGradients partialGradients =
                    new PartialGradients(controlSums.resetPartition(partition), momentumSums.resetPartition(partition));
            tiling.forEachRowBlock(
                    partition, block -> adjoint(block, workspace.getScratch(threadIndex), p, dx, partialGradients));
        });
        tiling.forEachControlBlock(workspace, parallel, (from, to, scratch) -> {
            Matrix sums = controlSums.reduceRange(from, to, scratch);
            loops.copy(distances.convertSumsToGradient(distances.getPackedControls(from, to), sums), dc.rows(from, to));
            loops.copy(momentumSums.reduceRange(from, to, scratch), da.rows(from, to));
        });
    }

    /** Computes {@code dx} only, without a forward pass. */
    void computeInputGradient(Matrix a, Matrix p, Matrix dx) {
        dx.requireShape("dx", x.rows(), x.columns());
        boolean parallel = workspace.validateOperands("x, c, a, p and dx", x, c, a, p, dx);
        momenta.resize(tiling, outputCount);
        distances.setControls(c, tiling, parallel, (from, to) -> {
            momenta.fillRows(a, from, to);
            momenta.fillColumns(from, to);
        });
        workspace.runPartitions(
                tiling.getPartitionCount(),
                parallel,
                (partition, threadIndex) -> tiling.forEachRowBlock(
                        partition, block -> adjoint(block, workspace.getScratch(threadIndex), p, dx, null)));
    }

    /** One partition's partial sums for the gradients with respect to the controls and the momenta. */
    private record PartialGradients(Matrix dc, Matrix da) {}

    private void adjoint(
            RowBlock block, ScratchBuffers scratch, Matrix p, Matrix dx, @Nullable PartialGradients partialGradients) {
        Matrix rows = distances.packRows(x, block, scratch.points());
        Matrix outputGradient = scratch.vectors().asMatrix(block.getRowCount(), outputCount);
        loops.copy(p.rows(block.from(), block.to()), outputGradient);
        Matrix sums = scratch.sums().asMatrix(block.getRowCount(), x.columns() + 1);
        sums.clear();
        Matrix valueTiles = scratch.values().asMatrix(block.getRowCount(), tiling.tileWidth());
        Matrix factorTiles = scratch.factors().asMatrix(block.getRowCount(), tiling.tileWidth());
        for (int from = 0, to; from < block.controlEnd(); from = to) {
            to = Math.min(from + tiling.tileWidth(), block.controlEnd());
            int mirroredCount = block.countMirrored(from, to);
            Matrix values = valueTiles.asTile(block.getRowCount(), to - from),
                    factors = factorTiles.asTile(block.getRowCount(), to - from);
            workspace.multiply(outputGradient, momenta.getColumns(from, to), factors, false);
            if (mirroredCount > 0) {
                Matrix blockMomenta = momenta.getRows(block.from(), block.to());
                workspace.multiply(
                        blockMomenta,
                        costates.getColumns(from, from + mirroredCount),
                        factors.truncateColumns(mirroredCount),
                        true);
            }
            if (!isCached(block)) {
                distances.computeSquaredDistances(rows, from, values);
            }
            loops.applyRadialProfile(
                    radial,
                    isCached(block) ? getCachedTile(block, from, to) : values,
                    values,
                    factors,
                    scratch.scratchRow());
            if (partialGradients == null) {
                distances.accumulateGradient(rows, from, factors, sums, scratch.discarded());
                continue;
            }
            workspace.multiply(values.transpose(), outputGradient, partialGradients.da.rows(from, to), true);
            if (mirroredCount > 0) {
                Matrix blockGradient = partialGradients.da.rows(block.from(), block.to());
                workspace.multiply(
                        values.columns(0, mirroredCount),
                        costates.getRows(from, from + mirroredCount),
                        blockGradient,
                        true);
            }
            distances.accumulateGradient(rows, from, factors, sums, partialGradients.dc.rows(from, to));
        }
        if (partialGradients != null && block.symmetric()) {
            Matrix blockGradient = partialGradients.dc.rows(block.from(), block.to());
            loops.combineLinearly(1, blockGradient, 1, sums, blockGradient);
        } else {
            loops.copy(distances.convertSumsToGradient(rows, sums), dx.rows(block.from(), block.to()));
        }
    }

    private boolean isCached(RowBlock block) {
        return block.to() <= cachedRowCount;
    }

    private Matrix getCachedTile(RowBlock block, int from, int to) {
        int firstRow = block.from() * tiling.getControlBlockCount() + from / tiling.tileWidth() * block.getRowCount();
        return cachedDistances.rows(firstRow, firstRow + block.getRowCount()).asTile(block.getRowCount(), to - from);
    }
}
