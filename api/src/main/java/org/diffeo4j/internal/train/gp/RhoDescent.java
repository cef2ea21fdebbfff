package org.diffeo4j.internal.train.gp;

import java.util.Arrays;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.diffeo4j.blas.Triangles;
import org.diffeo4j.internal.gp.CriterionEvaluator;
import org.diffeo4j.internal.gp.Dataset;
import org.diffeo4j.internal.gp.KernelMatrixBuilder;
import org.diffeo4j.internal.gp.LabeledBatch;
import org.diffeo4j.internal.gp.expression.RadialExpression;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.layer.RadialField;
import org.diffeo4j.internal.numeric.RowShuffler;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.KernelSum;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/**
 * Owhadi and Yoo's iteration: moves a random batch along -∂ρ/∂x, and interpolates that displacement to all other
 * points.
 */
final class RhoDescent {
    /** The maximum displacement of a batch point, as a fraction of the kernel scale or of the batch's RMS distance. */
    private static final double MAX_RELATIVE_DISPLACEMENT = 0.1;

    /** The ridge of the displacement's interpolation. A large value suppresses batch-specific noise. */
    private static final double INTERPOLATION_RIDGE = 0.3;

    /** Validation rows are predicted from at most this many training rows. */
    private static final int MAX_SUPPORT_ROWS = 1500;

    private final RadialExpression kernel;
    private final double nugget;
    private final Dataset data;
    private final int trainingRowCount;
    private final RandomGenerator random;
    private final CriterionEvaluator criteria;
    private final KernelMatrixBuilder covariance;
    private final Triangles triangles;
    private final DenseAlgebra dense;
    private final KernelSum kernelSum;
    private final ScratchAllocator scratch;
    private final Matrix velocity;
    private double rho;

    /**
     * @param data shuffled rows, whose points are updated in place: the training rows followed by the validation rows
     */
    RhoDescent(
            Workspace workspace,
            RadialExpression kernel,
            double nugget,
            Dataset data,
            int trainingRowCount,
            RandomGenerator random) {
        this.kernel = kernel;
        this.nugget = nugget;
        this.data = data;
        this.trainingRowCount = trainingRowCount;
        this.random = random;
        criteria = new CriterionEvaluator(workspace);
        covariance = new KernelMatrixBuilder(workspace);
        triangles = new Triangles(workspace);
        dense = new DenseAlgebra(workspace);
        kernelSum = new KernelSum(workspace, kernel.getKernel());
        scratch = new ScratchAllocator(workspace);
        velocity = workspace.matrix(data.getRowCount(), data.x().columns());
    }

    /** Returns the last batch's ρ. */
    double getRho() {
        return rho;
    }

    /**
     * Applies one step. Its length is absorbed into the momenta, so a prediction does not depend on the other predicted
     * rows.
     */
    RadialField applyStep(int batchSize) {
        int[] batchRows = new int[batchSize];
        new RowShuffler(IntStream.range(0, trainingRowCount).toArray(), random).fillBatch(batchRows);
        LabeledBatch batch = data.createBatch(scratch.reset(), batchRows);
        Matrix x = batch.x(),
                momenta = scratch.allocateLike(x),
                displacement = scratch.allocateLike(x),
                choleskyFactor = scratch.allocateMatrix(batchSize, batchSize);
        rho = criteria.evaluateCriterion(Criterion.KERNEL_FLOWS, kernel, nugget, batch, momenta)
                .value();
        double[] ridge = new double[batchSize];
        Arrays.fill(ridge, INTERPOLATION_RIDGE);
        covariance.factorizeWithJitter(kernel, x, ridge, choleskyFactor);
        triangles.solveCholesky(choleskyFactor, momenta);
        kernelSum.apply(x, x, momenta, displacement);
        double maxDisplacement =
                Math.sqrt(Arrays.stream(computeSquaredNorms(displacement)).max().orElseThrow());
        dense.combineLinearly(1, x.rows(1, batchSize), -1, x.rows(0, batchSize - 1), displacement.rows(1, batchSize));
        double rmsDistance = Math.sqrt(Arrays.stream(computeSquaredNorms(displacement.rows(1, batchSize)))
                .average()
                .orElseThrow());
        // Do not amplify a displacement that is only rounding error to a full step.
        double stepLength =
                maxDisplacement > 1e-9 ? MAX_RELATIVE_DISPLACEMENT * Math.min(1, rmsDistance) / maxDisplacement : 0;
        dense.combineLinearly(-stepLength, momenta, 0, momenta, momenta);
        kernelSum.apply(data.x(), x, momenta, velocity);
        dense.add(1, velocity, data.x());
        return new RadialField(kernel.getKernel(), Tensor.of(x), Tensor.of(momenta));
    }

    /** Returns the validation rows' outputs in row-major order, by kernel ridge regression on the current points. */
    double[] predictValidationRows() {
        if (trainingRowCount == data.getRowCount()) {
            return new double[0];
        }
        LabeledBatch batch = data.createBatch(
                scratch.reset(),
                IntStream.range(0, Math.min(trainingRowCount, MAX_SUPPORT_ROWS)).toArray());
        Matrix choleskyFactor = scratch.allocateMatrix(batch.getRowCount(), batch.getRowCount());
        Matrix outputs = scratch.allocateMatrix(data.getRowCount() - trainingRowCount, data.getTargetCount());
        covariance.factorizeWithJitter(kernel, batch.x(), batch.computeNoiseVariances(nugget), choleskyFactor);
        triangles.solveCholesky(choleskyFactor, batch.y());
        kernelSum.apply(data.x().rows(trainingRowCount, data.getRowCount()), batch.x(), batch.y(), outputs);
        return outputs.toArray();
    }

    double computeValidationError(double[] outputs) {
        double total = 0;
        for (int index = 0, targetCount = data.getTargetCount(); index < outputs.length; index++) {
            double error = outputs[index] - data.y()[trainingRowCount * targetCount + index];
            total += data.weights()[trainingRowCount + index / targetCount] * error * error;
        }
        return total;
    }

    private double[] computeSquaredNorms(Matrix rows) {
        Matrix transposed = dense.copy(rows.transpose(), scratch.allocateLike(rows.transpose()));
        return scratch.computeColumnDotProducts(transposed, transposed);
    }
}
