package org.diffeo4j.spark;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.spark.ml.feature.IndexToString;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.MetadataBuilder;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.DiffeoRegressor;
import org.diffeo4j.GaussianProcess;
import org.diffeo4j.GaussianProcessModel;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests Spark scoring with models that were trained without Spark. */
class ScoringTest {
    private static final List<Row> ROWS = RingsDataset.generateRows(200, 2);
    private static final Table TABLE = RingsDataset.toTable(ROWS).without("weight");
    private static final ClassifierModel MODEL = DiffeoClassifier.builder()
            .search(false)
            .controls(24)
            .iterations(200)
            .build()
            .fit(
                    Table.of(List.of(
                            TABLE.column("a"),
                            TABLE.column("b"),
                            new Column.Text(
                                    "shape",
                                    ROWS.stream()
                                            .map(row -> row.getDouble(2) == 0 ? "disc" : "ring")
                                            .toArray(String[]::new)))),
                    "shape");

    private final SparkSession spark = TestSessions.getSharedSession();
    private final Dataset<Row> testData = RingsDataset.createTestData(spark);
    private final FlowClassificationModel stage = FlowClassificationModel.of(MODEL);

    @Test
    void transformIndexesTextLabelsAndPreservesInputColumns() {
        var metadata = new MetadataBuilder().putString("unit", "kg").build();
        Dataset<Row> rows = testData.select(
                col("b"),
                col("a"),
                col("weight").as("x.y", metadata),
                col("label").as("x.y"));
        Dataset<Row> scored = stage.transform(rows);
        assertThat(scored.schema().fields())
                .startsWith(rows.schema().fields())
                .extracting(field -> field.name() + field.dataType() + field.metadata())
                .containsExactlyElementsOf(
                        List.of(stage.transformSchema(rows.schema()).fields()).stream()
                                .map(field -> field.name() + field.dataType() + field.metadata())
                                .toList());
        List<Row> labeledRows = new IndexToString()
                .setInputCol("prediction")
                .setOutputCol("shape")
                .transform(scored)
                .collectAsList();
        assertThat(labeledRows)
                .extracting(row -> row.<String>getAs("shape"))
                .containsExactly(MODEL.predictLabels(TABLE));
        assertThat(labeledRows)
                .extracting(row -> row.get(2))
                .isEqualTo(ROWS.stream().map(row -> row.get(3)).toList());
    }

    @Test
    void transformMatchesVectorElementsByName() {
        Dataset<Row> reorderedFeatures = new VectorAssembler()
                .setInputCols(new String[] {"b", "a"})
                .setOutputCol("features")
                .transform(testData.drop("features"))
                .select("features");
        List<Row> scored = stage.transform(reorderedFeatures).collectAsList();
        double[][] expected = MODEL.probabilities(TABLE);
        for (int row = 0; row < expected.length; row++) {
            assertThat(scored.get(row).<Vector>getAs("probability").toArray())
                    .containsExactly(expected[row], within(1e-5));
        }
        assertThat(stage.predictProbability(Vectors.sparse(2, new int[] {1}, new double[] {2.5})))
                .isEqualTo(stage.predictProbability(Vectors.dense(new double[] {0, 2.5})));
    }

