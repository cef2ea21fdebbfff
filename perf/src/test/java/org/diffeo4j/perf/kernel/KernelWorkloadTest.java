package org.diffeo4j.perf.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import org.diffeo4j.simd.Workspace;
import org.junit.jupiter.api.Test;

/** Tests result verification and speed target lookup of the kernel benchmark. */
class KernelWorkloadTest {
    @Test
    void verifyResultsThrowsUntilBothPassesHaveRun() {
        Shape shape = Shape.parse("30x20x5:float64");
        try (Workspace workspace = Workspace.open(shape.precision());
                KernelWorkload workload = new KernelWorkload(shape, workspace)) {
            workload.forward();
            assertThatIllegalStateException()
                    .isThrownBy(workload::verifyResults)
                    .withMessageContaining("v of forward");
            workload.computeGradient();
            workload.verifyResults();
        }
    }

    @Test
    void speedTargetLookupMatchesShapeOrDefaultsToParity() {
        assertThat(SpeedTarget.of(Shape.parse("8000x1024x100")).getSpeedup(Pass.GRADIENT))
                .isEqualTo(1.7);
        assertThat(SpeedTarget.of(Shape.parse("8000x1024x101")).getSpeedup(Pass.GRADIENT))
                .isEqualTo(1);
    }
}
