package org.diffeo4j.internal.gp.expression;

import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.Stream;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.kernel.Hyperparameter;
import org.diffeo4j.simd.Matrix;

/** A kernel multiplied by a variance. */
public record ScaledExpression(double variance, KernelExpression inner) implements KernelExpression {
    static final String KIND = "scaled";

    public ScaledExpression {
        variance = createVarianceParameter(variance).value();
    }

    /** Returns {@code expression} multiplied by {@code factor}, merging the factor into an existing variance. */
    public static KernelExpression of(double factor, KernelExpression expression) {
        return expression instanceof ScaledExpression(double variance, KernelExpression inner)
                ? new ScaledExpression(factor * variance, inner)
                : new ScaledExpression(factor, expression);
    }

    @Override
    public Matrix computeBlock(ScratchAllocator scratch, Matrix x, Matrix c) {
        return scratch.scaleInPlace(variance, inner.computeBlock(scratch, x, c));
    }

    @Override
    public Gradients adjoint(ScratchAllocator scratch, Matrix x, Matrix c, Matrix g) {
        double total = Arrays.stream(scratch.computeColumnDotProducts(inner.computeBlock(scratch, x, c), g))
                .sum();
        Gradients gradients = inner.adjoint(scratch, x, c, g);
        double[] gradient = ScratchAllocator.concatArrays(new double[] {total}, gradients.parameters());
        Arrays.setAll(gradient, k -> variance * gradient[k]);
        return new Gradients(
                scratch.scaleInPlace(variance, gradients.dx()),
                scratch.scaleInPlace(variance, gradients.dc()),
                gradient);
    }

    @Override
    public ToDoubleBiFunction<double[], double[]> createPairFunction(int dimension) {
        ToDoubleBiFunction<double[], double[]> unscaled = inner.createPairFunction(dimension);
        return (x, y) -> variance * unscaled.applyAsDouble(x, y);
    }

    @Override
    public List<Term> getTerms() {
        return inner.getTerms().stream()
                .map(term -> new Term(variance * term.factor(), term.expression()))
                .toList();
    }

    @Override
    public List<Hyperparameter> getParameters() {
        return Stream.concat(Stream.of(createVarianceParameter(variance)), inner.getParameters().stream())
                .toList();
    }

    @Override
    public KernelExpression withParameters(double[] values, int offset) {
        return new ScaledExpression(values[offset], inner.withParameters(values, offset + 1));
    }

    @Override
    public Node toNode() {
        return new Node().put("kind", KIND).put("variance", variance).put("inner", inner.toNode());
    }

    @Override
    public String toString() {
        return LeafExpression.formatValue(variance) + " * " + SumExpression.formatAsFactor(inner);
    }

    private static Hyperparameter createVarianceParameter(double variance) {
        return new Hyperparameter("variance", variance);
    }
}
