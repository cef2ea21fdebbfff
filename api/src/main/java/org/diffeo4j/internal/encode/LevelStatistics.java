package org.diffeo4j.internal.encode;

import java.util.Arrays;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.Tensor;

/**
 * Looks up stored statistics, such as the mean target, of a column's value or of a pair of categories.
 *
 * @param secondInput the index of the pair's second column, or -1
 * @param keys the ascending {@link #computeKey} values that have statistics, in float64
 * @param statistics a row for each key, and a last row for any other
 */
public record LevelStatistics(int firstInput, int secondInput, Tensor keys, Tensor statistics)
        implements DerivedFeatures {
    static final String KIND = "statistics";

    public LevelStatistics {
        if (statistics.rowCount() != keys.values().length + 1) {
            throw new IllegalArgumentException("%d keys need one more row of statistics, but there are %d"
                    .formatted(keys.values().length, statistics.rowCount()));
        }
    }

    /** Returns the key of a raw value, or of two category indices. A missing cell is a value of its own. */
    public static double computeKey(double first, double second, boolean isPair) {
        if (!isPair) {
            return Double.isNaN(first) ? -Double.MAX_VALUE : first + 0.0;
        }
        return (Double.isNaN(first) ? -2 : first) * 0x1p26 + (Double.isNaN(second) ? -2 : second);
    }

    static LevelStatistics fromNode(Node node) {
        return new LevelStatistics(
                node.getInt("input"), node.getInt("secondInput"), node.getTensor("keys"), node.getTensor("statistics"));
    }

    @Override
    public int getOutputDimension() {
        return statistics.columnCount();
    }

    @Override
    public int[] getInputIndices() {
        return secondInput < 0 ? new int[] {firstInput} : new int[] {firstInput, secondInput};
    }

    @Override
    public void encode(double[] raw, double[] out, int offset) {
        int index = Arrays.binarySearch(
                keys.values(), computeKey(raw[firstInput], raw[Math.max(0, secondInput)], secondInput >= 0));
        int row = index >= 0 ? index : keys.values().length;
        System.arraycopy(statistics.values(), row * getOutputDimension(), out, offset, getOutputDimension());
    }

    @Override
    public Node toNode() {
        return new Node()
                .put("kind", KIND)
                .put("input", firstInput)
                .put("secondInput", secondInput)
                .put("keys", keys)
                .put("statistics", statistics);
    }
}
