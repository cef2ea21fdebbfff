package org.diffeo4j.internal.gp.expression;

import java.util.Arrays;
import java.util.function.ToDoubleBiFunction;
import org.diffeo4j.simd.Matrix;

/** The linear kernel Σ x y / scale². */
public final class LinearExpression extends LeafExpression {
    static final String KIND = "linear";

    public LinearExpression(double... scales) {
        super(KIND, scales, SCALE_FACTORY);
        requireParameterCount(1, Integer.MAX_VALUE, "one scale, or one for each input");
    }

    /** Returns each input's 1 / scale². */
    public double[] computeWeights(int dimension) {
        return Arrays.stream(computeInverseScales(0, dimension)).map(w -> w * w).toArray();
    }

    @Override
    KernelExpression withValues(double[] newValues) {
        return new LinearExpression(newValues);
    }

    @Override
    public Matrix computeBlock(ScratchAllocator scratch, Matrix x, Matrix c) {
        return scratch.computeProduct(x, applyWeights(scratch, c).transpose());
    }

    @Override
    public Gradients adjoint(ScratchAllocator scratch, Matrix x, Matrix c, Matrix g) {
        Matrix dx = scratch.computeProduct(g, applyWeights(scratch, c)),
                dc = scratch.computeProduct(g.transpose(), applyWeights(scratch, x));
        double[] columnContributions =
                scratch.computeColumnDotProducts(scratch.dense.copy(dc, scratch.allocateLike(dc)), c);
        double[] gradient = new double[values.length];
        for (int k = 0; k < columnContributions.length; k++) {
            gradient[k % gradient.length] -= 2 * columnContributions[k];
        }
        return new Gradients(dx, dc, gradient);
    }

    @Override
    public ToDoubleBiFunction<double[], double[]> createPairFunction(int dimension) {
        double[] weights = computeWeights(dimension);
        return (x, y) -> {
            double sum = 0;
            for (int k = 0; k < dimension; k++) {
                sum += x[k] * y[k] * weights[k];
            }
            return sum;
        };
    }

    private Matrix applyWeights(ScratchAllocator scratch, Matrix points) {
        return scratch.dense.multiplyElementwise(
                points, scratch.createRowVector(computeWeights(points.columns())), scratch.allocateLike(points));
    }
}
