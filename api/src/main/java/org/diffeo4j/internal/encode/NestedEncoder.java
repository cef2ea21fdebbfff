package org.diffeo4j.internal.encode;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.diffeo4j.internal.store.Node;

/**
 * The coordinates of another encoder, for an ensemble's members that read scaled numbers and indicators. Its inputs are
 * the first inputs of the outer encoder, and its categories are the first of the outer encoder's. Each raw
 * value is first clamped to [minimum, maximum], so that these members too are constant outside the training range.
 */
public record NestedEncoder(Encoder encoder, double[] minimums, double[] maximums) implements DerivedFeatures {
    static final String KIND = "encoder";

    public NestedEncoder {
        int inputCount = encoder.getInputs().size();
        if (minimums.length != inputCount
                || maximums.length != inputCount
                || !IntStream.range(0, inputCount).allMatch(k -> minimums[k] <= maximums[k])) {
            throw new IllegalArgumentException(
                    "a nested encoder needs a range for each of its " + inputCount + " inputs");
        }
    }

    static NestedEncoder fromNode(Node node) {
        return new NestedEncoder(Encoder.fromNode(node), node.getDoubles("minimums"), node.getDoubles("maximums"));
    }

    @Override
    public int getOutputDimension() {
        return encoder.getOutputDimension();
    }

    @Override
    public int[] getInputIndices() {
        return IntStream.range(0, encoder.getInputs().size()).toArray();
    }

    @Override
    public void encode(double[] raw, double[] out, int offset) {
        for (int k = 0; k < minimums.length; k++) {
            encoder.encodeColumn(k, Math.clamp(raw[k], minimums[k], maximums[k]), out, offset);
        }
    }

    @Override
    public void addInputGradient(double[] raw, double[] gradient, int offset, double[] inputGradient) {
        double[] nestedGradient =
                encoder.computeInputGradient(raw, Arrays.copyOfRange(gradient, offset, offset + getOutputDimension()));
        for (int k = 0; k < nestedGradient.length; k++) {
            inputGradient[k] += raw[k] >= minimums[k] && raw[k] <= maximums[k] ? nestedGradient[k] : 0;
        }
    }

    @Override
    public Node toNode() {
        return encoder.toNode().put("kind", KIND).put("minimums", minimums).put("maximums", maximums);
    }
}
