package org.diffeo4j.cli.plot;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.data.Table;

/** Creates the plots of a set of rows under a model's flow, in one projection basis for all times. */
public final class FlowScene {
    private static final int ANIMATION_STEP_COUNT = 40;

    /** With at most this many classes, the log-odds span a plane that is perpendicular to all decision boundaries. */
    private static final int MAX_LOG_ODDS_CLASSES = 3;

    private static final double GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

    private final Model model;
    private final Table rows;
    private final ColorMapping colorMapping;
    private final String caption;
    private final ProjectionBasis basis;
    private final boolean hasDisplacement;

    public FlowScene(Model model, Table rows, ColorMapping colorMapping, String caption) {
        this.model = model;
        this.rows = rows;
        this.colorMapping = colorMapping;
        this.caption = caption;
        double[][] initialPoints = model.transform(rows, 0), finalPoints = model.transform(rows, 1);
        hasDisplacement = !Arrays.deepEquals(initialPoints, finalPoints);
        basis = ProjectionBasis.of(List.of(initialPoints, finalPoints), computeScores());
    }

    /** Returns whether the model has a flow that moves these rows. */
    public boolean hasDisplacement() {
        return hasDisplacement;
    }

    /**
     * Returns the frames of an animation for GIF, and otherwise a single plot with a snapshot at each of {@code times}.
     */
    public List<? extends Plot> createPlots(PlotFormat format, List<Double> times) {
        if (!hasDisplacement) {
            return List.of(createPlot(List.of(createSnapshot("no flow", 1))));
        }
        if (format != PlotFormat.GIF) {
            return List.of(createPlot(times.stream()
                    .map(time -> createSnapshot("t = " + AxisRange.formatTick(time), time))
                    .toList()));
        }
        return IntStream.rangeClosed(0, ANIMATION_STEP_COUNT)
                // Most of the class separation happens early in the flow, so the time grows quadratically with the
                // frame index.
                .mapToDouble(step -> Math.pow((double) step / ANIMATION_STEP_COUNT, 2))
                .mapToObj(time ->
                        createPlot(List.of(createSnapshot(String.format(Locale.ROOT, "t = %.2f", time), time))))
                .toList();
    }

    private FlowPlot createPlot(List<FlowPlot.Snapshot> snapshots) {
        return new FlowPlot(caption, basis, colorMapping, snapshots);
    }

    private FlowPlot.Snapshot createSnapshot(String title, double time) {
        return new FlowPlot.Snapshot(title, basis.project(model.transform(rows, time)));
    }

    /** Returns up to three scores per row, derived from the model's predictions. A regressor uses its first target. */
    private double[][] computeScores() {
        return switch (model) {
            case ClassifierModel classifier ->
                Arrays.stream(classifier.probabilities(rows))
                        .map(row ->
                                row.length <= MAX_LOG_ODDS_CLASSES ? computeLogOdds(row) : computeExpectedPosition(row))
                        .toArray(double[][]::new);
            case RegressorModel regressor ->
                Arrays.stream(regressor.predictAll(rows))
                        .map(targets -> new double[] {targets[0]})
                        .toArray(double[][]::new);
        };
    }

    /** The log-odds are linear in the input of a linear head. */
    private static double[] computeLogOdds(double[] probabilities) {
        return Arrays.stream(probabilities)
                .skip(1)
                .map(p -> Math.log(p + Double.MIN_NORMAL) - Math.log(probabilities[0] + Double.MIN_NORMAL))
                .toArray();
    }

    /**
     * Places the classes on a golden-angle spiral, each at a distinct depth, and returns the probability-weighted
     * position. With many classes, the leading directions of the logits would separate only a few and overlap the rest.
     */
    private static double[] computeExpectedPosition(double[] probabilities) {
        double[] position = new double[3];
        for (int label = 0; label < probabilities.length; label++) {
            double radius = probabilities[label] * Math.sqrt(label + 0.5), angle = label * GOLDEN_ANGLE;
            position[0] += radius * Math.cos(angle);
            position[1] += radius * Math.sin(angle);
            position[2] += probabilities[label] * label;
        }
        return position;
    }
}
