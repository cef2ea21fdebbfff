package org.diffeo4j.simd;

import org.diffeo4j.simd.Matrix.Storage;

/**
 * Dense linear algebra on the matrices of a workspace, parallelized on its threads.
 *
 * <p>A result must be a whole workspace matrix or a row range of one. Only the factors of a product and the source and
 * target of a copy may be transposed views. Methods throw {@link IllegalArgumentException} if an argument breaks these
 * rules, has the wrong shape or does not belong to the workspace, and {@link IllegalStateException} if the workspace is
 * closed. Elements are not checked for NaN or infinity.
 */
public final class DenseAlgebra {
    /** The approximate cost of moving one element through the cache, in multiply-adds of a matrix product. */
    private static final int ELEMENT_COST = 6;

    private final Workspace workspace;
    private final Loops loops;
    private final Buffer transposeBuffer;
    private final Matrix unitMatrix;

    public DenseAlgebra(Workspace workspace) {
        this.workspace = workspace;
        loops = workspace.getLoops();
        transposeBuffer = workspace.buffer();
        unitMatrix = workspace.matrix(1, 1).setAll(new double[] {1});
    }

    /**
     * Sets the m x n matrix {@code c} to {@code a b}, where {@code a} is m x k, {@code b} is k x n and k is at least 1.
     */
    public void multiply(Matrix a, Matrix b, Matrix c) {
        multiply(a, b, c, false);
    }

    /** Sets {@code c} to {@code a b}, or adds {@code a b} to it if {@code accumulate}. It must not overlap a factor. */
    public void multiply(Matrix a, Matrix b, Matrix c, boolean accumulate) {
        requireWorkspaceMatrix(a);
        requireWorkspaceMatrix(b);
        b.requireShape("the right factor", a.columns(), b.columns());
        requireResult(c, a.rows(), b.columns());
        requireInnerDimension(a);
        Matrix right = b.isTransposed() ? copy(b, transposeBuffer.asMatrix(b.rows(), b.columns())) : b;
        workspace.forRows(
                c.rows(),
                (a.columns() + (long) ELEMENT_COST) * c.columns(),
                // The external multiplier repacks the right factor for each row range.
                workspace.usesExternalMultiplier(Math.min(a.columns(), c.columns())) ? 256 : 1,
                (from, to) -> workspace.multiply(a.rows(from, to), right, c.rows(from, to), accumulate));
    }

    /** Sets {@code out} to {@code x weights}, adds the single row {@code bias} to each row, and returns {@code out}. */
    public Matrix applyAffine(Matrix x, Matrix weights, Matrix bias, Matrix out) {
        requireWorkspaceMatrix(x);
        requireInnerDimension(x);
        requireResult(out, x.rows(), weights.columns());
        requireOperand(weights, x.columns(), out.columns());
        requireOperand(bias, 1, out.columns());
        workspace.forRows(out.rows(), (x.columns() + (long) ELEMENT_COST) * out.columns(), (from, to) -> {
            loops.copy(bias.broadcastRow(to - from), out.rows(from, to));
            workspace.multiply(x.rows(from, to), weights, out.rows(from, to), true);
        });
        return out;
    }

    /** Sets the single-row matrix {@code sum} to the sum of the rows of {@code matrix}, or to 0 if it has none. */
    public void sumRows(Matrix matrix, Matrix sum) {
        requireOperand(matrix, matrix.rows(), sum.columns());
        requireResult(sum, 1, sum.columns());
        clear(sum);
        if (matrix.rows() > 0) {
            loops.multiply(unitMatrix.broadcastRow(matrix.rows()).transpose(), matrix, sum, true);
        }
    }

    /** Copies the elements and returns {@code target}. Either matrix may be caller-allocated. */
    public Matrix copy(Matrix source, Matrix target) {
        target.requireShape("target", source.rows(), source.columns());
        boolean parallel = workspace.validateOperands("source and target", source, target);
        workspace.forRows(
                target.rows(),
                parallel ? estimateRowCost(target) : 0,
                (from, to) -> loops.copy(source.rows(from, to), target.rows(from, to)));
        return target;
    }

