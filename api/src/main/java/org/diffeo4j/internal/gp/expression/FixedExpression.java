package org.diffeo4j.internal.gp.expression;

import java.util.List;
import java.util.function.ToDoubleBiFunction;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.kernel.Hyperparameter;
import org.diffeo4j.simd.Matrix;

/** A kernel whose parameters are excluded from optimization. */
public record FixedExpression(KernelExpression inner) implements KernelExpression {
    static final String KIND = "fixed";

    @Override
    public Matrix computeBlock(ScratchAllocator scratch, Matrix x, Matrix c) {
        return inner.computeBlock(scratch, x, c);
    }

    @Override
    public Gradients adjoint(ScratchAllocator scratch, Matrix x, Matrix c, Matrix g) {
        if (!scratch.requiresPointGradients()) {
            return new Gradients(scratch.allocateZerosLike(x), scratch.allocateZerosLike(c), new double[0]);
        }
        Gradients gradients = inner.adjoint(scratch, x, c, g);
        return new Gradients(gradients.dx(), gradients.dc(), new double[0]);
    }

    @Override
    public ToDoubleBiFunction<double[], double[]> createPairFunction(int dimension) {
        return inner.createPairFunction(dimension);
    }

    @Override
    public List<Term> getTerms() {
        return inner.getTerms();
    }

    @Override
    public List<Hyperparameter> getParameters() {
        return List.of();
    }

    @Override
    public KernelExpression withParameters(double[] values, int offset) {
        return this;
    }

    @Override
    public Node toNode() {
        return new Node().put("kind", KIND).put("inner", inner.toNode());
    }

    @Override
    public String toString() {
        return "fixed(" + inner + ")";
    }
}