    @Test
    void transformAppliesThresholdsAndOmitsUnnamedOutputs() {
        Dataset<Row> scored = stage.copy(new ParamMap().put(stage.thresholds(), new double[] {1, 0}))
                .setRawPredictionCol("")
                .setProbabilityCol("")
                .transform(testData.select("a", "b"));
        assertThat(scored.columns()).containsExactly("a", "b", "prediction");
        assertThat(scored.collectAsList()).extracting(row -> row.get(2)).containsOnly(1.0);
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        stage.transform(testData, new ParamMap().put(stage.thresholds(), new double[] {1, 1, 1})))
                .withMessageContaining("thresholds must have 2 elements, one per class, but had 3");
    }

    @Test
    void transformScoresStreamingDataset(@TempDir Path directory)
            throws IOException, TimeoutException, StreamingQueryException {
        Path inputDirectory = Files.createDirectory(directory.resolve("in"));
        Files.writeString(
                inputDirectory.resolve("rows.csv"),
                ROWS.stream()
                        .map(row -> row.get(0) + "," + row.get(1) + "," + row.get(2))
                        .collect(Collectors.joining("\n")));
        Dataset<Row> stream =
                spark.readStream().schema("a double, b double, label double").csv(inputDirectory.toString());
        StreamingQuery query = stage.transform(stream)
                .writeStream()
                .format("memory")
                .queryName("scored")
                .option("checkpointLocation", directory.resolve("checkpoint").toString())
                .trigger(Trigger.AvailableNow())
                .start();
        query.awaitTermination();
        assertThat(spark.table("scored").collectAsList())
                .extracting(row -> row.<Double>getAs("prediction").intValue())
                .containsExactly(Arrays.stream(MODEL.predict(TABLE)).boxed().toArray(Integer[]::new));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new FlowClassifier().setInputCols("a", "b").fit(stream))
                .withMessageContaining("fit does not support a streaming dataset");
    }

    @Test
    void transformAppendsStandardDeviationForGaussianProcess() {
        GaussianProcessModel gaussianProcess =
                GaussianProcess.builder().search(false).iterations(3).build().fit(TABLE, "label");
        List<Row> scored = FlowRegressionModel.of(gaussianProcess)
                .setSdCol("sd")
                .transform(testData)
                .collectAsList();
        assertThat(scored.stream()
                        .mapToDouble(row -> row.<Double>getAs("prediction"))
                        .toArray())
                .containsExactly(gaussianProcess.predict(TABLE), within(1e-6));
        assertThat(scored.stream().mapToDouble(row -> row.<Double>getAs("sd")).toArray())
                .containsExactly(gaussianProcess.standardDeviation(TABLE), within(1e-6));
    }

    @Test
    void transformConvertsDatesToEpochDaysAndMultipleTargetsToVector() {
        Table rows = Table.builder()
                .numbers("day", new double[] {0, 10, 20, 30, 40, 50})
                .numbers("time", new double[] {5, 0, 3, 1, 4, 2})
                .text("zip", new String[] {"7", "7", "7", "8", "8", "8"})
                .numbers("u", new double[] {0, 1, 2, 3, 4, 5})
                .numbers("v", new double[] {5, 0, 3, 1, 4, 2})
                .build();
        RegressorModel model =
                DiffeoRegressor.builder().search(false).iterations(50).build().fit(rows, List.of("u", "v"));
        Row scored = FlowRegressionModel.of(model)
                .transform(spark.sql("select date'1970-01-11' day, timestamp'1970-01-02 12:00:00Z' time, 8.0d zip"))
                .first();
        Table equivalentTable = Table.builder()
                .numbers("day", new double[] {10})
                .numbers("time", new double[] {1.5})
                .text("zip", new String[] {"8"})
                .build();
        assertThat(scored.<Vector>getAs("prediction").toArray())
                .containsExactly(model.predictAll(equivalentTable)[0], within(1e-6));
    }

    @Test
    void transformRejectsInvalidSchemaBeforeRunningJobs() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> stage.transform(testData.select("a")))
                .withMessage("no column is named \"b\"; the columns are [a]");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> stage.transform(testData.selectExpr("a", "'two' as b")))
                .withMessage("column \"b\" must contain numbers, booleans or dates, but has type string");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> stage.transform(stage.transform(testData)))
                .withMessageContaining("there is already a column \"rawPrediction\"");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> stage.predict(Vectors.zeros(3)))
                .withMessageContaining("a vector of 3 elements, but 2 are expected");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> stage.setInputCols("a").transform(testData))
                .withMessageContaining("the model has 2 inputs");
    }
}