    /**
     * Sets row i of {@code target} to row {@code rowIndices[i]} of {@code source}, which may be caller-allocated.
     *
     * @throws IndexOutOfBoundsException if an index is not a row of {@code source}
     */
    public void gatherRows(Matrix source, int[] rowIndices, Matrix target) {
        boolean parallel = workspace.validateOperands("source and target", source, target);
        requireResult(target, rowIndices.length, source.columns());
        // Each row is a cache miss.
        workspace.forRows(rowIndices.length, parallel ? 1000 + estimateRowCost(target) : 0, (from, to) -> {
            for (int i = from; i < to; i++) {
                loops.copy(source.rows(rowIndices[i], rowIndices[i] + 1), target.rows(i, i + 1));
            }
        });
    }

    /** Sets {@code out}, which may be {@code a} or {@code b}, to {@code alpha a + beta b}. */
    public void combineLinearly(double alpha, Matrix a, double beta, Matrix b, Matrix out) {
        requireResult(out, a.rows(), a.columns());
        requireOperand(a, out);
        requireOperand(b, out);
        workspace.forRows(
                out.rows(),
                estimateRowCost(out),
                (from, to) ->
                        loops.combineLinearly(alpha, a.rows(from, to), beta, b.rows(from, to), out.rows(from, to)));
    }

    /**
     * Sets {@code out}, which may be {@code a}, to the elementwise product of {@code a} and {@code b}, and returns it.
     * A single-row {@code b} is broadcast to every row.
     */
    public Matrix multiplyElementwise(Matrix a, Matrix b, Matrix out) {
        requireResult(out, a.rows(), a.columns());
        requireOperand(a, out);
        requireOperand(b, b.rows() == 1 ? 1 : a.rows(), a.columns());
        Matrix factors = b.rows() == 1 ? b.broadcastRow(a.rows()) : b;
        workspace.forRows(
                out.rows(),
                estimateRowCost(out),
                (from, to) -> loops.multiplyElementwise(a.rows(from, to), factors.rows(from, to), out.rows(from, to)));
        return out;
    }

    /**
     * Applies the activation, or its derivative if {@code derivative}, to each element of {@code x}.
     *
     * @return {@code out}, which holds the results and may be {@code x}
     */
    public Matrix applyActivation(Activation activation, boolean derivative, Matrix x, Matrix out) {
        requireResult(out, x.rows(), x.columns());
        requireOperand(x, out);
        workspace.forRows(
                out.rows(),
                estimateRowCost(out),
                (from, to) -> loops.applyActivation(activation, derivative, x.rows(from, to), out.rows(from, to)));
        return out;
    }

    /** Adds the single-row matrix {@code row} to every row of {@code matrix}, and returns {@code matrix}. */
    public Matrix addToEachRow(Matrix matrix, Matrix row) {
        requireOperand(row, 1, matrix.columns());
        add(1, row.broadcastRow(matrix.rows()), matrix);
        return matrix;
    }

    /** Adds {@code factor} times {@code term} to {@code sum}. */
    public void add(double factor, Matrix term, Matrix sum) {
        combineLinearly(1, sum, factor, term, sum);
    }

    /** Sets every element to 0. */
    public void clear(Matrix matrix) {
        requireResult(matrix, matrix.rows(), matrix.columns());
        workspace.requireOpen();
        matrix.clear();
    }

    /** Returns the sum of the elementwise products, accumulated in float64 in a fixed order. */
    public double computeDotProduct(Matrix a, Matrix b) {
        requireOperand(a, b);
        requireOperand(b, a);
        double[] rowSums = new double[a.rows()];
        workspace.forRows(a.rows(), 8 * estimateRowCost(a), (from, to) -> {
            double[] left = a.rows(from, to).toArray(), right = b.rows(from, to).toArray();
            for (int i = from, index = 0; i < to; i++) {
                double sum = 0;
                for (int end = index + a.columns(); index < end; index++) {
                    sum += left[index] * right[index];
                }
                rowSums[i] = sum;
            }
        });
        double sum = 0;
        for (double rowSum : rowSums) {
            sum += rowSum;
        }
        return sum;
    }

