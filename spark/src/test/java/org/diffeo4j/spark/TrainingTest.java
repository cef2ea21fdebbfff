package org.diffeo4j.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.attribute.NominalAttribute;
import org.apache.spark.ml.evaluation.BinaryClassificationEvaluator;
import org.apache.spark.ml.evaluation.MulticlassClassificationEvaluator;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.tuning.CrossValidator;
import org.apache.spark.ml.tuning.CrossValidatorModel;
import org.apache.spark.ml.tuning.ParamGridBuilder;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.data.Input;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests training with the Spark estimators, alone and in pipelines. */
class TrainingTest {
    private final SparkSession spark = TestSessions.getSharedSession();
    private final Dataset<Row> trainingData = RingsDataset.createTrainingData(spark);
    private final Dataset<Row> testData = RingsDataset.createTestData(spark);

    @Test
    void pipelineSaveWritesStandardModelFile(@TempDir Path directory) throws IOException {
        VectorAssembler assembler =
                new VectorAssembler().setInputCols(new String[] {"a", "b"}).setOutputCol("assembled");
        FlowClassifier classifier = RingsDataset.configureFastFit(new FlowClassifier())
                .setFeaturesCol("assembled")
                .setKernel("matern2")
                .setSmoothing(0.1)
                .setProbabilityCol("p");
        String pipelinePath = directory.resolve("unfitted").toString(),
                pipelineModelPath = directory.resolve("fitted").toString();
        new Pipeline().setStages(new PipelineStage[] {assembler, classifier}).save(pipelinePath);
        Pipeline.load(pipelinePath).fit(trainingData).save(pipelineModelPath);
        PipelineModel pipeline = PipelineModel.load(pipelineModelPath);

        FlowClassificationModel stage = (FlowClassificationModel) pipeline.stages()[1];
        assertThat(stage.uid()).isEqualTo(classifier.uid());
        assertThat(stage.getControls()).isEqualTo(24);
        ClassifierModel model = ClassifierModel.load(
                Path.of(pipelineModelPath, "stages", "1_" + stage.uid(), "data", "model.safetensors"));
        assertThat(model.inputs()).extracting(Input::name).containsExactly("a", "b");
        assertThat(model.settings())
                .containsEntry("kernel", "matern2")
                .containsEntry("smoothing", "0.1")
                .containsEntry("rows", "600")
                .containsEntry("workers", "2");

        Dataset<Row> scored = pipeline.transform(testData);
        assertThat(RingsDataset.computeErrorRate(scored)).isLessThan(0.02);
        ClassifierModel.Predictor predictor = model.predictor();
        double[] expectedProbabilities = new double[2];
        for (Row row : scored.collectAsList()) {
            int label =
                    predictor.probabilities(new double[] {row.getDouble(0), row.getDouble(1)}, expectedProbabilities);
            assertThat(row.<Double>getAs("prediction")).isEqualTo(label);
            assertThat(row.<Vector>getAs("p").toArray()).containsExactly(expectedProbabilities, within(1e-4));
            assertThat(stage.raw2probability(row.getAs("rawPrediction")).toArray())
                    .containsExactly(expectedProbabilities, within(1e-4));
            assertThat(stage.predict(row.getAs("assembled"))).isEqualTo(label);
        }
        assertThat(spark.sparkContext().getPersistentRDDs().isEmpty()).isTrue();
    }

    @Test
    void crossValidatorSelectsBestMaxIter() {
        FlowClassifier classifier =
                RingsDataset.configureFastFit(new FlowClassifier()).setRounds(1);
        CrossValidatorModel validatorModel = new CrossValidator()
                .setEstimator(classifier)
                .setEstimatorParamMaps(new ParamGridBuilder()
                        .addGrid(classifier.maxIter(), new int[] {1, 200})
                        .build())
                .setEvaluator(new MulticlassClassificationEvaluator().setMetricName("logLoss"))
                .setNumFolds(2)
                .setParallelism(2)
                .fit(trainingData);
        assertThat(((FlowClassificationModel) validatorModel.bestModel()).getMaxIter())
                .isEqualTo(200);
        assertThat(new BinaryClassificationEvaluator().evaluate(validatorModel.transform(testData)))
                .isGreaterThan(0.99);
    }

