package org.diffeo4j.perf.gp;

import static org.diffeo4j.perf.gp.CircleKernel.LATTICE_SIZE;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.diffeo4j.GaussianProcess;
import org.diffeo4j.KernelScorer;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.perf.support.Figure;
import org.diffeo4j.perf.support.Figure.Axes;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.Statistics;

/**
 * Reproduces Chen, Owhadi and Stuart: for functions of smoothness s, empirical Bayes estimates s, and Kernel Flows (s -
 * d/2)/2.
 */
final class ConsistencyExperiment {
    private static final double SMOOTHNESS = 2.5;
    private static final int POINT_COUNT = 512, SAMPLE_COUNT = 20;

    /**
     * The kernel is undefined below ½, and slightly above this range its Gram matrix cannot be factorized in float64.
     */
    private static final double MIN_THETA = 0.6, MAX_THETA = 2.8;

    private ConsistencyExperiment() {}

    static Figure run() {
        SplittableRandom random = new SplittableRandom(0);
        double[][] functions = new double[SAMPLE_COUNT][];
        Arrays.setAll(functions, _ -> CircleKernel.sampleFunction(SMOOTHNESS, random));
        double[] bayesEstimates = estimateThetas(functions, Criterion.EMPIRICAL_BAYES),
                kernelFlowEstimates = estimateThetas(functions, Criterion.KERNEL_FLOWS);
        Markdown.printHeader(
                "estimate", "mean of " + SAMPLE_COUNT + " draws", "standard error", "theory", "tolerance", "met");
        printEstimate("θ_EB", bayesEstimates, SMOOTHNESS, 0.1);
        printEstimate("θ_KF", kernelFlowEstimates, (SMOOTHNESS - 0.5) / 2, 0.15);

        double[] thetas =
                IntStream.rangeClosed(6, 28).mapToDouble(k -> k / 10.0).toArray();
        double[] errors = Arrays.stream(thetas)
                .map(theta -> computeRmse(functions, theta, POINT_COUNT))
                .toArray();
        Markdown.printHeader("θ", "L² error with " + POINT_COUNT + " points", "exponent of the error in N");
        double[] pointCounts = {16, 32, 64, 128, 256, 512},
                ranks = IntStream.rangeClosed(1, SAMPLE_COUNT).asDoubleStream().toArray();
        Figure figure = new Figure()
                .addPanel("Estimates of θ, for s = 2.5", "draws, in order", "θ", Axes.LINEAR)
                .addLine("empirical Bayes", ranks, bayesEstimates)
                .addLine("Kernel Flows", ranks, kernelFlowEstimates)
                .addPanel("Error against θ, 512 points", "θ", "L² error", Axes.LOG_Y)
                .addLine("interpolation with (-Δ)^-θ", thetas, errors)
                .addPanel("Error against N", "points", "L² error", Axes.LOG_LOG);
        for (double theta : new double[] {MIN_THETA, 1, 2, SMOOTHNESS, MAX_THETA}) {
            double[] errorsByPointCount = Arrays.stream(pointCounts)
                    .map(count -> computeRmse(functions, theta, (int) count))
                    .toArray();
            Markdown.printRow(
                    theta,
                    "%.3e".formatted(errorsByPointCount[pointCounts.length - 1]),
                    Statistics.fitPowerLawExponent(pointCounts, errorsByPointCount));
            if (theta <= 1 || theta == SMOOTHNESS) {
                figure.addLine("θ = " + theta, pointCounts, errorsByPointCount);
            }
        }
        return figure;
    }

    private static void printEstimate(String name, double[] estimates, double expected, double tolerance) {
        double mean = Statistics.computeMean(estimates);
        Markdown.printRow(
                name,
                mean,
                Statistics.computeStandardError(estimates),
                expected,
                tolerance,
                Math.abs(mean - expected) <= tolerance);
    }

    private static double[] estimateThetas(double[][] functions, Criterion criterion) {
        return Arrays.stream(functions)
                .mapToDouble(function -> {
                    try (KernelScorer scorer =
                            KernelScorer.open(createLattice(POINT_COUNT), sampleValues(POINT_COUNT, function))) {
                        return findMinimizer(theta -> scorer.score(criterion, CircleKernel.of(theta), 0)
                                .value());
                    }
                })
                .sorted()
                .toArray();
    }

    /** Returns the RMSE over all lattice points and all functions. */
    private static double computeRmse(double[][] functions, double theta, int pointCount) {
        double[][] predicted = GaussianProcess.builder()
                .kernel(CircleKernel.of(theta))
                .nugget(0)
                .standardiseTargets(false)
                .build()
                .fit(createLattice(pointCount), sampleValues(pointCount, functions))
                .predictAll(createLattice(LATTICE_SIZE));
        return ErrorMetrics.computeRmse(sampleValues(LATTICE_SIZE, functions), predicted);
    }

    /** Golden-section search. */
    private static double findMinimizer(DoubleUnaryOperator loss) {
        double ratio = (Math.sqrt(5) - 1) / 2, bracketStart = MIN_THETA, bracketEnd = MAX_THETA;
        double inner = bracketStart + ratio * (bracketEnd - bracketStart), minLoss = loss.applyAsDouble(inner);
        while (Math.abs(bracketEnd - bracketStart) > 0.005) {
            double probe = bracketEnd + ratio * (bracketStart - bracketEnd), value = loss.applyAsDouble(probe);
            if (value < minLoss) {
                bracketEnd = inner;
                inner = probe;
                minLoss = value;
            } else {
                bracketStart = bracketEnd;
                bracketEnd = probe;
            }
        }
        return inner;
    }

    private static double[][] createLattice(int pointCount) {
        return IntStream.range(0, pointCount)
                .mapToObj(j -> new double[] {(double) j / pointCount})
                .toArray(double[][]::new);
    }

    private static double[][] sampleValues(int pointCount, double[]... functions) {
        return IntStream.range(0, pointCount)
                .mapToObj(j -> Arrays.stream(functions)
                        .mapToDouble(f -> f[j * (LATTICE_SIZE / pointCount)])
                        .toArray())
                .toArray(double[][]::new);
    }
}
