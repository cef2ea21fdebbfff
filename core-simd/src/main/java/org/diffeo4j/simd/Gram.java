package org.diffeo4j.simd;

import org.diffeo4j.simd.Tiling.RowBlock;
import org.diffeo4j.simd.Workspace.ScratchBuffers;

/**
 * Computes blocks K(x, c) of a kernel's Gram matrix, and their gradients. The points x are N x d and the controls c are
 * n x d, with n and d at least 1. The rules for arguments and the exceptions are those of {@link KernelSum}.
 */
public final class Gram {
    private final Workspace workspace;
    private final Loops loops;
    private final PairwiseDistances distances;
    private RadialKernel kernel;

    /** Creates an instance that uses the workspace's memory and threads, and {@link KernelSum#defaultTolerance}. */
    public Gram(Workspace workspace, RadialKernel kernel) {
        this.workspace = workspace;
        this.kernel = kernel;
        loops = workspace.getLoops();
        distances = new PairwiseDistances(workspace, kernel, KernelSum.defaultTolerance(workspace.precision()));
    }

    /**
     * Replaces the kernel and returns this object. Unlike creating a new instance, this reuses the allocated memory.
     */
    public Gram use(RadialKernel newKernel) {
        kernel = newKernel;
        distances.setKernel(newKernel);
        return this;
    }

    /**
     * Sets element (i, j) of the N x n matrix {@code k} to the kernel value of row i of {@code x} and row j of
     * {@code c}.
     *
     * @throws NonFiniteException if {@code x} or {@code c} contains NaN or infinity
     */
    public void fill(Matrix x, Matrix c, Matrix k) {
        fill(x, c, k, false);
    }

    /**
     * Sets both triangles of the N x N matrix {@code k} to K(x, x), computing each pair once.
     *
     * @throws NonFiniteException if {@code x} contains NaN or infinity
     */
    public void fill(Matrix x, Matrix k) {
        fill(x, x, k, true);
    }

    /**
     * Computes the gradients of Σ g ∘ K(x, c), where ∘ is the elementwise product.
     *
     * @param g the N x n weights
     * @param dx receives the gradient with respect to {@code x}; N x d
     * @param dc receives the gradient with respect to {@code c}; n x d
     * @return the gradient with respect to each of the kernel's scales
     * @throws NonFiniteException if {@code x} or {@code c} contains NaN or infinity
     */
    public double[] adjoint(Matrix x, Matrix c, Matrix g, Matrix dx, Matrix dc) {
        dx.requireShape("dx", x.rows(), c.columns());
        dc.requireShape("dc", c.rows(), c.columns());
        boolean parallel = workspace.validateOperands("x, c, g, dx and dc", x, c, g, dx, dc);
        Tiling tiling = prepareTiling(x, c, g, false, parallel);
        PartialSums controlSums = new PartialSums(
                workspace, 0, tiling, tiling::getControlEnd, c.columns() + 1, distances.usesExpansion());
        workspace.runPartitions(tiling.getPartitionCount(), parallel, (partition, threadIndex) -> {
            Matrix partialSum = controlSums.resetPartition(partition);
            tiling.forEachRowBlock(
                    partition,
                    block -> adjoint(
                            block, tiling.tileWidth(), workspace.getScratch(threadIndex), x, g, dx, partialSum));
        });
        tiling.forEachControlBlock(workspace, parallel, (from, to, scratch) -> {
            Matrix sums = controlSums.reduceRange(from, to, scratch);
            loops.copy(distances.convertSumsToGradient(distances.getPackedControls(from, to), sums), dc.rows(from, to));
        });
        double[] scaleGradient = new double[kernel.scales().length];
        distances.addScaleGradient(x, dx, scaleGradient);
        distances.addScaleGradient(c, dc, scaleGradient);
        return scaleGradient;
    }

    private void fill(Matrix x, Matrix c, Matrix k, boolean symmetric) {
        boolean parallel = workspace.validateOperands("x, c and k", x, c, k);
        Tiling tiling = prepareTiling(x, c, k, symmetric, parallel);
        workspace.runPartitions(
                tiling.getPartitionCount(),
                parallel,
                (partition, threadIndex) -> tiling.forEachRowBlock(
                        partition, block -> fill(block, tiling.tileWidth(), workspace.getScratch(threadIndex), x, k)));
    }

    private void fill(RowBlock block, int tileWidth, ScratchBuffers scratch, Matrix x, Matrix k) {
        Matrix rows = distances.packRows(x, block, scratch.points());
        Matrix tiles = scratch.values().asMatrix(block.getRowCount(), tileWidth);
        for (int from = 0, to; from < block.controlEnd(); from = to) {
            to = Math.min(from + tileWidth, block.controlEnd());
            Matrix values = tiles.asTile(block.getRowCount(), to - from);
            distances.computeSquaredDistances(rows, from, values);
            loops.applyRadialProfile(kernel.radial(), values, values, null, scratch.scratchRow());
            loops.copy(values, k.rows(block.from(), block.to()).columns(from, to));
            int mirroredCount = block.countMirrored(from, to);
            if (mirroredCount > 0) {
                Matrix upperBlock = k.rows(from, from + mirroredCount).columns(block.from(), block.to());
                loops.copy(values.columns(0, mirroredCount).transpose(), upperBlock);
            }
        }
    }

    private void adjoint(
            RowBlock block, int tileWidth, ScratchBuffers scratch, Matrix x, Matrix g, Matrix dx, Matrix dcPartialSum) {
        Matrix rows = distances.packRows(x, block, scratch.points());
        Matrix sums = scratch.sums().asMatrix(block.getRowCount(), x.columns() + 1);
        sums.clear();
        for (int from = 0, to; from < block.controlEnd(); from = to) {
            to = Math.min(from + tileWidth, block.controlEnd());
            Matrix values =
                    scratch.values().asMatrix(block.getRowCount(), tileWidth).asTile(block.getRowCount(), to - from);
            Matrix factors =
                    scratch.factors().asMatrix(block.getRowCount(), tileWidth).asTile(block.getRowCount(), to - from);
            loops.copy(g.rows(block.from(), block.to()).columns(from, to), factors);
            distances.computeSquaredDistances(rows, from, values);
            loops.applyRadialProfile(kernel.radial(), values, values, factors, scratch.scratchRow());
            distances.accumulateGradient(rows, from, factors, sums, dcPartialSum.rows(from, to));
        }
        loops.copy(distances.convertSumsToGradient(rows, sums), dx.rows(block.from(), block.to()));
    }

    private Tiling prepareTiling(Matrix x, Matrix c, Matrix gramBlock, boolean symmetric, boolean parallel) {
        if (c.rows() == 0 || c.columns() == 0) {
            throw new IllegalArgumentException("c must have at least 1 row and 1 column, but was " + c);
        }
        x.requireShape("x", x.rows(), c.columns());
        gramBlock.requireShape("the Gram block", x.rows(), c.rows());
        Tiling tiling = Tiling.of(workspace, x.rows(), c.rows(), symmetric, c.columns());
        distances.setControls(c, tiling, parallel, (_, _) -> {});
        return tiling;
    }
}
