package org.diffeo4j.perf.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.monotonically_increasing_id;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.evaluation.MulticlassClassificationEvaluator;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.data.PublicTable;

/** The covertype-binary table, on the heap and in an embedded Spark session that uses all cores. */
final class CovertypeDataset implements AutoCloseable {
    private static final int PARTITION_COUNT = 8;

    final PublicTable source;
    final Table testTable;
    private final SparkSession spark;

    CovertypeDataset(DataDirectory dataDirectory) throws IOException {
        source = dataDirectory.getTable("covertype-binary");
        testTable = CsvFiles.readTable(source.getTestFile());
        spark = SparkSession.builder().master("local[*]").getOrCreate();
    }

    static Table sliceRows(Table table, int from, int to) {
        return table.select(IntStream.range(from, to).toArray());
    }

    static double computeErrorRate(Transformer model, Dataset<Row> rows) {
        return 1
                - new MulticlassClassificationEvaluator()
                        .setMetricName("accuracy")
                        .evaluate(model.transform(rows));
    }

    /**
     * Returns the first {@code maxRows} rows of {@code file} as features and a label, sorted by label, in 8 cached
     * partitions.
     */
    Dataset<Row> readSortedByLabel(Path file, int maxRows) {
        StructType schema = new StructType();
        for (Column column : testTable.columns()) {
            schema = schema.add(column.name(), DataTypes.DoubleType);
        }
        Dataset<Row> unsorted = spark.read()
                .option("header", true)
                .schema(schema)
                .csv(file.toString())
                .withColumn("line", monotonically_increasing_id())
                .where(col("line").lt(maxRows));
        Dataset<Row> sorted = new VectorAssembler()
                .setInputCols(getFeatureNames())
                .setOutputCol("features")
                .transform(unsorted)
                .repartitionByRange(PARTITION_COUNT, col(PublicTable.TARGET), col("line"))
                .sortWithinPartitions(PublicTable.TARGET, "line")
                .select(col("features"), col(PublicTable.TARGET).as("label"))
                .cache();
        sorted.count();
        return sorted;
    }

    Dataset<Row> readSortedByLabel(Path file) {
        return readSortedByLabel(file, Integer.MAX_VALUE);
    }

    @Override
    public void close() {
        spark.stop();
    }

    private String[] getFeatureNames() {
        return testTable.without(PublicTable.TARGET).columns().stream()
                .map(Column::name)
                .toArray(String[]::new);
    }
}
