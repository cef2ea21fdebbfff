package org.diffeo4j.perf.gp;

import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntFunction;
import org.diffeo4j.pde.EllipticOperator;
import org.diffeo4j.pde.Recovery;
import org.diffeo4j.perf.support.Figure;
import org.diffeo4j.perf.support.Figure.Axes;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.Statistics;

/**
 * Recovers a solution of -div(a∇u) = g, where a is rough at every scale, with kernels adapted to a and with an
 * unadapted kernel.
 */
final class HomogenizationExperiment {
    private static final int GRID_SIZE_1D = 16_384, GRID_SIZE_2D = 256;

    private HomogenizationExperiment() {}

    static Figure run() {
        Figure figure = new Figure();
        Markdown.printHeader(
                "d",
                "kernel",
                "measurements",
                "relative L² error at the most",
                "exponent in N",
                "-2/d or faster, to 10%");
        compareKernels(figure, 1, new int[] {8, 16, 32, 64, 128, 256});
        compareKernels(figure, 2, new int[] {4, 8, 16, 32});
        return figure;
    }

    private static void compareKernels(Figure figure, int dimension, int[] axisCounts) {
        int octaveCount = dimension == 1 ? 12 : 6;
        EllipticOperator roughOperator = createOperator(dimension, (x, y) -> computeCoefficient(x, y, octaveCount)),
                laplacian = createOperator(dimension, (_, _) -> 1);
        // The source term is discontinuous, so it is in L² but has little additional regularity.
        double[] u = roughOperator.solve(flatten(evaluateOnGrid(
                dimension, (x, y) -> Math.cos(3 * x + y) + (x + 0.3 * y > 0.57 ? 1 : 0))));
        double[] measurementCounts = Arrays.stream(axisCounts)
                .mapToDouble(axisCount -> Math.pow(axisCount, dimension))
                .toArray();
        double[] splineErrors = computeRelativeErrors(
                u, axisCounts, axisCount -> roughOperator.roughSplines(roughOperator.points(axisCount)));
        double[] gambletErrors = computeRelativeErrors(
                u, axisCounts, axisCount -> roughOperator.gamblets(roughOperator.averages(axisCount)));
        double[] unadaptedErrors =
                computeRelativeErrors(u, axisCounts, axisCount -> laplacian.roughSplines(laplacian.points(axisCount)));
        figure.addPanel("Rough coefficient, d = " + dimension, "measurements N", "relative L² error", Axes.LOG_LOG);
        reportConvergence(figure, dimension, "rough polyharmonic splines", measurementCounts, splineErrors);
        reportConvergence(figure, dimension, "polyharmonic splines, unadapted", measurementCounts, unadaptedErrors);
        reportConvergence(figure, dimension, "gamblets, from averages", measurementCounts, gambletErrors);
        figure.addDashedLine(
                "N^(-2/d)",
                measurementCounts,
                Arrays.stream(measurementCounts)
                        .map(n -> splineErrors[0] * Math.pow(n / measurementCounts[0], -2.0 / dimension))
                        .toArray());
    }

    private static void reportConvergence(
            Figure figure, int dimension, String name, double[] measurementCounts, double[] errors) {
        double exponent = Statistics.fitPowerLawExponent(measurementCounts, errors);
        Markdown.printRow(
                dimension,
                name,
                "%.0f to %.0f".formatted(measurementCounts[0], measurementCounts[measurementCounts.length - 1]),
                "%.2e".formatted(errors[errors.length - 1]),
                exponent,
                exponent <= -0.9 * 2 / dimension);
        figure.addLine(name, measurementCounts, errors);
    }

    private static double[] computeRelativeErrors(double[] u, int[] axisCounts, IntFunction<Recovery> recoveryFactory) {
        return Arrays.stream(axisCounts)
                .mapToObj(recoveryFactory)
                .mapToDouble(recovery -> ErrorMetrics.computeRmse(u, recovery.recover(recovery.measure(u)))
                        / ErrorMetrics.computeRmse(u, new double[u.length]))
                .toArray();
    }

    /** Returns a product of sinusoids, two per octave, so that there is no scale separation. */
    private static double computeCoefficient(double x, double y, int octaveCount) {
        double product = 1;
        for (int k = 1; k <= octaveCount; k++) {
            double frequency = Math.PI * Math.pow(1.93, k);
            product *= (1 + 0.5 * Math.cos(frequency * (x + y))) * (1 + 0.5 * Math.sin(frequency * (y - 1.7 * x)));
        }
        return product;
    }

    private static EllipticOperator createOperator(int dimension, DoubleBinaryOperator coefficient) {
        double[][] cells = evaluateOnGrid(dimension, coefficient);
        return dimension == 1 ? EllipticOperator.of(flatten(cells)) : EllipticOperator.of(cells);
    }

    private static double[][] evaluateOnGrid(int dimension, DoubleBinaryOperator function) {
        double[][] cells = dimension == 1 ? new double[GRID_SIZE_1D][1] : new double[GRID_SIZE_2D][GRID_SIZE_2D];
        for (int i = 0; i < cells.length; i++) {
            for (int j = 0; j < cells[i].length; j++) {
                cells[i][j] = function.applyAsDouble((i + 0.5) / cells.length, (j + 0.5) / cells[i].length);
            }
        }
        return cells;
    }

    private static double[] flatten(double[][] cells) {
        return Arrays.stream(cells).flatMapToDouble(Arrays::stream).toArray();
    }
}
