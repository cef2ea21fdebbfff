package org.diffeo4j.perf.support;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.imageio.ImageIO;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYChartBuilder;
import org.knowm.xchart.XYSeries;
import org.knowm.xchart.style.Styler;
import org.knowm.xchart.style.lines.SeriesLines;
import org.knowm.xchart.style.markers.SeriesMarkers;

/**
 * A grid of line charts. Rendering is deferred until {@link #write}, so benchmarks can run on a machine without fonts.
 */
public final class Figure {
    private static final int DEFAULT_PANEL_WIDTH = 440, PANEL_HEIGHT = 420;
    private static final Color[] COLORS = {new Color(0x0072B2), new Color(0xD55E00), new Color(0x009E73), Color.GRAY};

    public enum Axes {
        LINEAR,
        LOG_Y,
        /** The y axis is linear and starts at 0. */
        LOG_X,
        LOG_LOG
    }

    private record Line(String name, double[] x, double[] y, boolean dashed) {}

    private record Panel(String title, String xTitle, String yTitle, Axes axes, List<Line> lines) {}

    private final List<Panel> panels = new ArrayList<>();
    private final int maxColumns;
    private final int panelWidth;

    /** Creates a figure with a single row of panels. */
    public Figure() {
        this(Integer.MAX_VALUE, DEFAULT_PANEL_WIDTH);
    }

    /** @param panelWidth the width of each panel, in pixels */
    public Figure(int maxColumns, int panelWidth) {
        this.maxColumns = maxColumns;
        this.panelWidth = panelWidth;
    }

    public Figure addPanel(String title, String xTitle, String yTitle, Axes axes) {
        panels.add(new Panel(title, xTitle, yTitle, axes, new ArrayList<>()));
        return this;
    }

    /** Adds a line to the last panel. */
    public Figure addLine(String name, double[] x, double[] y) {
        panels.getLast().lines.add(new Line(name, x, y, false));
        return this;
    }

    public Figure addDashedLine(String name, double[] x, double[] y) {
        panels.getLast().lines.add(new Line(name, x, y, true));
        return this;
    }

    /** Adds a dashed horizontal line over the x range of the last panel's first line. */
    public Figure addHorizontalLine(String name, double y) {
        double[] x = panels.getLast().lines.getFirst().x;
        return addDashedLine(name, x, Arrays.stream(x).map(_ -> y).toArray());
    }

    public void write(Path file) throws IOException {
        System.setProperty("java.awt.headless", "true");
        int columnCount = Math.min(maxColumns, panels.size());
        BufferedImage image = new BufferedImage(
                panelWidth * columnCount,
                PANEL_HEIGHT * Math.ceilDiv(panels.size(), columnCount),
                BufferedImage.TYPE_INT_RGB);
        Graphics2D canvas = image.createGraphics();
        for (int k = 0; k < panels.size(); k++) {
            canvas.drawImage(
                    BitmapEncoder.getBufferedImage(createChart(panels.get(k))),
                    k % columnCount * panelWidth,
                    k / columnCount * PANEL_HEIGHT,
                    null);
        }
        canvas.dispose();
        try (OutputStream out = Files.newOutputStream(file)) {
            ImageIO.write(image, "png", out);
        }
    }

    private XYChart createChart(Panel panel) {
        XYChart chart = new XYChartBuilder()
                .width(panelWidth)
                .height(PANEL_HEIGHT)
                .title(panel.title)
                .xAxisTitle(panel.xTitle)
                .yAxisTitle(panel.yTitle)
                .build();
        chart.getStyler()
                .setYAxisLogarithmic(panel.axes == Axes.LOG_Y || panel.axes == Axes.LOG_LOG)
                .setXAxisTickMarkSpacingHint(60)
                .setYAxisLogarithmicDecadeOnly(true)
                .setLegendPosition(Styler.LegendPosition.OutsideS)
                .setLegendBorderColor(Color.WHITE)
                .setChartBackgroundColor(Color.WHITE)
                .setSeriesColors(COLORS);
        if (panel.axes == Axes.LOG_X) {
            chart.getStyler().setYAxisMin(0.0).setYAxisDecimalPattern("0.###");
        }
        boolean isLog2X = panel.axes == Axes.LOG_X || panel.axes == Axes.LOG_LOG;
        if (isLog2X) {
            // XChart's built-in logarithmic axis labels only powers of ten.
            chart.getStyler()
                    .setXAxisTickLabelsFormattingFunction(exponent ->
                            exponent == Math.rint(exponent) ? Long.toString(1L << exponent.intValue()) : " ");
        }
        double[] firstLineX = panel.lines.getFirst().x;
        double labelInterval = firstLineX[firstLineX.length - 1] / 5;
        if (!isLog2X && labelInterval > 1) {
            // By default XChart labels every tick, and the labels overlap.
            chart.getStyler()
                    .setXAxisTickLabelsFormattingFunction(
                            value -> value % labelInterval == 0 ? Long.toString(value.longValue()) : " ");
        }
        for (Line line : panel.lines) {
            double[] x = Arrays.stream(line.x)
                    .map(value -> isLog2X ? Math.log(value) / Math.log(2) : value)
                    .toArray();
            XYSeries series = chart.addSeries(line.name, x, line.y);
            series.setMarker(line.dashed || line.x.length > 30 ? SeriesMarkers.NONE : SeriesMarkers.CIRCLE);
            series.setLineStyle(line.dashed ? SeriesLines.DASH_DASH : SeriesLines.SOLID);
            if (line.dashed) {
                series.setLineColor(Color.GRAY);
            }
        }
        return chart;
    }
}
