package org.diffeo4j.cli.plot;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.stream.LongStream;

/** The non-empty interval of values along an axis. */
record AxisRange(double min, double max) {
    private static final double PADDING_FRACTION = 0.05;

    /** Returns the range of the finite values. */
    static AxisRange of(double... values) {
        return ofTrimmed(values, 0);
    }

    /**
     * Like {@link #of}, but excludes outliers: the range extends beyond the quantiles at {@code tailFraction} and
     * {@code 1 - tailFraction} by at most half of the distance between them.
     */
    static AxisRange ofTrimmed(double[] values, double tailFraction) {
        double[] sorted =
                Arrays.stream(values).filter(Double::isFinite).sorted().toArray();
        if (sorted.length == 0) {
            return new AxisRange(0, 1);
        }
        int tailCount = (int) (tailFraction * sorted.length);
        double lowerQuantile = sorted[tailCount], upperQuantile = sorted[sorted.length - 1 - tailCount];
        double maxExtension =
                upperQuantile > lowerQuantile ? (upperQuantile - lowerQuantile) / 2 : Double.POSITIVE_INFINITY;
        double min = Math.max(sorted[0], lowerQuantile - maxExtension),
                max = Math.min(sorted[sorted.length - 1], upperQuantile + maxExtension);
        double magnitude = Math.max(Math.abs(min), Math.abs(max));
        return new AxisRange(min, max).withMinSpan(max > min ? 1e-11 * magnitude : magnitude > 0 ? magnitude / 5 : 2);
    }

    double getSpan() {
        return max - min;
    }

    AxisRange withMinSpan(double minSpan) {
        double padding = Math.max(0, minSpan - getSpan()) / 2;
        return new AxisRange(min - padding, max + padding);
    }

    AxisRange withPadding() {
        return withMinSpan((1 + 2 * PADDING_FRACTION) * getSpan());
    }

    /** Maps a value linearly to [0, 1], clamping values outside the range. */
    double normalize(double value) {
        return Math.clamp((value - min) / getSpan(), 0, 1);
    }

    /**
     * Returns at most about {@code maxTickCount} ticks, spaced by 1, 2 or 5 times a power of 10 and by at least
     * {@code minStep}.
     */
    double[] computeTicks(double maxTickCount, double minStep) {
        double rawStep = Math.max(minStep, getSpan() / maxTickCount);
        double power = Math.pow(10, Math.floor(Math.log10(rawStep))), ratio = rawStep / power;
        double step = power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
        return LongStream.rangeClosed((long) Math.ceil(min / step), (long) Math.floor(max / step))
                .mapToDouble(k -> k * step)
                .toArray();
    }

    static String formatTick(double value) {
        BigDecimal rounded =
                BigDecimal.valueOf(value).round(new MathContext(14)).stripTrailingZeros();
        return Math.abs(rounded.scale()) < 7 ? rounded.toPlainString() : rounded.toString();
    }
}
