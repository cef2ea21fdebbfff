package org.diffeo4j.cli.plot;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Plots training metrics against elapsed time, in one panel per metric. */
public final class CurvePlot extends Plot {
    private static final int PANEL_WIDTH = 450,
            HEIGHT = 320,
            LEFT_MARGIN = 62,
            RIGHT_MARGIN = 20,
            TOP_MARGIN = 36,
            BOTTOM_MARGIN = 44;

    /** Positive values use a logarithmic axis if the ratio of maximum to minimum exceeds this. */
    private static final double MIN_LOG_SCALE_RATIO = 10;

    /** A metric with one value per time, which is NaN where missing. */
    public record Curve(String name, double[] values) {}

    private final double[] seconds;
    private final List<Curve> curves;

    public CurvePlot(double[] seconds, List<Curve> curves) {
        this.seconds = seconds;
        this.curves = curves.stream()
                .filter(curve -> Arrays.stream(curve.values).anyMatch(Double::isFinite))
                .toList();
    }

    @Override
    int getWidth() {
        return PANEL_WIDTH * Math.max(1, curves.size());
    }

    @Override
    int getHeight() {
        return HEIGHT;
    }

    @Override
    void draw(Canvas canvas) {
        for (int k = 0; k < curves.size(); k++) {
            double[] values = curves.get(k).values;
            AxisRange linearRange = AxisRange.of(values);
            boolean logarithmic = linearRange.min() > 0 && linearRange.max() > MIN_LOG_SCALE_RATIO * linearRange.min();
            double[] yValues =
                    logarithmic ? Arrays.stream(values).map(Math::log10).toArray() : values;
            AxisRange yRange = AxisRange.of(yValues).withPadding();
            Panel panel = new Panel(
                    canvas,
                    k * PANEL_WIDTH + LEFT_MARGIN,
                    TOP_MARGIN,
                    PANEL_WIDTH - LEFT_MARGIN - RIGHT_MARGIN,
                    HEIGHT - TOP_MARGIN - BOTTOM_MARGIN,
                    AxisRange.of(seconds),
                    yRange);
            panel.drawTitle(curves.get(k).name).drawXGrid(0, true).drawXLabel("seconds");
            if (logarithmic) {
                panel.drawYGrid(computeLogTicks(yRange), tick -> AxisRange.formatTick(Math.pow(10, tick)));
            } else {
                panel.drawYGrid();
            }
            panel.drawPolyline(seconds, yValues, Colors.getClassColor(k));
        }
    }

    private static double[] computeLogTicks(AxisRange range) {
        if (range.getSpan() > 3) {
            return range.computeTicks(8, 1);
        }
        return IntStream.rangeClosed((int) Math.floor(range.min()), (int) range.max())
                .boxed()
                .flatMapToDouble(exponent -> IntStream.of(1, 2, 5).mapToDouble(digit -> exponent + Math.log10(digit)))
                .filter(tick -> tick >= range.min() && tick <= range.max())
                .toArray();
    }
}
