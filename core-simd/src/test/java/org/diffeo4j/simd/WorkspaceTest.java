package org.diffeo4j.simd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.diffeo4j.simd.Precision.FLOAT32;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WorkspaceTest {
    @ParameterizedTest
    @CsvSource({"1, false", "2, true"})
    void arenaIsSharedOnlyWhenMultithreaded(int threadCount, boolean expectedShared) {
        try (Workspace workspace = Workspace.open(FLOAT32, threadCount)) {
            assertThat(workspace.validateOperands("x", workspace.matrix(3, 2))).isEqualTo(expectedShared);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 1000})
    void forEachRunsEveryTaskOnce(int threadCount) {
        AtomicIntegerArray runCounts = new AtomicIntegerArray(50);

        Workspace.forEach(threadCount, runCounts.length(), runCounts::incrementAndGet);

        assertThat(IntStream.range(0, runCounts.length()).map(runCounts::get)).containsOnly(1);
    }
}