    @Test
    void probabilityVectorIsIndexedByLabelWhenClassesAreAbsent() {
        var label = expr("2 * label + 1")
                .as("label", NominalAttribute.defaultAttr().withNumValues(5).toMetadata());
        FlowClassificationModel model =
                RingsDataset.configureFastFit(new FlowClassifier()).fit(trainingData.select(col("features"), label));
        assertThat(model.numClasses()).isEqualTo(5);
        Dataset<Row> scored = model.transform(testData.select(col("features"), label));
        assertThat(RingsDataset.computeErrorRate(scored)).isLessThan(0.02);
        assertThat(new MulticlassClassificationEvaluator()
                        .setMetricName("logLoss")
                        .evaluate(scored))
                .isLessThan(0.1);
    }

    @Test
    void fitCollectsOnlySampleToDriverAndPreservesCallerCache() throws TimeoutException {
        int rowCount = 50_000;
        Dataset<Row> largeDataset = spark.range(0, rowCount, 1, 2)
                .selectExpr("rand(1) a", "rand(2) b", "rand(3) c", "id % 2 label")
                .cache();
        AtomicLong resultBytes = new AtomicLong();
        SparkListener resultSizeListener = new SparkListener() {
            @Override
            public void onTaskEnd(SparkListenerTaskEnd task) {
                resultBytes.addAndGet(task.taskMetrics().resultSize());
            }
        };
        spark.sparkContext().addSparkListener(resultSizeListener);
        FlowRegressionModel model = RingsDataset.configureFastFit(new FlowRegressor())
                .setInputCols("a", "b", "c")
                .setMaxIter(4)
                .fit(largeDataset);
        spark.sparkContext().listenerBus().waitUntilEmpty();
        spark.sparkContext().removeSparkListener(resultSizeListener);
        assertThat(largeDataset.storageLevel().useMemory()).isTrue();
        largeDataset.unpersist(true);
        assertThat(model.model().settings()).containsEntry("rows", Integer.toString(rowCount));
        assertThat(resultBytes).hasValueBetween(1, rowCount * 4L * Double.BYTES / 10);
    }

    @Test
    void fitFollowsRowWeightsWhenLabelsConflict() {
        Dataset<Row> invertedLabelData =
                trainingData.withColumn("label", expr("1 - label")).withColumn("weight", expr("weight * 50"));
        FlowClassificationModel model = RingsDataset.configureFastFit(new FlowClassifier())
                .setWeightCol("weight")
                .fit(trainingData.union(trainingData).union(invertedLabelData));
        assertThat(RingsDataset.computeErrorRate(model.transform(testData))).isGreaterThan(0.98);
    }

    @Test
    void regressorFitsInputColsWithTextAndMissingValues(@TempDir Path directory) throws IOException {
        String[] columnExpressions = {
            "if(weight = 1 and b > 2.9, null, a) as `a.1`",
            "cast(b as float) as b",
            "if(weight = 1, 'up', 'down') as way",
            "date_from_unix_date(int(weight)) as day",
            "1e6 + label + if(weight = 1, 2, 0) as label"
        };
        FlowRegressor regressor = RingsDataset.configureFastFit(new FlowRegressor())
                .setInputCols("a.1", "b", "day", "way")
                .setMaxIter(400);
        regressor
                .fit(trainingData.selectExpr(columnExpressions))
                .write()
                .overwrite()
                .save(directory.toString());
        FlowRegressionModel model = FlowRegressionModel.load(directory.toString());
        assertThat(model.model().inputs().getLast().categories())
                .containsExactlyInAnyOrderElementsOf(List.of("up", "down"));
        assertThat(model.model().notes()).containsOnlyKeys("date:day");
        assertThat(RingsDataset.computeErrorRate(model.transform(testData.selectExpr(columnExpressions))))
                .isLessThan(0.03);
    }
}
