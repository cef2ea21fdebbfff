package org.diffeo4j.internal.gp.expression;

import java.util.List;
import java.util.function.ToDoubleBiFunction;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.kernel.Hyperparameter;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RowFunction;

/** The kernel K(φ(x), φ(x')), for a fitted map φ. */
public record WarpedExpression(PointMap map, KernelExpression inner) implements KernelExpression {
    static final String KIND = "warped";

    @Override
    public Matrix computeBlock(ScratchAllocator scratch, Matrix x, Matrix c) {
        return inner.computeBlock(scratch, map.apply(scratch, x), map.apply(scratch, c));
    }

    @Override
    public Gradients adjoint(ScratchAllocator scratch, Matrix x, Matrix c, Matrix g) {
        Gradients gradients = inner.adjoint(scratch, map.apply(scratch, x), map.apply(scratch, c), g);
        return scratch.requiresPointGradients()
                ? new Gradients(
                        map.computeInputGradient(scratch, x, gradients.dx()),
                        map.computeInputGradient(scratch, c, gradients.dc()),
                        gradients.parameters())
                : new Gradients(scratch.allocateZerosLike(x), scratch.allocateZerosLike(c), gradients.parameters());
    }

    @Override
    public ToDoubleBiFunction<double[], double[]> createPairFunction(int dimension) {
        if (dimension != map.getInputDimension()) {
            throw new IllegalArgumentException("the warped kernel reads %d inputs, but the rows have %d"
                    .formatted(map.getInputDimension(), dimension));
        }
        RowFunction warp = map.createRowMap();
        double[] warpedX = new double[map.getOutputDimension()], warpedY = new double[map.getOutputDimension()];
        ToDoubleBiFunction<double[], double[]> innerFunction = inner.createPairFunction(map.getOutputDimension());
        return (x, y) -> {
            warp.apply(x, warpedX);
            warp.apply(y, warpedY);
            return innerFunction.applyAsDouble(warpedX, warpedY);
        };
    }

    @Override
    public List<Hyperparameter> getParameters() {
        return inner.getParameters();
    }

    @Override
    public KernelExpression withParameters(double[] values, int offset) {
        return new WarpedExpression(map, inner.withParameters(values, offset));
    }

    @Override
    public Node toNode() {
        return map.toNode().put("kind", KIND).put("inner", inner.toNode());
    }

    @Override
    public String toString() {
        return "warped(" + inner + ")";
    }
}
