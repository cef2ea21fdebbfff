package org.diffeo4j.internal.encode;

import org.diffeo4j.internal.store.Node;

/** Coordinates that an {@link Encoder} computes from one or more raw values, after those of its columns. Immutable. */
public sealed interface DerivedFeatures permits CalendarFeatures, LevelStatistics, NestedEncoder, TrendFeature {
    int getOutputDimension();

    /** Returns the indices of the raw values that it reads. */
    int[] getInputIndices();

    void encode(double[] raw, double[] out, int offset);

    /** Adds the gradient in the raw values, given the gradient in the coordinates from {@code offset} on. */
    default void addInputGradient(double[] raw, double[] gradient, int offset, double[] inputGradient) {}

    Node toNode();

    static DerivedFeatures fromNode(Node node) {
        String kind = node.getString("kind");
        return switch (kind) {
            case CalendarFeatures.KIND -> new CalendarFeatures(node.getInt("input"));
            case LevelStatistics.KIND -> LevelStatistics.fromNode(node);
            case NestedEncoder.KIND -> NestedEncoder.fromNode(node);
            case TrendFeature.KIND -> TrendFeature.fromNode(node);
            default -> throw new IllegalArgumentException("unknown kind of derived feature \"" + kind + "\"");
        };
    }
}
