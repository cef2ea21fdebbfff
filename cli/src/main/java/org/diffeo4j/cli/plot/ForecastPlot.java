package org.diffeo4j.cli.plot;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.Forecast;
import org.diffeo4j.cli.plot.Canvas.Anchor;

/** Plots the recent history, the forecast and the 95% interval of each series. */
public final class ForecastPlot extends Plot {
    private static final int WIDTH = 900,
            PANEL_HEIGHT = 300,
            LEFT_MARGIN = 70,
            RIGHT_MARGIN = 20,
            TOP_MARGIN = 36,
            BOTTOM_MARGIN = 30;
    private static final int MIN_HISTORY_LENGTH = 100, MAX_NAME_LENGTH = 60;

    private final List<String> seriesNames;
    private final double[][] history;
    private final double[][] futureRows;
    private final Forecast forecast;

    /** Creates a plot in which {@code forecast} predicts {@code futureRows}, whose unobserved values are NaN. */
    public ForecastPlot(List<String> seriesNames, double[][] history, double[][] futureRows, Forecast forecast) {
        this.seriesNames = seriesNames;
        this.history = history;
        this.futureRows = futureRows;
        this.forecast = forecast;
    }

    @Override
    int getWidth() {
        return WIDTH;
    }

    @Override
    int getHeight() {
        return PANEL_HEIGHT * seriesNames.size();
    }

    @Override
    void draw(Canvas canvas) {
        for (int seriesIndex = 0; seriesIndex < seriesNames.size(); seriesIndex++) {
            drawSeries(canvas, seriesIndex);
        }
    }

    private void drawSeries(Canvas canvas, int seriesIndex) {
        int startRow = Math.max(0, history.length - Math.max(MIN_HISTORY_LENGTH, 2 * futureRows.length)),
                endRow = history.length + futureRows.length;
        double[] observed = Stream.concat(Arrays.stream(history).skip(startRow), Arrays.stream(futureRows))
                .mapToDouble(row -> row[seriesIndex])
                .toArray();
        double[] lower = forecast.lower(seriesIndex), upper = forecast.upper(seriesIndex);
        AxisRange yRange = AxisRange.of(Stream.of(observed, lower, upper)
                .flatMapToDouble(Arrays::stream)
                .toArray());
        int top = seriesIndex * PANEL_HEIGHT + TOP_MARGIN;
        Panel panel = new Panel(
                canvas,
                LEFT_MARGIN,
                top,
                WIDTH - LEFT_MARGIN - RIGHT_MARGIN,
                PANEL_HEIGHT - TOP_MARGIN - BOTTOM_MARGIN,
                new AxisRange(startRow - 0.5, endRow - 0.5),
                yRange.withPadding());
        panel.drawTitle(TextLabels.truncate(seriesNames.get(seriesIndex), MAX_NAME_LENGTH))
                .drawXGrid(1, true)
                .drawYGrid();
        canvas.drawText(
                WIDTH - RIGHT_MARGIN,
                top - 10,
                Anchor.END,
                Panel.LABEL_FONT_SIZE,
                Colors.BLUE,
                "forecast and 95% interval, by row");
        double[] forecastTimes = createTimeAxis(history.length, endRow), bandTimes = forecastTimes;
        if (forecastTimes.length == 1) {
            // A band over a single time step would have zero width.
            bandTimes = new double[] {forecastTimes[0] - 0.5, forecastTimes[0] + 0.5};
            lower = new double[] {lower[0], lower[0]};
            upper = new double[] {upper[0], upper[0]};
        }
        panel.fillBetween(bandTimes, lower, upper, Colors.BLUE, 0.2);
        panel.drawPolyline(createTimeAxis(startRow, endRow), observed, Colors.FOREGROUND);
        panel.drawPolyline(forecastTimes, forecast.mean(seriesIndex), Colors.BLUE);
    }

    private static double[] createTimeAxis(int from, int to) {
        return IntStream.range(from, to).asDoubleStream().toArray();
    }
}
