package org.diffeo4j.cli.plot;

import org.diffeo4j.cli.plot.Canvas.Anchor;

/** Colors points by a numeric target, and adds a marginal plot of the target against the first axis. */
public final class TargetColorMapping extends ColorMapping {
    private static final int COLOR_BAR_WIDTH = 320,
            COLOR_BAR_SEGMENT_COUNT = 64,
            MARGINAL_HEIGHT = 130,
            MAX_NAME_LENGTH = 18;

    private final String name;
    private final double[] values;
    private final AxisRange range;

    /** Creates a mapping from one value per point, which is NaN where missing. */
    public TargetColorMapping(String name, double[] values) {
        this.name = name;
        this.values = values;
        range = AxisRange.ofTrimmed(values, FlowPlot.OUTLIER_FRACTION);
    }

    @Override
    int getColor(int pointIndex) {
        return Double.isNaN(values[pointIndex])
                ? Colors.UNKNOWN
                : Colors.sampleColormap(range.normalize(values[pointIndex]));
    }

    @Override
    double getDepthFade() {
        return 0;
    }

    @Override
    int getLegendHeight(double width) {
        return 30;
    }

    @Override
    void drawLegend(Canvas canvas, double left, double top, double width) {
        double barWidth = Math.min(COLOR_BAR_WIDTH, width), segmentWidth = barWidth / COLOR_BAR_SEGMENT_COUNT;
        for (int k = 0; k < COLOR_BAR_SEGMENT_COUNT; k++) {
            // Each segment extends to the end of the bar, so that antialiasing leaves no gap between segments.
            canvas.fillRectangle(
                    left + k * segmentWidth,
                    top + 3,
                    barWidth - k * segmentWidth,
                    9,
                    Colors.sampleColormap((k + 0.5) / COLOR_BAR_SEGMENT_COUNT),
                    1);
        }
        for (double tick : range.computeTicks(barWidth / 60, 0)) {
            canvas.drawText(
                    left + barWidth * range.normalize(tick),
                    top + 26,
                    Anchor.MIDDLE,
                    Panel.TICK_FONT_SIZE,
                    Colors.SECONDARY_TEXT,
                    AxisRange.formatTick(tick));
        }
    }

    @Override
    void drawAnnotations(Panel panel, double[] x, double[] y) {}

    @Override
    int getMarginalHeight() {
        return MARGINAL_HEIGHT;
    }

    @Override
    String getMarginalLabel() {
        return TextLabels.truncate(name, MAX_NAME_LENGTH);
    }

    @Override
    void drawMarginal(Canvas canvas, double left, double top, double width, AxisRange xRange, double[] x) {
        Panel panel = new Panel(canvas, left, top, width, MARGINAL_HEIGHT, xRange, range.withPadding())
                .drawXGrid(0, true)
                .drawYGrid();
        for (int i = 0; i < x.length; i++) {
            if (!Double.isNaN(values[i])) {
                canvas.fillCircle(
                        panel.toPixelX(x[i]),
                        panel.toPixelY(values[i]),
                        0.8 * FlowPlot.computePointRadius(x.length),
                        getColor(i));
            }
        }
    }
}
