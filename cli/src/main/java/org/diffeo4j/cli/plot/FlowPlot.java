package org.diffeo4j.cli.plot;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.diffeo4j.cli.plot.Canvas.Anchor;

/**
 * Plots the same points at several times of a flow, in up to two projections each, as in Figure 1 of Younes's paper.
 */
final class FlowPlot extends Plot {
    /** The fraction of points at each end of an axis that may be excluded from its range as outliers. */
    static final double OUTLIER_FRACTION = 0.01;

    private static final int LEFT_MARGIN = 26,
            RIGHT_MARGIN = 16,
            TICK_LABEL_WIDTH = 38,
            TITLE_HEIGHT = 30,
            BOTTOM_MARGIN = 44,
            PANEL_GAP = 12;
    private static final int PANEL_SIZE = 220, SINGLE_SNAPSHOT_PANEL_SIZE = 290;

    /** Limits the ratio between the spans of two axes, so that a direction with almost no variance appears flat. */
    private static final double MAX_SPAN_RATIO = 4;

    /**
     * The projected points at one time.
     *
     * @param coordinates the coordinates of the points along each of the three basis axes
     */
    record Snapshot(String title, double[][] coordinates) {}

    private final String caption;
    private final ProjectionBasis basis;
    private final ColorMapping colorMapping;
    private final List<Snapshot> snapshots;
    private final int viewCount;
    private final int panelSize;

    /** The two views of a single snapshot are laid out horizontally, and those of several snapshots vertically. */
    private final boolean singleSnapshot;

    FlowPlot(String caption, ProjectionBasis basis, ColorMapping colorMapping, List<Snapshot> snapshots) {
        this.caption = caption;
        this.basis = basis;
        this.colorMapping = colorMapping;
        this.snapshots = snapshots;
        viewCount = basis.directions().length > 2 ? 2 : 1;
        singleSnapshot = snapshots.size() == 1;
        panelSize = singleSnapshot ? SINGLE_SNAPSHOT_PANEL_SIZE : PANEL_SIZE;
    }

    static double computePointRadius(int pointCount) {
        return Math.clamp(11 / Math.pow(pointCount, 0.25), 0.8, 3.5);
    }

    @Override
    int getWidth() {
        return (singleSnapshot
                        ? viewCount * (LEFT_MARGIN + TICK_LABEL_WIDTH + panelSize)
                        : LEFT_MARGIN + snapshots.size() * (TICK_LABEL_WIDTH + panelSize))
                + RIGHT_MARGIN;
    }

    @Override
    int getHeight() {
        int marginalHeight = colorMapping.getMarginalHeight();
        return getHeaderHeight()
                + (singleSnapshot ? 1 : viewCount) * (panelSize + PANEL_GAP)
                + (marginalHeight > 0 ? marginalHeight : -PANEL_GAP)
                + BOTTOM_MARGIN;
    }

    @Override
    void draw(Canvas canvas) {
        int left = LEFT_MARGIN + TICK_LABEL_WIDTH;
        canvas.drawText(
                left, 22, Anchor.START, Panel.LABEL_FONT_SIZE, Colors.SECONDARY_TEXT, TextLabels.truncate(caption, (int)
                        (getLegendWidth() / 6.5)));
        colorMapping.drawLegend(canvas, left, TITLE_HEIGHT, getLegendWidth());
        for (int k = 0; k < snapshots.size(); k++) {
            for (int view = 0; view < viewCount; view++) {
                drawView(canvas, k, view);
            }
        }
    }

    private void drawView(Canvas canvas, int column, int view) {
        Snapshot snapshot = snapshots.get(column);
        List<AxisRange> ranges = Arrays.stream(snapshot.coordinates)
                .map(values -> AxisRange.ofTrimmed(values, OUTLIER_FRACTION))
                .toList();
        double minSpan = ranges.stream()
                        .limit(Math.max(1, basis.directions().length))
                        .mapToDouble(AxisRange::getSpan)
                        .max()
                        .orElseThrow()
                / MAX_SPAN_RATIO;
        AxisRange xRange = ranges.getFirst().withMinSpan(minSpan).withPadding(),
                yRange = ranges.get(1 + view).withMinSpan(minSpan).withPadding();
        int left = LEFT_MARGIN
                + TICK_LABEL_WIDTH
                + (singleSnapshot
                        ? view * (LEFT_MARGIN + TICK_LABEL_WIDTH + panelSize)
                        : column * (TICK_LABEL_WIDTH + panelSize));
        int top = getHeaderHeight() + (singleSnapshot ? 0 : view * (panelSize + PANEL_GAP)),
                marginalHeight = colorMapping.getMarginalHeight();
        boolean isBottomRow = singleSnapshot || view == viewCount - 1;
        Panel panel = new Panel(canvas, left, top, panelSize, panelSize, xRange, yRange)
                .drawXGrid(0, isBottomRow && marginalHeight == 0)
                .drawYGrid();
        if (view == 0) {
            panel.drawTitle(snapshot.title);
        }
        if (column == 0 && basis.directions().length > 1) {
            panel.drawYLabel(basis.getAxisLabel(1 + view), TICK_LABEL_WIDTH + 6);
        }
        double[] x = snapshot.coordinates[0], y = snapshot.coordinates[1 + view];
        drawPoints(
                panel,
                x,
                y,
                snapshot.coordinates[2 - view],
                ranges.get(2 - view).withMinSpan(minSpan));
        colorMapping.drawAnnotations(panel, x, y);
        if (isBottomRow && marginalHeight > 0) {
            colorMapping.drawMarginal(canvas, left, top + panelSize + PANEL_GAP, panelSize, xRange, x);
            panel = new Panel(canvas, left, top + panelSize + PANEL_GAP, panelSize, marginalHeight, xRange, yRange);
            if (column == 0) {
                panel.drawYLabel(colorMapping.getMarginalLabel(), TICK_LABEL_WIDTH + 6);
            }
        }
        if (isBottomRow) {
            panel.drawXLabel(basis.getAxisLabel(0));
        }
    }

    /** Draws from back to front, with nearer points larger and more saturated. */
    private void drawPoints(Panel panel, double[] x, double[] y, double[] depth, AxisRange depthRange) {
        double radius = computePointRadius(x.length) * Math.sqrt((double) panelSize / PANEL_SIZE);
        IntStream.range(0, x.length)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> depth[i]))
                .forEachOrdered(i -> {
                    double proximity = viewCount == 1 ? 0.8 : depthRange.normalize(depth[i]);
                    int color = Colors.interpolate(
                            colorMapping.getColor(i), Colors.BACKGROUND, colorMapping.getDepthFade() * (1 - proximity));
                    panel.canvas()
                            .fillCircle(
                                    panel.toPixelX(x[i]),
                                    panel.toPixelY(y[i]),
                                    radius * (0.8 + 0.4 * proximity),
                                    color);
                });
    }

    private int getHeaderHeight() {
        return 2 * TITLE_HEIGHT + colorMapping.getLegendHeight(getLegendWidth()) + 4;
    }

    private double getLegendWidth() {
        return getWidth() - LEFT_MARGIN - TICK_LABEL_WIDTH - RIGHT_MARGIN;
    }
}
