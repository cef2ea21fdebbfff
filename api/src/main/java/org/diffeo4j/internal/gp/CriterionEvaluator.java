package org.diffeo4j.internal.gp;

import java.util.Arrays;
import org.diffeo4j.blas.Triangles;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates the kernel selection criteria and their gradients.
 *
 * <p>Each criterion computes G, its gradient with respect to the elements of K. One adjoint pass of the kernel converts
 * G to gradients for all parameters and points, so no derivative of K is formed and the cost is independent of the
 * parameter count.
 */
public final class CriterionEvaluator {
    /**
     * The value and gradients of a criterion.
     *
     * @param parameterGradient the gradient with respect to the logarithm of each kernel parameter
     * @param nuggetGradient the gradient with respect to the logarithm of the nugget
     * @param quadraticForm yᵀK⁻¹y, summed over the targets
     */
    public record CriterionResult(
            double value, double[] parameterGradient, double nuggetGradient, double quadraticForm, double jitter) {}

    private final KernelMatrixBuilder matrixBuilder;
    private final Triangles triangles;
    private final DenseAlgebra dense;
    private final ScratchAllocator vectorScratch;
    private final Buffer factorBuffer;
    private final Buffer auxiliaryBuffer;

    public CriterionEvaluator(Workspace workspace) {
        matrixBuilder = new KernelMatrixBuilder(workspace);
        triangles = new Triangles(workspace);
        dense = new DenseAlgebra(workspace);
        vectorScratch = new ScratchAllocator(workspace);
        factorBuffer = workspace.buffer();
        auxiliaryBuffer = workspace.buffer();
    }

    /** Returns the approximate memory needed to evaluate a batch of {@code rowCount} rows. */
    public static double estimateBytes(int rowCount) {
        return 2.0 * Double.BYTES * rowCount * (rowCount + 800.0);
    }

    /**
     * Evaluates {@code criterion} on {@code batch}. If {@code dx} is not null, it receives the gradient for the points.
     */
    public CriterionResult evaluateCriterion(
            Criterion criterion, KernelExpression kernel, double nugget, LabeledBatch batch, @Nullable Matrix dx) {
        int rowCount = batch.getRowCount();
        double[] noise = batch.computeNoiseVariances(nugget);
        Matrix l = factorBuffer.asMatrix(rowCount, rowCount);
        double jitter = matrixBuilder.factorizeWithJitter(kernel, batch.x(), noise, l);
        Matrix z = copyMatrix(vectorScratch.reset(), batch.y());
        triangles.solveTriangular(l, z);
        double quadraticForm = dense.computeDotProduct(z, z);
        Matrix alpha = copyMatrix(vectorScratch, z);
        triangles.solveTriangular(l.transpose(), alpha);
        MatrixGradient g = switch (criterion) {
            case EMPIRICAL_BAYES -> evaluateEmpiricalBayes(l, alpha, quadraticForm);
            case KERNEL_FLOWS -> evaluateRho(l, alpha, quadraticForm, z.rows(0, batch.subsetSize()));
            case LEAVE_ONE_OUT -> evaluateLeaveOneOut(l, alpha, batch.weights());
        };
        double nuggetGradient = 0;
        for (int i = 0; i < rowCount; i++) {
            nuggetGradient += g.matrix.get(i, i) * noise[i];
        }
        return new CriterionResult(
                g.value, matrixBuilder.adjoint(kernel, batch.x(), g.matrix, dx), nuggetGradient, quadraticForm, jitter);
    }

    /**
     * Returns yᵀK⁻¹y, the minimum of the ridge regression objective divided by λ, and sets {@code dx} to its gradient
     * with respect to the points.
     */
    public double computeQuadraticForm(KernelExpression kernel, double nugget, LabeledBatch batch, Matrix dx) {
        Matrix l = factorBuffer.asMatrix(batch.getRowCount(), batch.getRowCount()),
                alpha = copyMatrix(vectorScratch.reset(), batch.y());
        matrixBuilder.factorizeWithJitter(kernel, batch.x(), batch.computeNoiseVariances(nugget), l);
        triangles.solveCholesky(l, alpha);
        triangles.addOuterProduct(-1, alpha, 0, l);
        matrixBuilder.adjoint(kernel, batch.x(), l, dx);
        return dense.computeDotProduct(alpha, batch.y());
    }

