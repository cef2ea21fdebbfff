package org.diffeo4j.internal.dataset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.settings.MemoryLimits;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.util.DoubleArrays;
import org.junit.jupiter.api.Test;

/** Tests the distribution and size of row samples. */
class ReservoirSamplerTest {
    private static final int ROW_COUNT = 6000;

    @Test
    void sampledAndHoldoutRowsAreUniformlyDistributed() {
        ReservoirSampler sampler = new ReservoirSampler(2000, 1);
        sampler.addChunk(createZeroTable(ROW_COUNT), DoubleArrays.createFilled(ROW_COUNT, 1), 0);
        for (long[] rows : List.of(sampler.getSampledRows(), sampler.selectHoldoutRows(600))) {
            for (int tercile : new int[] {0, 1, 2}) {
                assertThat(Arrays.stream(rows)
                                        .filter(row -> row * 3 / ROW_COUNT == tercile)
                                        .count()
                                / (double) rows.length)
                        .isCloseTo(1 / 3.0, within(0.06));
            }
        }
    }

    @Test
    void holdoutSizeIsReducedWhenTableIsWide() {
        int rowCount = 500_000, columnCount = 5000;
        assertThat(MemoryLimits.DEFAULT.computeHoldoutSize(rowCount, 20)).isEqualTo(4096);
        assertThat(MemoryLimits.DEFAULT.computeHoldoutSize(rowCount, columnCount))
                .isEqualTo(512);

        Table table = createZeroTable(rowCount);
        ColumnStatistics statistics = ColumnStatistics.of(
                0, List.of(table).iterator(), new TrainingSchema(table, List.of("y"), Settings.EMPTY), null);
        HashSampler sampler = HashSampler.of(statistics, MemoryLimits.DEFAULT, columnCount, 1);
        assertThat(LongStream.range(0, rowCount)
                        .filter(row -> sampler.isSampled(row) && !sampler.isHoldout(row))
                        .count())
                .isCloseTo(4096 - 512, within(200L));
    }

    private static Table createZeroTable(int rowCount) {
        return Table.builder()
                .numbers("x", new double[rowCount])
                .numbers("y", new double[rowCount])
                .build();
    }
}
