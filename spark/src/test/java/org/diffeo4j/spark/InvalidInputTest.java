package org.diffeo4j.spark;

import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the errors that the estimators report for invalid data and params. */
class InvalidInputTest {
    private final Dataset<Row> trainingData = RingsDataset.createTrainingData(TestSessions.getSharedSession());

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            label    | if(monotonically_increasing_id() = shiftleft(2L, 33) + 7, null, label) | partition 2, row 7, column "label": the cell is missing
            label    | label / 2                         | contains 0.5, but labels must be 32-bit integers
            label    | 1                                 | at least 2 classes
            label    | string(label)                     | must contain numbers, but has type string
            weight   | -weight                           | is negative
            weight   | 0                                 | every row's weight is 0
            weight   | double('inf')                     | column "weight" contains Infinity
            features | if(label = 0, features, null)     | column "features" contains a null
            features | array(a, b)                       | must contain vectors
            """)
    void fitThrowsWhenColumnIsInvalid(String column, String expression, String expectedMessage) {
        FlowClassifier classifier =
                RingsDataset.configureFastFit(new FlowClassifier()).setWeightCol("weight");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> classifier.fit(trainingData.withColumn(column, expr(expression))))
                .withMessageContaining(expectedMessage);
        assertThat(trainingData
                        .sparkSession()
                        .sparkContext()
                        .getPersistentRDDs()
                        .isEmpty())
                .isTrue();
    }

    @Test
    void fitThrowsWhenDatasetIsEmpty() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new FlowRegressor().fit(trainingData.limit(0)))
                .withMessageContaining("there are no rows");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new FlowRegressor().setInputCols("a").fit(trainingData.where("a > 9")))
                .withMessageContaining("there are no rows");
    }

    @Test
    void fitThrowsWhenFeatureVectorContainsLabel() {
        Dataset<Row> dataWithLabelFeature = new VectorAssembler()
                .setInputCols(new String[] {"a", "label"})
                .setOutputCol("features")
                .transform(trainingData.drop("features"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new FlowClassifier().fit(dataWithLabelFeature))
                .withMessageContaining("remove it from the vector");
    }

    @Test
    void invalidParamsAreRejected() {
        FlowRegressor regressor = new FlowRegressor();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> regressor.setControls(0))
                .withMessage("controls must be between 1 and 4096, but was 0");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> regressor.setKernel("cubic"))
                .withMessageContaining("matern1");
        assertThatIllegalArgumentException().isThrownBy(() -> regressor.setNumWorkers(0));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> regressor.setInputCols("a", "label").fit(trainingData))
                .withMessageContaining("must be different columns");
        assertThat(new FlowClassifier().params())
                .extracting(param -> param.name())
                .contains(
                        "seed search maxIter batchSize learningRate controls steps kernel scale dimension dummyDimensions linearRate warp energyWeight ridge decay noise scaling precision smoothing"
                                .split(" "));
    }
}
