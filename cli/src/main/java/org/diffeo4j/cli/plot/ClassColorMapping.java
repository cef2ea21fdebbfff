package org.diffeo4j.cli.plot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.diffeo4j.cli.plot.Canvas.Anchor;

/** Colors points by class, and adds histograms for two classes or in-plot class names for many. */
public final class ClassColorMapping extends ColorMapping {
    private static final int MAX_LEGEND_ENTRIES = 40, MAX_NAME_LENGTH = 28, LINE_HEIGHT = 18;
    private static final int MIN_CLASSES_FOR_ANNOTATIONS = 5, MAX_ANNOTATION_LENGTH = 10;
    private static final int BIN_COUNT = 40, MARGINAL_HEIGHT = 56;

    /** A legend entry, positioned relative to the top left corner of the legend. */
    private record LegendEntry(String name, int color, double x, int lineIndex) {}

    private final List<String> classes;
    private final int[] labels;

    /** The indices of the classes that have points, followed by -1 if any point has no class. */
    private final int[] presentLabels;

    /** Creates a mapping from {@code labels}, which holds each point's index in {@code classes}, or -1. */
    public ClassColorMapping(List<String> classes, int[] labels) {
        this.classes = classes;
        this.labels = labels;
        presentLabels = IntStream.concat(
                        Arrays.stream(labels)
                                .filter(label -> label >= 0)
                                .distinct()
                                .sorted(),
                        Arrays.stream(labels).filter(label -> label < 0).limit(1))
                .toArray();
    }

    @Override
    int getColor(int pointIndex) {
        return getLabelColor(labels[pointIndex]);
    }

    @Override
    double getDepthFade() {
        // With many classes, a faded color could be mistaken for the color of another class.
        return classes.size() < MIN_CLASSES_FOR_ANNOTATIONS ? 0.55 : 0;
    }

    @Override
    int getLegendHeight(double width) {
        return LINE_HEIGHT * (layoutLegend(width).getLast().lineIndex + 1);
    }

    @Override
    void drawLegend(Canvas canvas, double left, double top, double width) {
        for (LegendEntry entry : layoutLegend(width)) {
            double y = top + LINE_HEIGHT * (entry.lineIndex + 0.5);
            canvas.fillCircle(left + entry.x + 5, y, 4.5, entry.color);
            canvas.drawText(
                    left + entry.x + 14, y + 4, Anchor.START, Panel.LABEL_FONT_SIZE, Colors.FOREGROUND, entry.name);
        }
    }

    /** Draws each class name at the median of its points, unless it would overlap another name. */
    @Override
    void drawAnnotations(Panel panel, double[] x, double[] y) {
        if (presentLabels.length < MIN_CLASSES_FOR_ANNOTATIONS) {
            return;
        }
        List<double[]> occupiedBoxes = new ArrayList<>();
        for (int label : Arrays.stream(presentLabels)
                .filter(label -> label >= 0)
                .limit(MAX_LEGEND_ENTRIES)
                .toArray()) {
            String annotation = TextLabels.truncate(classes.get(label), MAX_ANNOTATION_LENGTH);
            double halfWidth = TextLabels.estimateWidth(annotation, Panel.TICK_FONT_SIZE) / 2 + 2,
                    centerY = panel.toPixelY(computeClassMedian(y, label));
            double centerX = Math.clamp(
                    panel.toPixelX(computeClassMedian(x, label)),
                    panel.left() + halfWidth,
                    panel.left() + panel.width() - halfWidth);
            if (occupiedBoxes.stream()
                    .allMatch(box ->
                            Math.abs(box[0] - centerX) > box[2] + halfWidth || Math.abs(box[1] - centerY) > 13)) {
                occupiedBoxes.add(new double[] {centerX, centerY, halfWidth});
                panel.canvas()
                        .fillRectangle(centerX - halfWidth, centerY - 6.5, 2 * halfWidth, 13, Colors.BACKGROUND, 0.8);
                panel.canvas()
                        .drawText(
                                centerX,
                                centerY + 4,
                                Anchor.MIDDLE,
                                Panel.TICK_FONT_SIZE,
                                Colors.interpolate(getLabelColor(label), Colors.FOREGROUND, 0.4),
                                annotation);
            }
        }
    }

    @Override
    int getMarginalHeight() {
        return classes.size() == 2 ? MARGINAL_HEIGHT : 0;
    }

    @Override
    String getMarginalLabel() {
        return "share";
    }

    /** Each class's histogram is normalized to sum to 1, so that a rare class is visible. */
    @Override
    void drawMarginal(Canvas canvas, double left, double top, double width, AxisRange xRange, double[] x) {
        double[][] frequencies = new double[2][BIN_COUNT];
        for (int label = 0; label < 2; label++) {
            double[] classValues = selectClassValues(x, label);
            for (double value : classValues) {
                frequencies[label][Math.min(BIN_COUNT - 1, (int) (xRange.normalize(value) * BIN_COUNT))] +=
                        1.0 / classValues.length;
            }
        }
        double maxFrequency =
                Arrays.stream(frequencies).flatMapToDouble(Arrays::stream).reduce(1.0 / BIN_COUNT, Math::max);
        Panel panel = new Panel(canvas, left, top, width, MARGINAL_HEIGHT, xRange, new AxisRange(0, maxFrequency))
                .drawXGrid(0, true);
        double[] binEdges = new double[2 * BIN_COUNT],
                baseline = new double[2 * BIN_COUNT],
                heights = new double[2 * BIN_COUNT];
        Arrays.setAll(binEdges, k -> xRange.min() + xRange.getSpan() * Math.ceilDiv(k, 2) / BIN_COUNT);
        for (int label = 0; label < 2; label++) {
            double[] classValues = frequencies[label];
            Arrays.setAll(heights, k -> classValues[k / 2]);
            panel.fillBetween(binEdges, baseline, heights, getLabelColor(label), 0.6);
        }
    }

    private List<LegendEntry> layoutLegend(double width) {
        List<LegendEntry> entries = new ArrayList<>();
        double x = 0;
        for (int k = 0, lineIndex = 0; k < Math.min(presentLabels.length, MAX_LEGEND_ENTRIES + 1); k++) {
            boolean isOverflowEntry = k == MAX_LEGEND_ENTRIES && presentLabels.length > MAX_LEGEND_ENTRIES + 1;
            String name = isOverflowEntry
                    ? "and " + (presentLabels.length - k) + " more"
                    : presentLabels[k] < 0
                            ? "missing, or new to the model"
                            : TextLabels.truncate(classes.get(presentLabels[k]), MAX_NAME_LENGTH);
            double entryWidth = 14 + TextLabels.estimateWidth(name, Panel.LABEL_FONT_SIZE);
            if (x > 0 && x + entryWidth > width) {
                x = 0;
                lineIndex++;
            }
            entries.add(new LegendEntry(
                    name, isOverflowEntry ? Colors.BACKGROUND : getLabelColor(presentLabels[k]), x, lineIndex));
            x += entryWidth + 12;
        }
        return entries;
    }

    private double computeClassMedian(double[] values, int label) {
        double[] classValues = selectClassValues(values, label);
        Arrays.sort(classValues);
        return classValues[classValues.length / 2];
    }

    private double[] selectClassValues(double[] values, int label) {
        return IntStream.range(0, labels.length)
                .filter(i -> labels[i] == label)
                .mapToDouble(i -> values[i])
                .toArray();
    }

    private static int getLabelColor(int label) {
        return label < 0 ? Colors.UNKNOWN : Colors.getClassColor(label);
    }
}
