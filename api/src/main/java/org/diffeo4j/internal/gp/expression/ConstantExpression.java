package org.diffeo4j.internal.gp.expression;

import java.util.Arrays;
import java.util.function.ToDoubleBiFunction;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.kernel.Hyperparameter;
import org.diffeo4j.simd.Matrix;

/** The constant kernel, which models an unknown offset. */
public final class ConstantExpression extends LeafExpression {
    static final String KIND = "constant";

    public ConstantExpression(double... variance) {
        super(KIND, variance, (_, value) -> new Hyperparameter("variance", value));
        requireParameterCount(1, 1, "one variance");
    }

    @Override
    KernelExpression withValues(double[] newValues) {
        return new ConstantExpression(newValues);
    }

    @Override
    public Matrix computeBlock(ScratchAllocator scratch, Matrix x, Matrix c) {
        return scratch.computeProduct(
                scratch.createRowVector(DoubleArrays.createFilled(x.rows(), 1)).transpose(),
                scratch.createRowVector(DoubleArrays.createFilled(c.rows(), values[0])));
    }

    @Override
    public Gradients adjoint(ScratchAllocator scratch, Matrix x, Matrix c, Matrix g) {
        double total = Arrays.stream(scratch.computeColumnSums(g)).sum();
        return new Gradients(
                scratch.allocateZerosLike(x), scratch.allocateZerosLike(c), new double[] {values[0] * total});
    }

    @Override
    public ToDoubleBiFunction<double[], double[]> createPairFunction(int dimension) {
        return (_, _) -> values[0];
    }
}
