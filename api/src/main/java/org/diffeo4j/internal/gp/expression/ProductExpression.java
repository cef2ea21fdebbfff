package org.diffeo4j.internal.gp.expression;

import java.util.function.ToDoubleBiFunction;
import org.diffeo4j.simd.Matrix;

/** The product of two kernels. */
public record ProductExpression(KernelExpression left, KernelExpression right) implements BinaryExpression {
    static final String KIND = "product";

    @Override
    public Matrix computeBlock(ScratchAllocator scratch, Matrix x, Matrix c) {
        return multiplyBlockElementwise(left, scratch, x, c, right.computeBlock(scratch, x, c));
    }

    @Override
    public Gradients adjoint(ScratchAllocator scratch, Matrix x, Matrix c, Matrix g) {
        return scratch.mergeGradients(
                left.adjoint(scratch, x, c, multiplyBlockElementwise(right, scratch, x, c, g)),
                right.adjoint(scratch, x, c, multiplyBlockElementwise(left, scratch, x, c, g)));
    }

    @Override
    public ToDoubleBiFunction<double[], double[]> createPairFunction(int dimension) {
        ToDoubleBiFunction<double[], double[]> leftFunction = left.createPairFunction(dimension),
                rightFunction = right.createPairFunction(dimension);
        return (x, y) -> leftFunction.applyAsDouble(x, y) * rightFunction.applyAsDouble(x, y);
    }

    @Override
    public String getKind() {
        return KIND;
    }

    @Override
    public KernelExpression withOperands(KernelExpression newLeft, KernelExpression newRight) {
        return new ProductExpression(newLeft, newRight);
    }

    @Override
    public String toString() {
        return SumExpression.formatAsFactor(left) + " * " + SumExpression.formatAsFactor(right);
    }

    private static Matrix multiplyBlockElementwise(
            KernelExpression expression, ScratchAllocator scratch, Matrix x, Matrix c, Matrix factors) {
        Matrix block = expression.computeBlock(scratch, x, c);
        return scratch.dense.multiplyElementwise(block, factors, block);
    }
}
