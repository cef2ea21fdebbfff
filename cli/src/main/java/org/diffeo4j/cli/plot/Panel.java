package org.diffeo4j.cli.plot;

import java.util.Arrays;
import java.util.function.DoubleFunction;
import org.diffeo4j.cli.plot.Canvas.Anchor;

/** A rectangular region of a canvas that maps data coordinates to pixels. */
record Panel(Canvas canvas, double left, double top, double width, double height, AxisRange xRange, AxisRange yRange) {
    static final int TICK_FONT_SIZE = 11, LABEL_FONT_SIZE = 12, TITLE_FONT_SIZE = 15;

    /** The minimum distances between ticks, in pixels. */
    private static final double MIN_X_TICK_SPACING = 36, MIN_Y_TICK_SPACING = 23;

    double toPixelX(double value) {
        return left + width * xRange.normalize(value);
    }

    double toPixelY(double value) {
        return top + height * (1 - yRange.normalize(value));
    }

    /** Draws a vertical grid line at each tick, at least {@code minStep} apart, and optionally the tick labels. */
    Panel drawXGrid(double minStep, boolean drawLabels) {
        double[] ticks = xRange.computeTicks(Math.min(12, width / MIN_X_TICK_SPACING), minStep);
        double maxLabelWidth = Arrays.stream(ticks)
                .map(tick -> TextLabels.estimateWidth(AxisRange.formatTick(tick), TICK_FONT_SIZE))
                .reduce(MIN_X_TICK_SPACING, Math::max);
        for (double tick : xRange.computeTicks(Math.min(12, width / maxLabelWidth), minStep)) {
            canvas.drawPolyline(
                    new double[] {toPixelX(tick), toPixelX(tick)}, new double[] {top, top + height}, Colors.GRID, 1);
            if (drawLabels) {
                canvas.drawText(
                        toPixelX(tick),
                        top + height + 15,
                        Anchor.MIDDLE,
                        TICK_FONT_SIZE,
                        Colors.SECONDARY_TEXT,
                        AxisRange.formatTick(tick));
            }
        }
        return this;
    }

    Panel drawYGrid() {
        return drawYGrid(yRange.computeTicks(height / MIN_Y_TICK_SPACING, 0), AxisRange::formatTick);
    }

    Panel drawYGrid(double[] ticks, DoubleFunction<String> tickFormatter) {
        for (double tick : ticks) {
            canvas.drawPolyline(
                    new double[] {left, left + width}, new double[] {toPixelY(tick), toPixelY(tick)}, Colors.GRID, 1);
            canvas.drawText(
                    left - 5,
                    toPixelY(tick) + 4,
                    Anchor.END,
                    TICK_FONT_SIZE,
                    Colors.SECONDARY_TEXT,
                    tickFormatter.apply(tick));
        }
        return this;
    }

    Panel drawTitle(String text) {
        canvas.drawText(left, top - 10, Anchor.START, TITLE_FONT_SIZE, Colors.FOREGROUND, text);
        return this;
    }

    void drawXLabel(String text) {
        canvas.drawText(left + width / 2, top + height + 33, Anchor.MIDDLE, LABEL_FONT_SIZE, Colors.FOREGROUND, text);
    }

    /** Draws the y-axis label {@code offset} pixels to the left of the panel. */
    void drawYLabel(String text, double offset) {
        canvas.drawText(left - offset, top + height / 2, Anchor.VERTICAL, LABEL_FONT_SIZE, Colors.FOREGROUND, text);
    }

    void drawPolyline(double[] x, double[] y, int color) {
        canvas.drawPolyline(
                Arrays.stream(x).map(this::toPixelX).toArray(),
                Arrays.stream(y).map(this::toPixelY).toArray(),
                color,
                1.5);
    }

    /** Fills the area between {@code lower} and {@code upper}. */
    void fillBetween(double[] x, double[] lower, double[] upper, int color, double opacity) {
        int count = x.length;
        double[] xs = new double[2 * count], ys = new double[2 * count];
        Arrays.setAll(xs, k -> toPixelX(x[k < count ? k : 2 * count - 1 - k]));
        Arrays.setAll(ys, k -> toPixelY(k < count ? upper[k] : lower[2 * count - 1 - k]));
        canvas.fillPolygon(xs, ys, color, opacity);
    }
}
