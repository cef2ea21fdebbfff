package org.diffeo4j.internal.gp;

import java.util.Arrays;
import java.util.function.ToDoubleBiFunction;
import org.diffeo4j.blas.NotPositiveDefiniteException;
import org.diffeo4j.blas.Triangles;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * Builds and factorizes the lower triangle of K(x, x) one column panel at a time, so that a sum or product of kernels
 * needs no second full-size matrix.
 */
public final class KernelMatrixBuilder {
    /** A pivot below this fraction of its diagonal element is dominated by rounding error. */
    private static final double MIN_RELATIVE_PIVOT = 1e-14;

    /** The first non-zero jitter, as a fraction of the mean of the diagonal. */
    private static final double INITIAL_RELATIVE_JITTER = 1e-10;

    private static final double MAX_RELATIVE_JITTER = 1e-3;

    private final ScratchAllocator scratch;
    private final DenseAlgebra dense;
    private final Triangles triangles;

    public KernelMatrixBuilder(Workspace workspace) {
        scratch = new ScratchAllocator(workspace);
        dense = new DenseAlgebra(workspace);
        triangles = new Triangles(workspace);
    }

    /** Returns K(x, x) for each row x. */
    public static double[] computeDiagonal(KernelExpression kernel, Matrix x) {
        ToDoubleBiFunction<double[], double[]> pairFunction = kernel.createPairFunction(x.columns());
        return Arrays.stream(x.toRows())
                .mapToDouble(row -> pairFunction.applyAsDouble(row, row))
                .toArray();
    }

    public void fillLowerTriangle(KernelExpression kernel, Matrix x, Matrix lower) {
        int order = x.rows(), panelWidth = selectPanelWidth(order);
        for (int from = 0, to; from < order; from = to) {
            to = Math.min(order, from + panelWidth);
            Matrix panel = kernel.computeBlock(scratch.reset(), x.rows(from, order), x.rows(from, to));
            dense.copy(panel, lower.rows(from, order).columns(from, to));
        }
    }

    /** Sets {@code lower} to the Cholesky factor of K(x, x) + diag(noise), and returns the jitter that was added. */
    public double factorizeWithJitter(KernelExpression kernel, Matrix x, double[] noise, Matrix lower) {
        return factorizeWithJitter(() -> fillLowerTriangle(kernel, x, lower), noise, lower);
    }

    /**
     * Factorizes the matrix that {@code matrixFiller} writes to {@code lower}, plus diag(noise). Returns the jitter.
     */
    public double factorizeWithJitter(Runnable matrixFiller, double[] noise, Matrix lower) {
        double[] diagonal = new double[noise.length];
        for (double relativeJitter = 0;
                relativeJitter <= MAX_RELATIVE_JITTER;
                relativeJitter = Math.max(INITIAL_RELATIVE_JITTER, 10 * relativeJitter)) {
            matrixFiller.run();
            Arrays.setAll(diagonal, i -> lower.get(i, i));
            double jitter = relativeJitter
                    * (Arrays.stream(diagonal).average().orElse(0) + Double.MIN_NORMAL / INITIAL_RELATIVE_JITTER);
            for (int i = 0; i < diagonal.length; i++) {
                lower.set(i, i, diagonal[i] + (noise[i] + jitter));
            }
            if (tryCholesky(lower, diagonal)) {
                return jitter;
            }
        }
        throw new IndefiniteKernelException();
    }

    /**
     * Returns the gradient of Σ g ∘ K(x, x) with respect to the logarithm of each parameter. If {@code dx} is not null,
     * it receives the gradient with respect to the points. Only the lower triangle of the symmetric {@code g} is read.
     */
    public double[] adjoint(KernelExpression kernel, Matrix x, Matrix g, @Nullable Matrix dx) {
        int order = x.rows(), panelWidth = selectPanelWidth(order);
        double[] gradient = new double[kernel.getParameters().size()];
        if (dx != null) {
            dense.clear(dx);
        }
        for (int from = 0, to; from < order; from = to) {
            to = Math.min(order, from + panelWidth);
            Matrix panel = scratch.reset(dx != null).allocateMatrix(order - from, to - from);
            dense.copy(g.rows(from, order).columns(from, to), panel);
            // Each off-diagonal element occurs twice by symmetry, so halve the diagonal and double the results.
            for (int i = 0; i < panel.columns(); i++) {
                panel.set(i, i, panel.get(i, i) / 2);
                PackedCholeskyFactor.clearRowAfterColumn(panel, i, i);
            }
            KernelExpression.Gradients gradients =
                    kernel.adjoint(scratch, x.rows(from, order), x.rows(from, to), panel);
            Arrays.setAll(gradient, k -> gradient[k] + 2 * gradients.parameters()[k]);
            if (dx != null) {
                dense.add(2, gradients.dx(), dx.rows(from, order));
                dense.add(2, gradients.dc(), dx.rows(from, to));
            }
        }
        return gradient;
    }

    public void copyLowerToUpper(Matrix lower) {
        int order = lower.rows(), blockSize = 32;
        for (int from = 0, to; from < order; from = to) {
            to = Math.min(order, from + blockSize);
            dense.copy(
                    lower.rows(from, to).columns(0, from).transpose(),
                    lower.rows(0, from).columns(from, to));
            for (int i = from; i < to; i++) {
                for (int j = from; j < i; j++) {
                    lower.set(j, i, lower.get(i, j));
                }
            }
        }
    }

    private boolean tryCholesky(Matrix lower, double[] diagonal) {
        try {
            triangles.factorizeCholesky(lower);
        } catch (NotPositiveDefiniteException exception) {
            return false;
        }
        for (int i = 0; i < diagonal.length; i++) {
            if (lower.get(i, i) * lower.get(i, i) < MIN_RELATIVE_PIVOT * diagonal[i]) {
                return false;
            }
        }
        return true;
    }

    private static int selectPanelWidth(int order) {
        return order <= 600 ? 96 : 192;
    }
}
