package org.diffeo4j.internal.layer;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.PatchIndices;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/** Copies the coordinates that one member of an {@link Ensemble} reads. The ensemble stores them, so it has no node. */
record Selection(int inputDimension, int[] coordinates) implements Layer, RowFunction {
    Selection {
        Arrays.stream(coordinates)
                .forEach(index -> ArgumentChecks.requireInRange("a member's coordinate", index, 0, inputDimension - 1));
    }

    @Override
    public int outputDimension() {
        return coordinates.length;
    }

    @Override
    public Optional<String> findNonInvertibleReason() {
        return Optional.of("it is an ensemble");
    }

    @Override
    public void apply(double[] in, double[] out) {
        for (int k = 0; k < coordinates.length; k++) {
            out[k] = in[coordinates[k]];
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
        PatchIndices patch = new PatchIndices(inputDimension, coordinates.length, coordinates);
        Buffer result = workspace.buffer();
        return input -> patch.gather(workspace, input, result);
    }

    @Override
    public DifferentiableMap createDifferentiableMap(Workspace workspace) {
        PatchIndices patch = new PatchIndices(inputDimension, coordinates.length, coordinates);
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Buffer result = workspace.buffer();
        return DifferentiableMap.ofLinear(createBatchMap(workspace), gradient -> {
            Matrix inputGradient = result.asMatrix(gradient.rows(), inputDimension);
            dense.clear(inputGradient);
            patch.scatter(workspace, gradient, inputGradient);
            return inputGradient;
        });
    }

    @Override
    public Node toNode() {
        throw new IllegalStateException("a selection is stored by its ensemble");
    }
}
