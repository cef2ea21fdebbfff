package org.diffeo4j.internal.predict;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.diffeo4j.simd.Precision;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the parallel processing of rows in chunks. */
class ChunkedExecutionTest {
    @ParameterizedTest
    @CsvSource({"0, 2", "1, 2", "21, 2", "22, 2", "1000, 1", "1000, 2", "1000, 64"})
    void runVisitsEveryRowOnceInFixedSizeChunks(int rowCount, int threadCount) {
        AtomicIntegerArray visitCounts = new AtomicIntegerArray(rowCount);

        new ChunkExecutor(rowCount, 7, Precision.FLOAT32, threadCount).run(_ -> (from, to) -> {
            assertThat(from % 7).isZero();
            assertThat(to).isEqualTo(Math.min(rowCount, from + 7));
            IntStream.range(from, to).forEach(visitCounts::incrementAndGet);
        });

        assertThat(IntStream.range(0, rowCount).filter(row -> visitCounts.get(row) != 1))
                .isEmpty();
    }

    @Test
    void runPropagatesExceptionFromAnyThread() {
        ChunkExecutor chunks = new ChunkExecutor(1000, 10, Precision.FLOAT32, 2);

        assertThatThrownBy(() -> chunks.run(_ -> (from, _) -> {
                    if (from == 500) {
                        throw new IllegalArgumentException("row 500");
                    }
                }))
                .hasMessage("row 500");
    }
}
