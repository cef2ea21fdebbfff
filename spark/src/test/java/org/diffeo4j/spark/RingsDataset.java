package org.diffeo4j.spark;

import static org.apache.spark.sql.types.DataTypes.DoubleType;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.diffeo4j.data.Table;

/** A dataset that is not linearly separable: a disc of label 0 inside a ring of label 1, sorted by label. */
final class RingsDataset {
    static final StructType SCHEMA = new StructType()
            .add("a", DoubleType)
            .add("b", DoubleType)
            .add("label", DoubleType)
            .add("weight", DoubleType)
            .add("features", SQLDataTypes.VectorType());

    private RingsDataset() {}

    static List<Row> generateRows(int rowCount, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<Row> rows = new ArrayList<>();
        for (int row = 0; row < rowCount; row++) {
            double label = row < rowCount / 2 ? 0 : 1;
            double radius = 2 * label + random.nextDouble(), angle = random.nextDouble(2 * Math.PI);
            double a = radius * StrictMath.cos(angle), b = radius * StrictMath.sin(angle);
            rows.add(RowFactory.create(a, b, label, 1.0 + row % 3, Vectors.dense(new double[] {a, b})));
        }
        return rows;
    }

    static Dataset<Row> createTrainingData(SparkSession spark) {
        return createPartitionedDataset(spark, generateRows(600, 1), 150, 300, 450);
    }

    static Dataset<Row> createTestData(SparkSession spark) {
        return createPartitionedDataset(spark, generateRows(200, 2), 100);
    }

    /** Returns a dataset with one partition boundary at each of {@code splitIndices}. */
    static Dataset<Row> createPartitionedDataset(SparkSession spark, List<Row> rows, int... splitIndices) {
        List<List<Row>> partitions = IntStream.rangeClosed(0, splitIndices.length)
                .mapToObj(k -> List.copyOf(rows.subList(
                        k == 0 ? 0 : splitIndices[k - 1], k == splitIndices.length ? rows.size() : splitIndices[k])))
                .toList();
        return spark.createDataFrame(
                JavaSparkContext.fromSparkContext(spark.sparkContext())
                        .parallelize(
                                partitions.stream()
                                        .map(partition -> JavaSerialization.serialize(new ArrayList<>(partition)))
                                        .toList(),
                                partitions.size())
                        .flatMap(partition -> JavaSerialization.<List<Row>>deserialize(partition)
                                .iterator()),
                SCHEMA);
    }

    static Table toTable(List<Row> rows) {
        Table.Builder builder = Table.builder();
        for (int k = 0; k < 4; k++) {
            int fieldIndex = k;
            builder.numbers(
                    SCHEMA.fieldNames()[k],
                    rows.stream().mapToDouble(row -> row.getDouble(fieldIndex)).toArray());
        }
        return builder.build();
    }

    /** Configures a small model that trains on several workers. */
    static <E extends FlowSetters<E>> E configureFastFit(E estimator) {
        return estimator
                .setSearch(false)
                .setControls(24)
                .setMaxIter(200)
                .setSampleRows(128)
                .setNumWorkers(2)
                .setRounds(4);
    }

    /** Returns the fraction of rows whose prediction differs from the label by 0.5 or more. */
    static double computeErrorRate(Dataset<Row> scored) {
        return scored.collectAsList().stream()
                .mapToDouble(
                        row -> Math.abs(row.<Double>getAs("prediction") - row.<Double>getAs("label")) < 0.5 ? 0 : 1)
                .average()
                .orElseThrow();
    }
}
