package org.diffeo4j.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Checks that stages saved with model format 1 still load with their params and predictions. */
class StoredStageTest {
    private static final String FIXTURE_DIRECTORY = "src/test/resources/format-1/";

    private Dataset<Row> testRows;

    @BeforeEach
    void createTestRows() {
        testRows = TestSessions.getSharedSession().sql("""
                select sin(id) as amount, if(id % 3 = 0, 'north', 'south') as region,
                       date_add(date'2024-01-01', int(id * 7 % 50)) as joined
                from range(0, 5, 1, 1)
                """);
    }

    @Test
    void storedEstimatorKeepsParams() {
        FlowClassifier estimator = FlowClassifier.load(FIXTURE_DIRECTORY + "classifier");

        assertThat(estimator.uid()).isEqualTo("classifier");
        assertThat(estimator.getInputCols()).containsExactly("amount", "region", "joined");
        assertThat(estimator.getKernel()).isEqualTo("matern2");
        assertThat(estimator.getScaling()).isEqualTo("per-column");
        assertThat(estimator.getPrecision()).isEqualTo("float64");
        assertThat(estimator.getMaxIter()).isEqualTo(60);
        assertThat(estimator.getSmoothing()).isEqualTo(0.05);
    }

    @Test
    void storedClassificationModelGivesRecordedProbabilities() throws IOException {
        double[] actual =
                FlowClassificationModel.load(FIXTURE_DIRECTORY + "classification-model")
                        .transform(testRows)
                        .collectAsList()
                        .stream()
                        .mapToDouble(row -> row.<Vector>getAs("scores").apply(1))
                        .toArray();

        assertThat(actual).containsExactly(readNumbers("classification-model.txt"), within(1e-4));
    }

    @Test
    void storedRegressionModelGivesRecordedPredictions() throws IOException {
        double[] actual =
                FlowRegressionModel.load(FIXTURE_DIRECTORY + "regression-model")
                        .transform(testRows)
                        .collectAsList()
                        .stream()
                        .mapToDouble(row -> row.<Double>getAs("estimate"))
                        .toArray();

        assertThat(actual).containsExactly(readNumbers("regression-model.txt"), within(1e-4));
    }

    private static double[] readNumbers(String fileName) throws IOException {
        return Files.readAllLines(Path.of(FIXTURE_DIRECTORY, fileName)).stream()
                .mapToDouble(Double::parseDouble)
                .toArray();
    }
}
