package org.diffeo4j.perf.all;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;
import org.junit.jupiter.api.Test;

/** Tests workload counting and the detection of missed performance targets. */
class BenchmarkResultTest {
    private static final Workload KERNEL_SUM_WORKLOAD = FieldGroup.computeWorkload(
            List.of(new FieldGroup(3, Radial.MATERN1, 11, 2, 2, 5)), SumOperation.FORWARD, 7, Precision.FLOAT32);

    @Test
    void workloadCountsEveryFieldAtEveryPatch() {
        Workload workload = KERNEL_SUM_WORKLOAD.plus(Workload.ofFlops(10)).times(2);
        assertThat(workload.getPairCount()).isEqualTo(2.0 * 3 * 11 * 5 * 7);
        assertThat(workload.flops()).isEqualTo(20);
    }

    @Test
    void findViolationsSortsByDescendingSeverity() {
        List<BenchmarkResult> results = List.of(
                createLinearResult("fine", KERNEL_SUM_WORKLOAD, 10, 0.6, 0.6),
                createLinearResult("slow when small", KERNEL_SUM_WORKLOAD, 10, 0.2, 0.9),
                createLinearResult("a small factorisation", Workload.ofFlops(1), 10, 0.2, 0.9),
                createLinearResult("uncounted", Workload.UNCOUNTED, 10, 0, 0),
                createLinearResult("slow", KERNEL_SUM_WORKLOAD, 10, 0.6, 0.3),
                createLinearResult("quadratic", Workload.UNCOUNTED, 100, 0, 0));
        assertThat(BenchmarkResult.findViolations(results))
                .extracting(BenchmarkResult::operation)
                .containsExactly("quadratic", "slow", "slow when small");
        assertThat(results.getLast().computeExponent()).isCloseTo(2, within(1e-12));
    }

    private static BenchmarkResult createLinearResult(
            String name, Workload workload, double seconds, double smallEfficiency, double largeEfficiency) {
        return new BenchmarkResult(
                "learner",
                name,
                new Complexity(1),
                workload,
                new BenchmarkResult.Measurement(new ResourceUsage(1, 0, 0), smallEfficiency),
                new BenchmarkResult.Measurement(new ResourceUsage(seconds, 0, 0), largeEfficiency * seconds));
    }
}
