package org.diffeo4j.internal.stage;

import java.util.List;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/** Wraps a flow that consumes its anchor rows, and duplicates them so that the next flow also receives anchors. */
public final class AnchorPassthroughStage implements Stage {
    private final DenseAlgebra dense;
    private final Stage flow;
    private final int anchorCount;
    private final Buffer extendedInputBuffer;

    public AnchorPassthroughStage(Workspace workspace, Stage flow, int anchorCount) {
        dense = new DenseAlgebra(workspace);
        this.flow = flow;
        this.anchorCount = anchorCount;
        extendedInputBuffer = workspace.buffer();
    }

    @Override
    public Matrix forward(Matrix input) {
        Matrix extendedInput = extendedInputBuffer.asMatrix(anchorCount + input.rows(), input.columns());
        dense.copy(input.rows(0, anchorCount), extendedInput.rows(0, anchorCount));
        dense.copy(input, extendedInput.rows(anchorCount, extendedInput.rows()));
        return flow.forward(extendedInput);
    }

    @Override
    public Matrix adjoint(Matrix gradient) {
        Matrix extendedGradient = flow.adjoint(gradient);
        dense.add(1, extendedGradient.rows(0, anchorCount), extendedGradient.rows(anchorCount, 2 * anchorCount));
        return extendedGradient.rows(anchorCount, extendedGradient.rows());
    }

    @Override
    public double computePenalty() {
        return flow.computePenalty();
    }

    @Override
    public List<Parameter> getParameters() {
        return flow.getParameters();
    }

    @Override
    public Layer toLayer() {
        return flow.toLayer();
    }
}
