package org.diffeo4j.internal.layer;

import org.diffeo4j.internal.store.Node;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/** The immutable, heap-stored vector field v of one {@link Flow} step z ← z + v(z). */
public sealed interface Field
        permits AffineField, FeatureField, ImplicitField, LocalField, ParallelField, PartialStepField, RadialField {
    /** Evaluates a field on row batches of one workspace. Outputs must not alias inputs. */
    interface BatchEvaluator {
        /** Sets v to the velocity at each row of z. */
        void apply(Matrix z, Matrix v);

        /** Sets dz to the gradient of Σ p · v(z) with respect to z. */
        void computeInputGradient(Matrix z, Matrix p, Matrix dz);
    }

    int getDimension();

    /** Returns the cost of one row, as defined by {@link Layer#estimateRowCost}. */
    default double estimateRowCost() {
        return Double.POSITIVE_INFINITY;
    }

    /** Returns a map that computes the velocity of a single row from packed parameters. */
    RowFunction createRowMap();

    BatchEvaluator createBatchEvaluator(Workspace workspace);

    /**
     * Returns a proven global bound on |v(x) - v(y)| / |x - y| for x - y in the span of the velocities; only such
     * points can map to the same output. If the bound is below 1, every fraction of the step is injective, and the
     * iteration z ← y - v(z) converges to the preimage of y.
     */
    double computeLipschitzBound(Workspace workspace);

    /**
     * Returns whether the input and output coordinates are known to be disjoint, so that subtracting v inverts the
     * step.
     */
    default boolean isShear() {
        return false;
    }

    Node toNode();

    static Field fromNode(Node node) {
        String kind = node.containsKey("kind") ? node.getString("kind") : RadialField.KIND;
        return switch (kind) {
            case RadialField.KIND -> RadialField.fromNode(node);
            case PartialStepField.KIND -> PartialStepField.fromNode(node);
            case LocalField.KIND -> LocalField.fromNode(node);
            case AffineField.KIND -> new AffineField(Affine.fromNode(node));
            case ImplicitField.KIND -> ImplicitField.fromNode(node);
            case FeatureField.KIND -> FeatureField.fromNode(node);
            case ParallelField.KIND -> ParallelField.fromNode(node);
            default -> throw new IllegalArgumentException("unknown field kind \"" + kind + "\"");
        };
    }
}
