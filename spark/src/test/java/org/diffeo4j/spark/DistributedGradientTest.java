package org.diffeo4j.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Row;
import org.diffeo4j.ClusterFit;
import org.diffeo4j.ClusterFit.TrainingSpec;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.DiffeoRegressor;
import org.diffeo4j.FlowBuilder;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.train.distributed.DistributedTrainingConfig;
import org.diffeo4j.internal.train.distributed.GradientRecorder;
import org.diffeo4j.internal.train.distributed.LazyTransient;
import org.diffeo4j.simd.Precision;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares the gradient computed over Spark partitions with the single-machine gradient. */
class DistributedGradientTest {
    /** With 20 shards for 24 rows, some shards are empty and the reduction tree has two levels. */
    @ParameterizedTest
    @CsvSource({"true, FLOAT64, 5000, 2, 1e-11", "true, FLOAT32, 600, 3, 1e-4", "false, FLOAT64, 24, 20, 1e-11"})
    void distributedGradientEqualsLocalGradient(
            boolean isClassification, Precision precision, int rowCount, int shardCount, double tolerance) {
        List<Row> rows = RingsDataset.generateRows(rowCount, 3);
        // Partitions: empty; one row; most of class 0; empty; both classes; the rest of class 1.
        JavaRDD<Table> partitions = RingsDataset.createPartitionedDataset(
                        TestSessions.getSharedSession(),
                        rows,
                        0,
                        1,
                        rowCount / 2 - 2,
                        rowCount / 2 - 2,
                        rowCount / 2 + 1)
                .javaRDD()
                .glom()
                .filter(partition -> !partition.isEmpty())
                .map(RingsDataset::toTable);
        LazyTransient<FlowBuilder<?>> builderFactory = () -> {
            FlowBuilder<?> builder = isClassification ? DiffeoClassifier.builder() : DiffeoRegressor.builder();
            return builder.precision(precision)
                    .weightColumn("weight")
                    .search(false)
                    .warp(true)
                    .controls(12)
                    .iterations(20);
        };
        GradientRecorder<Table> recorder = new GradientRecorder<>(new RddPartitions<>(partitions, () -> {}));
        ClusterFit fit = new ClusterFit(
                recorder,
                new TrainingSpec(builderFactory, () -> RingsDataset.toTable(List.of()), "label"),
                new DistributedTrainingConfig(shardCount, 1, 64, 1));
        double[] y = rows.stream().mapToDouble(row -> row.getDouble(2)).toArray();
        double[] weights =
                rows.stream().mapToDouble(row -> row.getDouble(3) / 2).toArray();
        double scale = rowCount / Arrays.stream(weights).sum();
        Arrays.setAll(weights, row -> weights[row] * scale);
        Target target;
        if (isClassification) {
            fit.fitClassifier();
            target = new Target.Labels(
                    Arrays.stream(y).mapToInt(label -> (int) label).toArray(), 2);
        } else {
            fit.fitRegressor();
            // Each label has half of the total weight, so the standardized targets are -1 and 1.
            target = new Target.Values(
                    Arrays.stream(y).map(label -> 2 * label - 1).toArray(), 1);
        }

        GradientRecorder.ObjectiveGradient distributed = recorder.getDistributedGradient(),
                local = recorder.computeLocalGradient(RingsDataset.toTable(rows), target, weights);
        assertThat(distributed.objective()).isCloseTo(local.objective(), within(tolerance * local.objective()));
        assertThat(distributed.gradient()).hasSameSizeAs(local.gradient());
        for (int k = 0; k < local.gradient().size(); k++) {
            double[] expectedGradient = local.gradient().get(k);
            double maxMagnitude =
                    Arrays.stream(expectedGradient).map(Math::abs).max().orElseThrow();
            assertThat(maxMagnitude).isPositive();
            assertThat(distributed.gradient().get(k))
                    .containsExactly(expectedGradient, within(tolerance * maxMagnitude));
        }
    }
}