    /** Multiplies {@code dx} by {@code factor} in place. */
    public void scaleGradient(double factor, Matrix dx) {
        dense.combineLinearly(factor, dx, 0, dx, dx);
    }

    private record MatrixGradient(double value, Matrix matrix) {}

    /** With α = K⁻¹y and m targets, G = (m K⁻¹ - ααᵀ) / 2. */
    private MatrixGradient evaluateEmpiricalBayes(Matrix l, Matrix alpha, double quadraticForm) {
        int rowCount = l.rows(), targetCount = alpha.columns();
        double logDeterminant = 0;
        for (int i = 0; i < rowCount; i++) {
            logDeterminant += 2 * Math.log(l.get(i, i));
        }
        triangles.invertCholesky(l, auxiliaryBuffer.asMatrix(rowCount, rowCount));
        triangles.addOuterProduct(-0.5, alpha, 0.5 * targetCount, l);
        return new MatrixGradient(
                (quadraticForm + targetCount * (logDeterminant + rowCount * Math.log(2 * Math.PI))) / 2, l);
    }

    /**
     * The half-batch h consists of the leading rows, so its Cholesky factor is the leading block of the full factor and
     * no inverse is needed. With β = K_hh⁻¹y_h, G = (ββᵀ - (1 - ρ) ααᵀ) / yᵀK⁻¹y.
     */
    private MatrixGradient evaluateRho(Matrix l, Matrix alpha, double quadraticForm, Matrix beta) {
        double denominator = Math.max(quadraticForm, Double.MIN_NORMAL),
                subsetRatio = quadraticForm > 0 ? dense.computeDotProduct(beta, beta) / denominator : 1;
        Matrix leadingBlock = l.rows(0, beta.rows()).columns(0, beta.rows());
        triangles.solveTriangular(leadingBlock.transpose(), beta);
        triangles.addOuterProduct(-subsetRatio / denominator, alpha, 0, l);
        triangles.addOuterProduct(1 / denominator, beta, 1, leadingBlock);
        return new MatrixGradient(1 - subsetRatio, l);
    }

    /**
     * With P = K⁻¹, row i's error is e = α / P(i, i). For the loss Σ w e², u = w e / P(i, i) and D = diag(u e),
     * G = 2 P D P - Pu αᵀ - α (Pu)ᵀ.
     */
    private MatrixGradient evaluateLeaveOneOut(Matrix p, Matrix alpha, double[] weights) {
        int rowCount = p.rows(), targetCount = alpha.columns();
        Matrix g = auxiliaryBuffer.asMatrix(rowCount, rowCount);
        triangles.invertCholesky(p, g);
        matrixBuilder.copyLowerToUpper(p);
        double[] u = alpha.toArray(), columnScales = new double[rowCount];
        double loss = 0, totalWeight = Arrays.stream(weights).sum() * targetCount;
        for (int i = 0; i < rowCount; i++) {
            double pivot = p.get(i, i), normalizedWeight = weights[i] / totalWeight, rowLoss = 0;
            for (int index = i * targetCount; index < (i + 1) * targetCount; index++) {
                double error = u[index] / pivot;
                rowLoss += normalizedWeight * error * error;
                u[index] = normalizedWeight * error / pivot;
            }
            loss += rowLoss;
            columnScales[i] = Math.sqrt(rowLoss / pivot);
        }
        Matrix pu = vectorScratch.allocateLike(alpha), combination = vectorScratch.allocateLike(alpha);
        dense.multiply(p, vectorScratch.allocateLike(alpha).setAll(u), pu);
        triangles.addOuterProduct(
                2, dense.multiplyElementwise(p, vectorScratch.createRowVector(columnScales), p), 0, g);
        // abᵀ + baᵀ is a difference of two outer products, which avoids cancellation if a and b have equal norms.
        double normRatio = Math.sqrt((dense.computeDotProduct(pu, pu) + Double.MIN_NORMAL)
                / (dense.computeDotProduct(alpha, alpha) + Double.MIN_NORMAL));
        for (int sign = -1; sign <= 1; sign += 2) {
            dense.combineLinearly(1, pu, sign * normRatio, alpha, combination);
            triangles.addOuterProduct(-sign / (2 * normRatio), combination, 1, g);
        }
        return new MatrixGradient(loss, g);
    }

    private Matrix copyMatrix(ScratchAllocator scratch, Matrix matrix) {
        return dense.copy(matrix, scratch.allocateLike(matrix));
    }
}
