package org.diffeo4j.internal.gp.expression;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Gram;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;

/**
 * Allocates temporary matrices for kernel expressions from reusable buffers, since a workspace never frees memory
 * before it is closed.
 */
public final class ScratchAllocator {
    final Workspace workspace;
    final DenseAlgebra dense;
    final Gram gram;
    private final List<Buffer> buffers = new ArrayList<>();
    private int usedBufferCount;
    private boolean pointGradientsRequired;

    public ScratchAllocator(Workspace workspace) {
        this.workspace = workspace;
        dense = new DenseAlgebra(workspace);
        gram = new Gram(workspace, RadialKernel.of(Radial.GAUSSIAN, 1));
    }

    /** Releases all allocated matrices for reuse, and returns this allocator. */
    public ScratchAllocator reset() {
        return reset(false);
    }

    /** Like {@link #reset()}, and sets whether adjoints must compute gradients with respect to the points. */
    public ScratchAllocator reset(boolean withPointGradients) {
        usedBufferCount = 0;
        pointGradientsRequired = withPointGradients;
        return this;
    }

    public boolean requiresPointGradients() {
        return pointGradientsRequired;
    }

    /** Returns an uninitialized matrix. */
    public Matrix allocateMatrix(int rowCount, int columnCount) {
        if (usedBufferCount == buffers.size()) {
            buffers.add(workspace.buffer());
        }
        return buffers.get(usedBufferCount++).asMatrix(rowCount, columnCount);
    }

    public Matrix allocateLike(Matrix template) {
        return allocateMatrix(template.rows(), template.columns());
    }

    public Matrix createRowVector(double[] values) {
        return allocateMatrix(1, values.length).setAll(values);
    }

    /** Copies the given rows of {@code source}, which may belong to any workspace. */
    public Matrix gatherRows(Matrix source, int[] rowIndices) {
        Matrix copy = allocateMatrix(rowIndices.length, source.columns());
        dense.gatherRows(source, rowIndices, copy);
        return copy;
    }

    /** Returns the sum of each column. */
    public double[] computeColumnSums(Matrix matrix) {
        Matrix sums = allocateMatrix(1, matrix.columns());
        dense.sumRows(matrix, sums);
        return sums.toArray();
    }

    /** Returns the column sums of a ∘ b, overwriting {@code a}. */
    public double[] computeColumnDotProducts(Matrix a, Matrix b) {
        return computeColumnSums(dense.multiplyElementwise(a, b, a));
    }

    Matrix computeProduct(Matrix a, Matrix b) {
        Matrix product = allocateMatrix(a.rows(), b.columns());
        dense.multiply(a, b, product);
        return product;
    }

    Matrix allocateZerosLike(Matrix template) {
        Matrix zeros = allocateLike(template);
        dense.clear(zeros);
        return zeros;
    }

    Matrix scaleInPlace(double factor, Matrix matrix) {
        dense.combineLinearly(factor, matrix, 0, matrix, matrix);
        return matrix;
    }

    /** Returns the gradients of a sum of two kernels, accumulated in the matrices of {@code left}. */
    KernelExpression.Gradients mergeGradients(KernelExpression.Gradients left, KernelExpression.Gradients right) {
        dense.add(1, right.dx(), left.dx());
        dense.add(1, right.dc(), left.dc());
        return new KernelExpression.Gradients(
                left.dx(), left.dc(), concatArrays(left.parameters(), right.parameters()));
    }

    static double[] concatArrays(double[] first, double[] second) {
        double[] result = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, result, first.length, second.length);
        return result;
    }
}
