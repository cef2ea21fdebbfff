package org.diffeo4j.internal.train.registration;

import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.blas.Triangles;
import org.diffeo4j.internal.gp.KernelMatrixBuilder;
import org.diffeo4j.internal.gp.expression.RadialExpression;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.layer.Field;
import org.diffeo4j.internal.layer.Flow;
import org.diffeo4j.internal.layer.RadialField;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.KernelSum;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;

/**
 * Removes the residual of a registration by moving the points in straight lines to their targets along interpolating
 * fields.
 */
final class ExactLandmarkMatcher {
    static final int MAX_POINTS = 10_000;
    private static final int MAX_STEPS = 32;

    /** Relative to the points' RMS radius. Rounding error is far smaller, and the error due to jitter far larger. */
    private static final double RMS_TOLERANCE = 1e-9;

    private ExactLandmarkMatcher() {}

    /** Returns an invertible flow with the smallest sufficient power-of-two step count. */
    static Flow createMatchingFlow(Workspace workspace, RadialKernel kernel, Matrix sources, Matrix targets) {
        DenseAlgebra dense = new DenseAlgebra(workspace);
        KernelMatrixBuilder covariance = new KernelMatrixBuilder(workspace);
        Triangles triangles = new Triangles(workspace);
        ScratchAllocator scratch = new ScratchAllocator(workspace);
        Matrix choleskyFactor = scratch.allocateMatrix(sources.rows(), sources.rows());
        Matrix z = scratch.allocateLike(sources), a = scratch.allocateLike(sources), v = scratch.allocateLike(sources);
        KernelSum kernelSum = new KernelSum(workspace, kernel);
        for (int stepCount = 1; stepCount <= MAX_STEPS; stepCount *= 2) {
            List<Field> steps = new ArrayList<>();
            dense.copy(sources, z);
            for (int remainingStepCount = stepCount; remainingStepCount > 0; remainingStepCount--) {
                covariance.factorizeWithJitter(
                        new RadialExpression(kernel.radial(), kernel.scales()),
                        z,
                        new double[z.rows()],
                        choleskyFactor);
                dense.combineLinearly(1.0 / remainingStepCount, targets, -1.0 / remainingStepCount, z, a);
                triangles.solveCholesky(choleskyFactor, a);
                Field step = new RadialField(kernel, Tensor.of(z), Tensor.of(a));
                if (new Flow(List.of(step)).findNonInvertibleReason().isPresent()) {
                    break;
                }
                steps.add(step);
                kernelSum.apply(z, z, a, v);
                dense.add(1, v, z);
            }
            dense.add(-1, targets, z);
            if (steps.size() == stepCount
                    && dense.computeDotProduct(z, z) <= RMS_TOLERANCE * RMS_TOLERANCE * z.rows()) {
                return new Flow(steps);
            }
        }
        throw new IllegalArgumentException(
                "no invertible warp of at most " + MAX_STEPS + " steps matches the landmarks exactly: some"
                        + " nearly coincide in one set and not in the other, or must cross; give a tolerance above 0");
    }
}
