package org.diffeo4j.internal.encode;

import java.util.Arrays;
import java.util.List;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Input;
import org.diffeo4j.internal.store.Node;

/**
 * Encodes a number for an embedding table, as two coordinates: its position among the knots, and a state that is 0 for a
 * value, 1 for a missing cell and 2 for the sentinel.
 *
 * @param fill the value whose position a missing cell or a sentinel gets
 * @param sentinel a code for "no value", such as -999, or NaN if the column has none
 */
public record KnotEncoder(String name, Knots knots, double fill, double sentinel) implements ColumnEncoder {
    static final String KIND = "knots";

    private static final int KNOT_COUNT = 24;

    /** A repeated extreme value is a sentinel if its distance from the other values is this multiple of their range. */
    private static final double SENTINEL_GAP = 3;

    public KnotEncoder {
        if (!Double.isFinite(fill)) {
            throw new IllegalArgumentException("column \"" + name + "\": fill must be finite, but was " + fill);
        }
    }

    public static KnotEncoder fit(Column.Numbers column) {
        double[] sorted = Arrays.stream(column.values())
                .filter(x -> !Double.isNaN(x))
                .map(x -> x + 0.0)
                .toArray();
        Arrays.sort(sorted);
        double sentinel = findSentinel(sorted);
        double[] values = Arrays.stream(sorted).filter(x -> x != sentinel).toArray();
        return new KnotEncoder(
                column.name(),
                Knots.fit(values, KNOT_COUNT),
                values.length == 0 ? 0 : values[values.length / 2],
                sentinel);
    }

    static KnotEncoder fromNode(Node node) {
        return new KnotEncoder(
                node.getString("name"),
                new Knots(node.getDoubles("knots")),
                node.getDouble("fill"),
                node.getDouble("sentinel"));
    }

    @Override
    public Node toNode() {
        return new Node()
                .put("kind", KIND)
                .put("name", name)
                .put("knots", knots.values())
                .put("fill", fill)
                .put("sentinel", sentinel);
    }

    @Override
    public Input toInput() {
        return new Input(name, Input.Kind.NUMBER, List.of());
    }

    @Override
    public int getOutputDimension() {
        return 2;
    }

    @Override
    public void encode(double raw, double[] out, int offset) {
        int state = Double.isNaN(raw) ? 1 : raw == sentinel ? 2 : 0;
        out[offset] = knots.toPosition(state == 0 ? raw : fill);
        out[offset + 1] = state;
    }

    @Override
    public boolean isContinuous(double raw) {
        return !Double.isNaN(raw) && raw != sentinel && knots.values().length > 1;
    }

    @Override
    public double computeInputGradient(double raw, double[] gradient, int offset) {
        return isContinuous(raw) ? gradient[offset] * knots.computeSlope(raw) : 0;
    }

    @Override
    public double generateRawValue(double u) {
        double[] values = knots.values();
        return u < 0.01 ? Double.NaN : values[(int) (u * values.length)] * (0.99 + 0.02 * u);
    }

    private static double findSentinel(double[] sorted) {
        for (int end = 0; end < 2 && sorted.length > 0; end++) {
            double extreme = sorted[end * (sorted.length - 1)];
            double[] others = Arrays.stream(sorted).filter(x -> x != extreme).toArray();
            double range = others.length == 0 ? 0 : others[others.length - 1] - others[0];
            // Zero is an ordinary amount, however far the others are.
            if (extreme != 0
                    && range > 0
                    && sorted.length - others.length > 1
                    && Math.abs(others[end * (others.length - 1)] - extreme) > SENTINEL_GAP * range) {
                return extreme;
            }
        }
        return Double.NaN;
    }
}
