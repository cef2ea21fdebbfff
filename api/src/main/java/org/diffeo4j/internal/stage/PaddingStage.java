package org.diffeo4j.internal.stage;

import java.util.function.UnaryOperator;
import org.diffeo4j.internal.layer.Padding;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/**
 * A {@link Padding} that also drops the leading input rows. It must be the first stage, as it computes no input
 * gradient.
 */
public final class PaddingStage implements Stage {
    private final Padding padding;
    private final UnaryOperator<Matrix> paddingFunction;
    private final int droppedRowCount;

    public PaddingStage(Workspace workspace, Padding padding, int droppedRowCount) {
        this.padding = padding;
        this.droppedRowCount = droppedRowCount;
        paddingFunction = padding.createBatchMap(workspace);
    }

    @Override
    public Matrix forward(Matrix input) {
        return paddingFunction.apply(input.rows(droppedRowCount, input.rows()));
    }

    @Override
    public Matrix adjoint(Matrix gradient) {
        return gradient;
    }

    @Override
    public Padding toLayer() {
        return padding;
    }
}
