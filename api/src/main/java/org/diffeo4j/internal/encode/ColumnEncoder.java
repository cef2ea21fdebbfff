package org.diffeo4j.internal.encode;

import org.diffeo4j.data.Input;
import org.diffeo4j.internal.store.Node;

/** Encodes one input, whose raw value is a number, a category index, or NaN if missing, as coordinates. */
public sealed interface ColumnEncoder permits NumericEncoder, CategoricalEncoder, KnotEncoder, LevelEncoder {
    Input toInput();

    int getOutputDimension();

    /** Writes {@link #getOutputDimension} coordinates to {@code out}, starting at {@code offset}. */
    void encode(double raw, double[] out, int offset);

    /** Returns the raw value whose encoding is nearest to the coordinates starting at {@code offset}. */
    default double decode(double[] point, int offset) {
        throw new IllegalStateException("the encoding of column \"" + toInput().name() + "\" has no inverse");
    }

    /** Returns whether the coordinates vary continuously with this raw value. */
    default boolean isContinuous(double raw) {
        return false;
    }

    /** Returns the derivative in the raw value, given the gradient in the coordinates from {@code offset} on. */
    default double computeInputGradient(double raw, double[] gradient, int offset) {
        return 0;
    }

    /**
     * Returns a synthetic raw value for {@code u} in [0, 1). Together, these values cover every branch of the encoding.
     */
    double generateRawValue(double u);

    /** Returns this encoder with its coordinates multiplied by {@code factor}. */
    default ColumnEncoder scale(double factor) {
        throw new IllegalStateException(
                "the coordinates of column \"" + toInput().name() + "\" are table positions");
    }

    Node toNode();

    static ColumnEncoder fromNode(Node node) {
        return switch (node.containsKey("kind") ? node.getString("kind") : "") {
            case KnotEncoder.KIND -> KnotEncoder.fromNode(node);
            case LevelEncoder.KIND -> LevelEncoder.fromNode(node);
            case "" ->
                node.containsKey("categories") ? CategoricalEncoder.fromNode(node) : NumericEncoder.fromNode(node);
            default -> throw new IllegalArgumentException("unknown kind of column \"" + node.getString("kind") + "\"");
        };
    }
}
