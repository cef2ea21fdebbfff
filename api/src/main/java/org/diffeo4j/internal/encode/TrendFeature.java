package org.diffeo4j.internal.encode;

import org.diffeo4j.internal.store.Node;

/**
 * The signed distance of a number from the interval [low, high], in units of {@code scale}, along which a linear trend
 * continues. It is 0 for a missing cell or the sentinel.
 */
public record TrendFeature(int inputIndex, double low, double high, double scale, double sentinel)
        implements DerivedFeatures {
    static final String KIND = "trend";

    /** Beyond this many units the feature is constant, which bounds the effect of one erroneous cell. */
    private static final double MAX_DISTANCE = 5;

    public TrendFeature {
        if (!(low <= high && scale > 0)) {
            throw new IllegalArgumentException("a trend needs low <= high and a positive scale, but has %s, %s and %s"
                    .formatted(low, high, scale));
        }
    }

    static TrendFeature fromNode(Node node) {
        return new TrendFeature(
                node.getInt("input"),
                node.getDouble("low"),
                node.getDouble("high"),
                node.getDouble("scale"),
                node.getDouble("sentinel"));
    }

    @Override
    public int getOutputDimension() {
        return 1;
    }

    @Override
    public int[] getInputIndices() {
        return new int[] {inputIndex};
    }

    public double computeDistance(double x) {
        return Double.isNaN(x) || x == sentinel
                ? 0
                : Math.clamp((x - Math.clamp(x, low, high)) / scale, -MAX_DISTANCE, MAX_DISTANCE);
    }

    @Override
    public void encode(double[] raw, double[] out, int offset) {
        out[offset] = computeDistance(raw[inputIndex]);
    }

    @Override
    public void addInputGradient(double[] raw, double[] gradient, int offset, double[] inputGradient) {
        double distance = Math.abs(computeDistance(raw[inputIndex]));
        inputGradient[inputIndex] += distance > 0 && distance < MAX_DISTANCE ? gradient[offset] / scale : 0;
    }

    @Override
    public Node toNode() {
        return new Node()
                .put("kind", KIND)
                .put("input", inputIndex)
                .put("low", low)
                .put("high", high)
                .put("scale", scale)
                .put("sentinel", sentinel);
    }
}
