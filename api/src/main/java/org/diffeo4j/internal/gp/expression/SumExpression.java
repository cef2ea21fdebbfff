package org.diffeo4j.internal.gp.expression;

import java.util.List;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.Stream;
import org.diffeo4j.simd.Matrix;

/** The kernel of the sum of two independent processes. */
public record SumExpression(KernelExpression left, KernelExpression right) implements BinaryExpression {
    static final String KIND = "sum";

    @Override
    public Matrix computeBlock(ScratchAllocator scratch, Matrix x, Matrix c) {
        Matrix sum = left.computeBlock(scratch, x, c);
        scratch.dense.add(1, right.computeBlock(scratch, x, c), sum);
        return sum;
    }

    @Override
    public Gradients adjoint(ScratchAllocator scratch, Matrix x, Matrix c, Matrix g) {
        return scratch.mergeGradients(left.adjoint(scratch, x, c, g), right.adjoint(scratch, x, c, g));
    }

    @Override
    public ToDoubleBiFunction<double[], double[]> createPairFunction(int dimension) {
        ToDoubleBiFunction<double[], double[]> leftFunction = left.createPairFunction(dimension),
                rightFunction = right.createPairFunction(dimension);
        return (x, y) -> leftFunction.applyAsDouble(x, y) + rightFunction.applyAsDouble(x, y);
    }

    @Override
    public List<Term> getTerms() {
        return Stream.concat(left.getTerms().stream(), right.getTerms().stream())
                .toList();
    }

    @Override
    public String getKind() {
        return KIND;
    }

    @Override
    public KernelExpression withOperands(KernelExpression newLeft, KernelExpression newRight) {
        return new SumExpression(newLeft, newRight);
    }

    @Override
    public String toString() {
        return left + " + " + right;
    }

    /** Formats {@code expression} as an operand of a product, in parentheses if it is a sum. */
    static String formatAsFactor(KernelExpression expression) {
        return expression instanceof SumExpression ? "(" + expression + ")" : expression.toString();
    }
}
