package org.diffeo4j.internal.layer;

import java.util.Optional;
import java.util.function.UnaryOperator;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/** An immutable fitted layer of a {@link Chain}, with its parameters on the heap. */
public interface Layer {
    int inputDimension();

    int outputDimension();

    /** Returns the approximate cost of one row in multiply-add operations, or infinity if it is unknown. */
    default double estimateRowCost() {
        return (double) inputDimension() * outputDimension();
    }

    /** Returns a map that evaluates this layer on a single row from packed parameters. */
    RowFunction createRowMap();

    /**
     * Returns a map on row batches of {@code workspace}. It may overwrite its argument, and reuses its result buffer.
     */
    UnaryOperator<Matrix> createBatchMap(Workspace workspace);

    DifferentiableMap createDifferentiableMap(Workspace workspace);

    /**
     * Returns why this layer is not provably injective, as a clause for an error about its model, or empty if it is.
     */
    default Optional<String> findNonInvertibleReason() {
        return Optional.of("it has a layer with no inverse");
    }

    /**
     * Returns the inverse, with the contract of {@link #createBatchMap}. Requires an empty {@link #findNonInvertibleReason}. A point outside
     * the layer's image maps to the input whose output is nearest to it.
     */
    default UnaryOperator<Matrix> createInverseMap(Workspace workspace) {
        throw new IllegalStateException("this layer has no inverse");
    }

    Node toNode();

    static Layer fromNode(Node node) {
        String kind = node.getString("kind");
        return switch (kind) {
            case Affine.KIND -> Affine.fromNode(node);
            case Flow.KIND -> Flow.fromNode(node);
            case Warp.KIND -> Warp.fromNode(node);
            case Padding.KIND -> Padding.fromNode(node);
            case EmbeddingSum.KIND -> EmbeddingSum.fromNode(node);
            case TreeSum.KIND -> TreeSum.fromNode(node);
            case Ensemble.KIND -> Ensemble.fromNode(node);
            default -> throw new IllegalArgumentException("unknown layer kind \"" + kind + "\"");
        };
    }
}
