package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.diffeo4j.internal.settings.SettingCatalog.MEMORY_LIMITS;
import static org.diffeo4j.testing.TableFixtures.TARGET;
import static org.diffeo4j.testing.TableFixtures.TEST_SET;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.diffeo4j.ClusterFit.TrainingSpec;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.settings.MemoryLimits;
import org.diffeo4j.internal.train.distributed.DistributedTrainingConfig;
import org.diffeo4j.internal.train.distributed.ListPartitions;
import org.diffeo4j.testing.TableFixtures;
import org.junit.jupiter.api.Test;

/** Tests distributed training on in-memory partitions. */
class ClusterFitTest {
    private static final int ROW_COUNT = 1200;

    /** The rows of the disc class, followed by those of the ring class. */
    private static final Table SORTED_BY_CLASS = TableFixtures.selectRows(
            TableFixtures.generateRing(ROW_COUNT, 1), ROW_COUNT, row -> 2 * row % ROW_COUNT + 2 * row / ROW_COUNT);

    @Test
    void fitRotatesWorkersOverShardsAndHoldsOutValidationRows() {
        ClassifierModel model = fitClassifier(SORTED_BY_CLASS, new DistributedTrainingConfig(2, 0, 0, 0), builder -> {
            builder.set(MEMORY_LIMITS, new MemoryLimits(128, 1 << 20, 0, 2000, 100));
            return builder.batchSize(16);
        });
        assertThat(model.evaluate(TEST_SET).error()).isLessThan(TableFixtures.MAX_ERROR_RATE);
        // At 16 bytes per row there are 10 shards, and 150 steps would read each 20 times.
        assertThat(Integer.parseInt(model.settings().get("rounds"))).isBetween(20, 22);
        assertThat(Integer.parseInt(model.settings().get("rows"))).isBetween(ROW_COUNT - 30, ROW_COUNT - 1);
        assertThat(model.settings()).containsKey("validation-error");
    }

    @Test
    void sampleIncludesValuesUniqueToOneRowOrPartition() {
        Table table = TableFixtures.withCell(SORTED_BY_CLASS, TARGET, 777, 5);
        table = TableFixtures.withNumbers(table, "rare", row -> row == 901 ? 1 : 0);
        table = TableFixtures.withNumbers(table, "gap", row -> row == 455 ? Double.NaN : 0);
        table = TableFixtures.withNumbers(table, "last", row -> row >= ROW_COUNT - 2 ? 1 : 0);
        ClassifierModel model =
                fitClassifier(table, new DistributedTrainingConfig(1, 0, 32, 0), builder -> builder.iterations(1));
        assertThat(model.classes()).containsExactly("0", "1", "5");
        assertThat(model.state.scorer().getEncoder().getOutputDimension()).isEqualTo(5);
    }

    @Test
    void allWorkersRestartWhenOneDiverges() {
        ClassifierModel model = fitClassifier(
                SORTED_BY_CLASS, new DistributedTrainingConfig(2, 3, 128, 0), builder -> builder.learningRate(1e6));
        assertThat(model.settings()).containsKey("restarts");
        assertThat(model.evaluate(TEST_SET).error()).isLessThan(TableFixtures.MAX_ERROR_RATE);
    }

    @Test
    void fullBatchStepsReduceLossWhenFitHasNotConverged() {
        double lossWithoutFullBatch = fitClassifier(
                        SORTED_BY_CLASS, new DistributedTrainingConfig(2, 1, 128, 0), builder -> builder.iterations(2))
                .evaluate(TEST_SET)
                .logLoss();
        double lossWithFullBatch = fitClassifier(
                        SORTED_BY_CLASS, new DistributedTrainingConfig(2, 1, 128, 8), builder -> builder.iterations(2))
                .evaluate(TEST_SET)
                .logLoss();
        assertThat(lossWithFullBatch).isLessThan(lossWithoutFullBatch / 2);
    }

    private static ClassifierModel fitClassifier(
            Table table,
            DistributedTrainingConfig clusterSettings,
            UnaryOperator<DiffeoClassifier.Builder> configurer) {
        List<List<Table>> partitions = new ArrayList<>();
        int[] partitionBounds = {0, 0, 400, 600, ROW_COUNT - 2, ROW_COUNT};
        for (int k = 1; k < partitionBounds.length; k++) {
            int middle = (partitionBounds[k - 1] + partitionBounds[k]) / 2;
            partitions.add(List.of(
                    table.select(IntStream.range(partitionBounds[k - 1], middle).toArray()),
                    table.select(IntStream.range(middle, partitionBounds[k]).toArray())));
        }
        TrainingSpec jobSpec = new TrainingSpec(
                () -> configurer.apply(
                        DiffeoClassifier.builder().search(false).controls(16).iterations(150)),
                () -> table.select(new int[0]),
                TARGET);
        return new ClusterFit(new ListPartitions<>(partitions, 2), jobSpec, clusterSettings).fitClassifier();
    }
}