    /**
     * Applies a piecewise linear function to each column: out = x + Σ weight (|x - knot| - |knot|).
     *
     * @param knots one row for each term of the sum, and one column for each column of {@code x}
     * @param weights the coefficient of each knot, in the shape of {@code knots}
     * @return {@code out}
     */
    public Matrix applyPiecewiseLinear(Matrix x, Matrix knots, Matrix weights, Matrix out) {
        requireResult(out, x.rows(), x.columns());
        requireOperand(x, out);
        requireOperand(knots, knots.rows(), x.columns());
        requireOperand(weights, knots);
        workspace.forRows(
                out.rows(),
                knots.rows() * estimateRowCost(out) / 2,
                (from, to) -> loops.applyPiecewiseLinear(x.rows(from, to), knots, weights, out.rows(from, to)));
        return out;
    }

    /**
     * Sets {@code out} to the gradient with respect to the weights of {@link #applyPiecewiseLinear}, given the {@code gradient} with
     * respect to its result.
     */
    public void computePiecewiseLinearGradient(Matrix x, Matrix knots, Matrix gradient, Matrix out) {
        requireResult(out, knots.rows(), x.columns());
        requireOperand(knots, out);
        requireOperand(x, gradient);
        requireOperand(gradient, x);
        workspace.forRows(
                out.rows(),
                x.rows() * estimateRowCost(out) / 2,
                (from, to) ->
                        loops.computePiecewiseLinearGradient(x, knots.rows(from, to), gradient, out.rows(from, to)));
    }

    /** Updates {@code parameters} and the two moment estimates in place, as {@link AdamStep} defines. */
    public void applyAdamStep(
            AdamStep step, Matrix gradient, Matrix firstMoment, Matrix secondMoment, Matrix parameters) {
        requireOperand(gradient, parameters);
        for (Matrix updated : new Matrix[] {firstMoment, secondMoment, parameters}) {
            requireResult(updated, gradient.rows(), gradient.columns());
        }
        workspace.forRows(
                parameters.rows(),
                4 * estimateRowCost(parameters),
                (from, to) -> loops.applyAdamStep(
                        step,
                        gradient.rows(from, to),
                        firstMoment.rows(from, to),
                        secondMoment.rows(from, to),
                        parameters.rows(from, to)));
    }

    private static long estimateRowCost(Matrix matrix) {
        return (long) ELEMENT_COST * matrix.columns();
    }

    private static void requireInnerDimension(Matrix left) {
        if (left.columns() == 0) {
            throw new IllegalArgumentException("the left factor must have at least 1 column, but was " + left);
        }
    }

    private void requireWorkspaceMatrix(Matrix matrix) {
        if (!workspace.isOwnerOf(matrix)) {
            throw new IllegalArgumentException(
                    "the " + matrix + " matrix does not belong to this workspace; copy it into a workspace matrix");
        }
    }

    private void requireOperand(Matrix operand, Matrix shapeSource) {
        requireOperand(operand, shapeSource.rows(), shapeSource.columns());
    }

    private void requireOperand(Matrix operand, int rowCount, int columnCount) {
        requireWorkspaceMatrix(operand);
        operand.requireShape("an operand", rowCount, columnCount);
        if (operand.isTransposed()) {
            throw new IllegalArgumentException(
                    "the " + operand + " operand must not be a transposed view; copy it first");
        }
    }

    private void requireResult(Matrix result, int rowCount, int columnCount) {
        requireWorkspaceMatrix(result);
        result.requireShape("the result", rowCount, columnCount);
        if (result.getStorage() != Storage.PADDED) {
            throw new IllegalArgumentException(
                    "the " + result + " result must not be a transposed view or a range of columns");
        }
    }

    /**
     * The coefficients of one Adam update: m ← β₁ m + (1 - β₁) g; v ← β₂ v + (1 - β₂) g²; θ ← θ - learningRate m / (√v +
     * ε). They are not validated.
     *
     * @param learningRate the step size, including the bias correction
     * @param beta1 the decay rate of the first moment m, in [0, 1)
     * @param beta2 the decay rate of the second moment v, in [0, 1)
     * @param epsilon the positive term ε in the denominator, including the bias correction
     */
    public record AdamStep(double learningRate, double beta1, double beta2, double epsilon) {}
}
