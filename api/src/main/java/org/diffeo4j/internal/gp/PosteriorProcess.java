package org.diffeo4j.internal.gp;

import java.util.Arrays;
import java.util.function.IntPredicate;
import org.diffeo4j.blas.Triangles;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;

/**
 * A Gaussian process conditioned on training rows, with mean {@code K(x, points) * weights}.
 *
 * @param jitter the value added to the nugget to make the kernel matrix factorizable
 * @param rowCount the number of rows that it is conditioned on
 */
public record PosteriorProcess(
        KernelExpression kernel,
        Tensor points,
        Tensor weights,
        PosteriorCovariance posteriorCovariance,
        double jitter,
        int rowCount) {
    private static final int CHUNK_ROWS = 1024;

    /** The noise variance at a control point, as a fraction of the prior variance. */
    private static final double RELATIVE_CONTROL_NOISE = 1e-10;

    public static double estimateExactBytes(int rowCount) {
        return Double.BYTES * (double) rowCount * (rowCount + 1000.0);
    }

    public static double estimateSparseBytes(int controlCount) {
        return Double.BYTES * (double) controlCount * (2.5 * controlCount + 5.0 * CHUNK_ROWS);
    }

    /** Returns f(x) = K(x, X) (K(X, X) + nugget)⁻¹ Y, at a cost of N³/3. */
    public static PosteriorProcess fitExact(
            Workspace workspace, KernelExpression kernel, double nugget, LabeledBatch batch) {
        double[] noise = batch.computeNoiseVariances(nugget);
        Matrix lower = workspace.matrix(batch.getRowCount(), batch.getRowCount());
        double jitter = new KernelMatrixBuilder(workspace).factorizeWithJitter(kernel, batch.x(), noise, lower);
        Matrix weights = new DenseAlgebra(workspace)
                .copy(batch.y(), workspace.matrix(batch.getRowCount(), batch.y().columns()));
        new Triangles(workspace).solveCholesky(lower, weights);
        Tensor points = Tensor.of(batch.x());
        PosteriorCovariance posteriorCovariance =
                new PosteriorCovariance(kernel, points, addJitter(noise, jitter), nugget, null);
        return new PosteriorProcess(
                kernel, points, Tensor.of(weights), posteriorCovariance, jitter, batch.getRowCount());
    }

    /**
     * Conditions through the n control points {@code c}, at a cost of 2Nn² and with memory independent of N. This is
     * the Nyström approximation with Snelson and Ghahramani's correction: the variance of a row that the control points
     * do not explain is added to its noise.
     *
     * @param rowIndices the indices of the rows to process, in order
     * @param shouldContinue called after each chunk with the number of rows processed; false stops the fit
     */
    public static PosteriorProcess fitSparse(
            Workspace workspace,
            KernelExpression kernel,
            double nugget,
            Matrix c,
            Dataset data,
            int[] rowIndices,
            IntPredicate shouldContinue) {
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Triangles triangles = new Triangles(workspace);
        KernelMatrixBuilder covariance = new KernelMatrixBuilder(workspace);
        ScratchAllocator scratch = new ScratchAllocator(workspace);
        int controlCount = c.rows();
        double[] controlNoise = Arrays.stream(KernelMatrixBuilder.computeDiagonal(kernel, c))
                .map(priorVariance -> RELATIVE_CONTROL_NOISE * priorVariance)
                .toArray();
        Matrix lower = workspace.matrix(controlCount, controlCount),
                precision = workspace.matrix(controlCount, controlCount);
        Matrix weights = workspace.matrix(controlCount, data.getTargetCount());
        double jitter = covariance.factorizeWithJitter(kernel, c, controlNoise, lower);
        int processedRowCount = 0;
        do {
            int end = processedRowCount + Math.min(CHUNK_ROWS, rowIndices.length - processedRowCount);
            LabeledBatch batch =
                    data.createBatch(scratch.reset(), Arrays.copyOfRange(rowIndices, processedRowCount, end));
            Matrix v = kernel.computeBlock(scratch, c, batch.x());
            triangles.solveTriangular(lower, v);
            double[] explainedVariances =
                    scratch.computeColumnSums(dense.multiplyElementwise(v, v, scratch.allocateLike(v)));
            double[] priorVariance = KernelMatrixBuilder.computeDiagonal(kernel, batch.x()),
                    noise = batch.computeNoiseVariances(nugget);
            double[] inverseDeviations = new double[batch.getRowCount()];
            Arrays.setAll(
                    inverseDeviations,
                    i -> 1
                            / Math.sqrt(noise[i]
                                    + Math.max(
                                            priorVariance[i] - explainedVariances[i],
                                            RELATIVE_CONTROL_NOISE * priorVariance[i] + 1e-300)));
            Matrix scales = scratch.createRowVector(inverseDeviations);
            triangles.addOuterProduct(1, dense.multiplyElementwise(v, scales, v), 1, precision);
            Matrix y = dense.copy(
                    batch.y().transpose(), scratch.allocateLike(batch.y().transpose()));
            dense.multiply(v, dense.multiplyElementwise(y, scales, y).transpose(), weights, true);
            processedRowCount = end;
        } while (shouldContinue.test(processedRowCount) && processedRowCount < rowIndices.length);
        // The prior adds the identity. The relative term 1e-13 dominates the rounding error of very large sums.
        for (int i = 0; i < controlCount; i++) {
            precision.set(i, i, precision.get(i, i) * (1 + 1e-13) + 1);
        }
        triangles.factorizeCholesky(precision);
        triangles.solveCholesky(precision, weights);
        triangles.solveTriangular(lower.transpose(), weights);
        Tensor points = Tensor.of(c);
        PosteriorCovariance posteriorCovariance = new PosteriorCovariance(
                kernel, points, addJitter(controlNoise, jitter), nugget, PackedCholeskyFactor.of(precision));
        return new PosteriorProcess(kernel, points, Tensor.of(weights), posteriorCovariance, jitter, processedRowCount);
    }

    private static Tensor addJitter(double[] noise, double jitter) {
        return new Tensor(
                Precision.FLOAT64,
                1,
                noise.length,
                Arrays.stream(noise).map(value -> value + jitter).toArray());
    }
}
