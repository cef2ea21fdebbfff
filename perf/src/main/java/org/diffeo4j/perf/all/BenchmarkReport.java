package org.diffeo4j.perf.all;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.simd.SimdRuntime;

/** Prints each result when it is added, followed by the operations that miss a performance target. */
final class BenchmarkReport {
    private final List<BenchmarkResult> results = new ArrayList<>();

    BenchmarkReport(double gigaflops) {
        System.out.printf(
                "Threads: %d. dgemm reaches %s GFLOP/s. A pair of figures is for the small size and the large.%n",
                SimdRuntime.getMaxThreadCount(), formatNumber(gigaflops));
        Markdown.printHeader(
                "Operation",
                "ms",
                "Heap, MB",
                "Peak, MB",
                "Growth",
                "Allowed",
                "Speed, large",
                "Limit",
                "Share of the limit");
    }

    void printLearnerHeading(LearnerBenchmark learner) {
        Markdown.printRow("**%s**: %s; N = %,d and %,d"
                .formatted(
                        learner.name(),
                        learner.description(),
                        learner.rowCount(),
                        LearnerBenchmark.SIZE_FACTOR * learner.rowCount()));
    }

    void add(BenchmarkResult result) {
        results.add(result);
        Markdown.printRow(
                result.operation(),
                formatBothSizes(result, measurement -> measurement.usage().seconds() * 1e3),
                formatBothSizes(
                        result, measurement -> toMegabytes(measurement.usage().heapBytes())),
                formatBothSizes(
                        result, measurement -> toMegabytes(measurement.usage().peakBytes())),
                "%.2f".formatted(result.computeExponent()),
                result.complexity().exponent(),
                formatSpeed(result.workload(), result.large().usage().seconds()),
                formatSpeed(result.workload(), result.large().idealSeconds()),
                formatEfficiencies(result));
    }

    void printSummary() {
        List<BenchmarkResult> violations = BenchmarkResult.findViolations(results);
        System.out.printf("%n%d of %d operations miss a goal, the worst first.%n%n", violations.size(), results.size());
        for (BenchmarkResult violation : violations) {
            String cause = violation.exceedsComplexity()
                    ? "grows as N^%.2f, not N^%s"
                            .formatted(
                                    violation.computeExponent(),
                                    formatNumber(violation.complexity().exponent()))
                    : formatEfficiencies(violation)
                            + (violation.workload().flops() > 0 ? " of dgemm" : " of the kernel benchmark");
            System.out.printf("- %s, %s: %s%n", violation.learner(), violation.operation(), cause);
        }
    }

    private static String formatSpeed(Workload workload, double seconds) {
        if (workload.flops() > 0) {
            return formatNumber(workload.flops() / seconds / 1e9) + " GFLOP/s";
        }
        return workload.getPairCount() > 0
                ? formatNumber(1e9 * seconds / workload.getPairCount()) + " ns a pair"
                : Markdown.EMPTY_CELL;
    }

    private static String formatEfficiencies(BenchmarkResult result) {
        return formatBothSizes(result, measurement -> Math.rint(100 * measurement.getEfficiency()) / 100);
    }

    private static double toMegabytes(double bytes) {
        return Math.rint(bytes / 1e5) / 10;
    }

    private static String formatBothSizes(
            BenchmarkResult result, ToDoubleFunction<BenchmarkResult.Measurement> metric) {
        double small = metric.applyAsDouble(result.small()), large = metric.applyAsDouble(result.large());
        return Double.isNaN(large) ? Markdown.EMPTY_CELL : formatNumber(small) + " / " + formatNumber(large);
    }

    private static String formatNumber(double value) {
        return BigDecimal.valueOf(value)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }
}
