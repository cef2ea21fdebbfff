package org.diffeo4j.perf.gp;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;
import org.diffeo4j.Forecaster;
import org.diffeo4j.Kernel;
import org.diffeo4j.data.Dynamics;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.perf.support.Figure;
import org.diffeo4j.perf.support.Figure.Axes;
import org.diffeo4j.perf.support.Markdown;

/** Reproduces Hamzi and Owhadi: one-step errors on a test orbit, with a learned kernel and with exp(-|x - y|²). */
final class DynamicsExperiment {
    private static final int TEST_LENGTH = 5000;

    /** Used for both the fixed kernel and the learned kernels. The orbits are noise-free. */
    private static final double NUGGET = 1e-8;

    private static final Kernel FIXED_KERNEL = Kernel.gaussian(Math.sqrt(0.5)).fixed();

    /** Learning starts from the fixed kernel, plus the family's other two terms. */
    private static final Kernel KERNEL_FAMILY = Kernel.powerFamily(1, 1, 1, -1, 1, 1);

    private DynamicsExperiment() {}

    static Figure run() {
        Figure figure = new Figure();
        Markdown.printHeader(
                "system",
                "trained on",
                "fixed kernel",
                "learned by ρ",
                "below it",
                "by empirical Bayes",
                "by leave-one-out",
                "defaults");
        for (Dynamics system : Dynamics.values()) {
            double[][] training = system.orbit(system == Dynamics.LORENZ ? 500 : 200, 1),
                    test = system.orbit(TEST_LENGTH, 2);
            double[] fixedErrors = computeOneStepErrors(createBuilder(FIXED_KERNEL), training, test);
            double[] kernelFlowErrors = computeOneStepErrors(
                    createBuilder(KERNEL_FAMILY).criterion(Criterion.KERNEL_FLOWS), training, test);
            double[] defaultErrors = computeOneStepErrors(Forecaster.builder(), training, test);
            String name = system.name().charAt(0) + system.name().substring(1).toLowerCase(Locale.ROOT);
            Markdown.printRow(
                    name,
                    training.length,
                    formatRms(fixedErrors),
                    formatRms(kernelFlowErrors),
                    computeRms(kernelFlowErrors) < computeRms(fixedErrors),
                    formatRms(computeOneStepErrors(createBuilder(KERNEL_FAMILY), training, test)),
                    formatRms(computeOneStepErrors(
                            createBuilder(KERNEL_FAMILY).criterion(Criterion.LEAVE_ONE_OUT), training, test)),
                    formatRms(defaultErrors));
            double[] percentileRanks =
                    IntStream.rangeClosed(0, 100).asDoubleStream().toArray();
            figure.addPanel(name, "percentile of the test steps", "one-step error", Axes.LOG_Y)
                    .addLine("learned by ρ", percentileRanks, computePercentiles(kernelFlowErrors))
                    .addLine("exp(-|x - y|²)", percentileRanks, computePercentiles(fixedErrors))
                    .addLine("defaults", percentileRanks, computePercentiles(defaultErrors));
        }
        return figure;
    }

    private static Forecaster.Builder createBuilder(Kernel kernel) {
        return Forecaster.builder().delay(1).kernel(kernel).nugget(NUGGET);
    }

    /**
     * Returns each step's RMSE over the series, starting where the longest delay window lies entirely in the test
     * orbit.
     */
    private static double[] computeOneStepErrors(Forecaster.Builder builder, double[][] training, double[][] test) {
        double[][] means = builder.build().fit(training).oneStep(test).means();
        return IntStream.range(50, test.length)
                .mapToDouble(t -> ErrorMetrics.computeRmse(test[t], means[t]))
                .toArray();
    }

    private static double computeRms(double[] errors) {
        return ErrorMetrics.computeRmse(errors, new double[errors.length]);
    }

    private static String formatRms(double[] errors) {
        return "%.2e".formatted(computeRms(errors));
    }

    private static double[] computePercentiles(double[] errors) {
        double[] sorted = Arrays.stream(errors).sorted().toArray();
        return IntStream.rangeClosed(0, 100)
                .mapToDouble(p -> Math.max(1e-16, sorted[p * (sorted.length - 1) / 100]))
                .toArray();
    }
}
