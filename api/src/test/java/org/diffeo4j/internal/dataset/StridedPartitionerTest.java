package org.diffeo4j.internal.dataset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the assignment of rows to windows. */
class StridedPartitionerTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 7, 999, 5000, 20_011, 50_000})
    void eachEpochContainsEveryRowOnce(int windowRows) {
        StridedPartitioner partitioner = StridedPartitioner.of(20_011, windowRows, 1);
        for (long firstWindow : new long[] {0, 3 * partitioner.windowCount()}) {
            List<long[]> epochWindows = LongStream.range(firstWindow, firstWindow + partitioner.windowCount())
                    .mapToObj(partitioner::getWindowRows)
                    .toList();
            assertThat(epochWindows).allMatch(window -> window.length <= partitioner.getMaxWindowSize());
            assertThat(epochWindows.stream()
                            .flatMapToLong(Arrays::stream)
                            .sorted()
                            .toArray())
                    .isEqualTo(LongStream.range(0, 20_011).toArray());
        }
    }

    @Test
    void windowIsUniformOverTrillionRowsAndDiffersBetweenEpochs() {
        long rowCount = 1_000_000_000_000L;
        StridedPartitioner partitioner = StridedPartitioner.of(rowCount, 100_000, 1);
        long[] window = partitioner.getWindowRows(9_999_999);
        for (int decile : IntStream.range(0, 10).toArray()) {
            assertThat(Arrays.stream(window)
                                    .filter(row -> row * 10 / rowCount == decile)
                                    .count()
                            / (double) window.length)
                    .isCloseTo(0.1, within(0.001));
        }
        assertThat(Arrays.mismatch(window, partitioner.getWindowRows(9_999_999 + partitioner.windowCount())))
                .isZero();
    }
}
