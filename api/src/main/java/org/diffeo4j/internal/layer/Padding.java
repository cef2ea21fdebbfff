package org.diffeo4j.internal.layer;

import java.util.Optional;
import java.util.function.UnaryOperator;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/** Multiplies a row by {@code gain} and appends zero-valued dummy dimensions, without mixing columns. */
public record Padding(int inputDimension, int outputDimension, double gain) implements Layer, RowFunction {
    static final String KIND = "padding";

    public Padding {
        if (inputDimension < 1 || outputDimension < inputDimension || !(gain > 0) || Double.isInfinite(gain)) {
            throw new IllegalArgumentException(
                    "padding requires 1 <= inputs <= outputs and a finite gain > 0, but they were %d, %d and %s"
                            .formatted(inputDimension, outputDimension, gain));
        }
    }

    static Padding fromNode(Node node) {
        return new Padding(node.getInt("inputs"), node.getInt("outputs"), node.getDouble("gain"));
    }

    @Override
    public Node toNode() {
        return new Node()
                .put("kind", KIND)
                .put("inputs", inputDimension)
                .put("outputs", outputDimension)
                .put("gain", gain);
    }

    @Override
    public void apply(double[] in, double[] out) {
        for (int k = 0; k < outputDimension; k++) {
            out[k] = k < inputDimension ? gain * in[k] : 0;
        }
    }

    @Override
    public RowFunction copy() {
        return this;
    }

    @Override
    public RowFunction createRowMap() {
        return this;
    }

    @Override
    public UnaryOperator<Matrix> createBatchMap(Workspace workspace) {
        return createResizeMap(workspace, outputDimension, gain);
    }

    @Override
    public DifferentiableMap createDifferentiableMap(Workspace workspace) {
        return DifferentiableMap.ofLinear(createBatchMap(workspace), createResizeMap(workspace, inputDimension, gain));
    }

    @Override
    public Optional<String> findNonInvertibleReason() {
        return Optional.empty();
    }

    @Override
    public UnaryOperator<Matrix> createInverseMap(Workspace workspace) {
        return createResizeMap(workspace, inputDimension, 1 / gain);
    }

    private UnaryOperator<Matrix> createResizeMap(Workspace workspace, int columnCount, double factor) {
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Buffer result = workspace.buffer();
        return x -> {
            Matrix out = result.asMatrix(x.rows(), columnCount);
            dense.clear(out);
            dense.copy(x.columns(0, inputDimension), out.columns(0, inputDimension));
            dense.combineLinearly(factor, out, 0, out, out);
            return out;
        };
    }
}
