package org.diffeo4j.perf.all;

import java.util.Comparator;
import java.util.List;
import org.diffeo4j.perf.support.Statistics;

/** The measurements of one operation at both input sizes. */
record BenchmarkResult(
        String learner,
        String operation,
        Complexity complexity,
        Workload workload,
        Measurement small,
        Measurement large) {
    static final double MIN_EFFICIENCY = 0.5;

    /** Cache misses at the larger size may raise the exponent by this much. */
    static final double EXPONENT_TOLERANCE = 0.15;

    /** @param idealSeconds the time of the counted workload at peak throughput, or 0 if no workload is counted */
    record Measurement(ResourceUsage usage, double idealSeconds) {
        double getEfficiency() {
            return idealSeconds > 0 ? idealSeconds / usage.seconds() : Double.NaN;
        }
    }

    double computeExponent() {
        return Statistics.fitPowerLawExponent(
                new double[] {1, LearnerBenchmark.SIZE_FACTOR},
                new double[] {small.usage.seconds(), large.usage.seconds()});
    }

    boolean exceedsComplexity() {
        return computeExponent() > complexity.exponent() + EXPONENT_TOLERANCE;
    }

    /** No library reaches dgemm's peak on a small factorization, so only kernel sums are checked at the small size. */
    boolean isBelowMinEfficiency() {
        return large.getEfficiency() < MIN_EFFICIENCY
                || (workload.flops() == 0 && small.getEfficiency() < MIN_EFFICIENCY);
    }

    /**
     * Returns the results that miss a target: first those that exceed their complexity, then the rest by ascending
     * efficiency at the large size.
     */
    static List<BenchmarkResult> findViolations(List<BenchmarkResult> results) {
        return results.stream()
                .filter(result -> result.exceedsComplexity() || result.isBelowMinEfficiency())
                .sorted(Comparator.comparingDouble(result -> result.exceedsComplexity()
                        ? result.complexity.exponent() - result.computeExponent()
                        : result.large.getEfficiency()))
                .toList();
    }
}
