package org.diffeo4j.internal.gp.expression;

import java.util.Arrays;
import java.util.function.ToDoubleBiFunction;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.RadialKernel;

/** A Matérn or Gaussian kernel, evaluated with SIMD loops. */
public final class RadialExpression extends LeafExpression {
    private final RadialKernel kernel;

    public RadialExpression(Radial profile, double... scales) {
        super(profile.label(), scales, SCALE_FACTORY);
        kernel = RadialKernel.of(profile, scales);
    }

    public RadialKernel getKernel() {
        return kernel;
    }

    @Override
    KernelExpression withValues(double[] newValues) {
        return new RadialExpression(kernel.radial(), newValues);
    }

    @Override
    public Matrix computeBlock(ScratchAllocator scratch, Matrix x, Matrix c) {
        Matrix k = scratch.allocateMatrix(x.rows(), c.rows());
        scratch.gram.use(kernel).fill(x, c, k);
        return k;
    }

    @Override
    public Gradients adjoint(ScratchAllocator scratch, Matrix x, Matrix c, Matrix g) {
        Matrix dx = scratch.allocateLike(x), dc = scratch.allocateLike(c);
        double[] gradient = scratch.gram.use(kernel).adjoint(x, c, g, dx, dc);
        Arrays.setAll(gradient, k -> gradient[k] * values[k]);
        return new Gradients(dx, dc, gradient);
    }

    @Override
    public ToDoubleBiFunction<double[], double[]> createPairFunction(int dimension) {
        double[] inverseScales = computeInverseScales(0, dimension);
        return (x, y) -> {
            double squaredDistance = 0;
            for (int k = 0; k < dimension; k++) {
                double difference = (x[k] - y[k]) * inverseScales[k];
                squaredDistance += difference * difference;
            }
            return kernel.radial().value(Math.sqrt(squaredDistance));
        };
    }
}
