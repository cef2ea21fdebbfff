package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import org.diffeo4j.data.Generator;
import org.diffeo4j.data.Sample;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.util.DoubleArrays;
import org.junit.jupiter.api.Test;

/** Tests prediction on enough rows that each thread processes separate chunks. */
class ParallelPredictionTest {
    private static final Sample TRAINING_SAMPLE = Generator.named("tori").sample(30, 3, 1);
    private static final double[][] QUERY_ROWS =
            Generator.named("tori").sample(2500, 3, 2).x();
    private static final double[] TARGET =
            Arrays.stream(TRAINING_SAMPLE.labels()).asDoubleStream().toArray();

    @Test
    void flowResultsAreBitIdenticalAcrossThreadCounts() {
        RegressorModel model = DiffeoRegressor.builder()
                .invertible(true)
                .search(false)
                .controls(8)
                .iterations(10)
                .build()
                .fit(TRAINING_SAMPLE.x(), TARGET);
        RegressorModel singleThreaded = model.withThreads(1), twoThreaded = model.withThreads(2);
        double[][] transformed = singleThreaded.transform(QUERY_ROWS);

        assertThat(twoThreaded.transform(QUERY_ROWS)).isDeepEqualTo(transformed);
        assertThat(twoThreaded.inverse(transformed)).isDeepEqualTo(singleThreaded.inverse(transformed));
        assertThat(twoThreaded.gradient(QUERY_ROWS)).isDeepEqualTo(singleThreaded.gradient(QUERY_ROWS));
    }

    @Test
    void arrayInputMatchesTableInputAndReportsInvalidRowIndex() {
        RegressorModel model = DiffeoRegressor.builder()
                .search(false)
                .controls(200)
                .iterations(2)
                .build()
                .fit(QUERY_ROWS, DoubleArrays.getColumn(QUERY_ROWS, 0));
        assertThat(model.predict(QUERY_ROWS)).isEqualTo(model.predict(Table.of(QUERY_ROWS)));
        assertThat(model.transform(QUERY_ROWS)).isDeepEqualTo(model.transform(Table.of(QUERY_ROWS)));
        assertThat(model.predict(new double[0][])).isEmpty();

        double[][] invalidRows = QUERY_ROWS.clone();
        invalidRows[2400] = new double[] {0, Double.NaN, 0};
        assertThatThrownBy(() -> model.predict(invalidRows)).hasMessageContaining("row 2400, column 1: NaN");
        invalidRows[2400] = new double[4];
        assertThatThrownBy(() -> model.transform(invalidRows)).hasMessage("row 2400 has 4 columns, not 3");
    }

    @Test
    void gaussianProcessResultsAreBitIdenticalAcrossThreadCounts() {
        GaussianProcessModel model =
                GaussianProcess.builder().iterations(2).build().fit(TRAINING_SAMPLE.x(), TARGET);

        assertThat(model.withThreads(2).predict(QUERY_ROWS))
                .isEqualTo(model.withThreads(1).predict(QUERY_ROWS));
        assertThat(model.withThreads(2).gradient(QUERY_ROWS))
                .isDeepEqualTo(model.withThreads(1).gradient(QUERY_ROWS));
    }
}
