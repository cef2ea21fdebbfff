package org.diffeo4j.internal.encode;

import java.util.List;
import org.diffeo4j.data.Input;
import org.diffeo4j.internal.store.Node;

/**
 * Encodes a number by compressing its tails, then centering and scaling it in float64 before any narrowing conversion.
 *
 * @param fillValue the value imputed for a missing cell
 * @param weight the scale factor; 0 for a constant column, which then has no coordinate
 * @param missingWeight the magnitude of the missing-value indicator; 0 if no training cell was missing
 */
record NumericEncoder(
        String name, TailTransform tailTransform, double fillValue, double center, double weight, double missingWeight)
        implements ColumnEncoder {
    /**
     * An increasing map that is the identity on [low, high], logarithmic outside it in units of {@code lowScale} and
     * {@code highScale}, and linear outside [logRangeMin, logRangeMax].
     */
    record TailTransform(
            double low, double high, double lowScale, double highScale, double logRangeMin, double logRangeMax) {
        /** The linear term is clamped to this multiple of the scale, so that no coordinate overflows. */
        private static final double MAX_LINEAR_TERM = 1e12;

        static final TailTransform IDENTITY =
                new TailTransform(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, 1, 1);

        TailTransform(double low, double high, double lowScale, double highScale) {
            this(low, high, lowScale, highScale, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);
        }

        TailTransform {
            if (!(low <= high
                    && logRangeMin <= low
                    && high <= logRangeMax
                    && low < Double.POSITIVE_INFINITY
                    && high > Double.NEGATIVE_INFINITY
                    && lowScale > 0
                    && highScale > 0
                    && Double.isFinite(lowScale + highScale))) {
                throw new IllegalArgumentException(
                        "tail bounds must be ordered and scales finite and positive, but were %s and %s"
                                .formatted(List.of(logRangeMin, low, high, logRangeMax), List.of(lowScale, highScale)));
            }
        }

        double compressValue(double x) {
            if (x > high) {
                return high + compressExcess(x - high, logRangeMax - high, highScale);
            }
            return x < low ? low - compressExcess(low - x, low - logRangeMin, lowScale) : x;
        }

        double expandValue(double y) {
            if (y > high) {
                return high + expandExcess(y - high, logRangeMax - high, highScale);
            }
            return y < low ? low - expandExcess(low - y, low - logRangeMin, lowScale) : y;
        }

        double computeDerivative(double x) {
            double clamped = Math.clamp(x, logRangeMin, logRangeMax);
            return 1 / (1 + Math.max(0, clamped - high) / highScale + Math.max(0, low - clamped) / lowScale);
        }

        TailTransform withLinearExtrapolation(double min, double max) {
            return new TailTransform(low, high, lowScale, highScale, Math.min(min, low), Math.max(max, high));
        }

        /** The inverse of {@link #compressExcess}. */
        private static double expandExcess(double compressed, double linearThreshold, double scale) {
            double logAtThreshold = Math.log1p(linearThreshold / scale);
            return compressed / scale <= logAtThreshold
                    ? scale * Math.expm1(compressed / scale)
                    : linearThreshold + (compressed / scale - logAtThreshold) * (scale + linearThreshold);
        }

        private static double compressExcess(double excess, double linearThreshold, double scale) {
            double ratio = 1 + Math.min(Math.min(excess, linearThreshold) / scale, Double.MAX_VALUE);
            double linearTerm = excess > linearThreshold
                    ? Math.min((excess - linearThreshold) / scale / ratio, MAX_LINEAR_TERM)
                    : 0;
            return scale * (Math.log(ratio) + linearTerm);
        }
    }

    NumericEncoder {
        if (!Double.isFinite(fillValue + center + weight + missingWeight)) {
            throw new IllegalArgumentException(
                    "column \"" + name + "\": its values are too large or too small to scale; change its units");
        }
    }

    static NumericEncoder fromNode(Node node) {
        TailTransform tailTransform = new TailTransform(
                node.getDouble("low"), node.getDouble("high"), node.getDouble("lowUnit"), node.getDouble("highUnit"));
        return new NumericEncoder(
                node.getString("name"),
                node.containsKey("most")
                        ? tailTransform.withLinearExtrapolation(node.getDouble("least"), node.getDouble("most"))
                        : tailTransform,
                node.getDouble("fill"),
                node.getDouble("centre"),
                node.getDouble("weight"),
                node.getDouble("missingWeight"));
    }

    @Override
    public Node toNode() {
        Node node = new Node()
                .put("name", name)
                .put("low", tailTransform.low)
                .put("high", tailTransform.high)
                .put("lowUnit", tailTransform.lowScale)
                .put("highUnit", tailTransform.highScale)
                .put("fill", fillValue)
                .put("centre", center)
                .put("weight", weight)
                .put("missingWeight", missingWeight);
        return Double.isFinite(tailTransform.logRangeMax)
                ? node.put("least", tailTransform.logRangeMin).put("most", tailTransform.logRangeMax)
                : node;
    }

    /** Returns this encoder with linear extrapolation outside [min, max]. */
    NumericEncoder withLinearExtrapolation(double min, double max) {
        return new NumericEncoder(
                name, tailTransform.withLinearExtrapolation(min, max), fillValue, center, weight, missingWeight);
    }

    @Override
    public Input toInput() {
        return new Input(name, Input.Kind.NUMBER, List.of());
    }

    @Override
    public int getOutputDimension() {
        return (weight == 0 ? 0 : 1) + (missingWeight == 0 ? 0 : 1);
    }

    @Override
    public void encode(double raw, double[] out, int offset) {
        boolean missing = Double.isNaN(raw);
        if (weight != 0) {
            out[offset] = (tailTransform.compressValue(missing ? fillValue : raw) - center) * weight;
        }
        if (missingWeight != 0) {
            out[offset + getOutputDimension() - 1] = missing ? missingWeight : 0;
        }
    }

    @Override
    public double decode(double[] point, int offset) {
        if (missingWeight != 0 && point[offset + getOutputDimension() - 1] > missingWeight / 2) {
            return Double.NaN;
        }
        return weight == 0
                ? fillValue
                : Math.clamp(
                        roundToColumnPrecision(tailTransform.expandValue(point[offset] / weight + center)),
                        -Double.MAX_VALUE,
                        Double.MAX_VALUE);
    }

    /** Rounds to about nine digits relative to the column's scale, if known, so that 41 decodes to exactly 41. */
    private double roundToColumnPrecision(double x) {
        double decimals = Math.ceil(9 - Math.log10(Math.min(tailTransform.lowScale, tailTransform.highScale)));
        double power = Math.pow(10, decimals);
        return Double.isFinite(tailTransform.high) && Math.abs(x * power) < 1e15
                ? Math.rint(x * power) / power + 0.0
                : x;
    }

    @Override
    public boolean isContinuous(double raw) {
        return weight != 0 && !Double.isNaN(raw);
    }

    @Override
    public double computeInputGradient(double raw, double[] gradient, int offset) {
        return isContinuous(raw) ? gradient[offset] * weight * tailTransform.computeDerivative(raw) : 0;
    }

    @Override
    public double generateRawValue(double u) {
        return u < 0.01 ? Double.NaN : weight == 0 ? fillValue : center + Math.tan(3.1 * (u - 0.5)) / (4 * weight);
    }

    @Override
    public NumericEncoder scale(double factor) {
        return new NumericEncoder(name, tailTransform, fillValue, center, weight * factor, missingWeight * factor);
    }
}
