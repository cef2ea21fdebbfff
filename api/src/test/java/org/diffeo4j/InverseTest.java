package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.testing.TableFixtures.MAX_ERROR_RATE;
import static org.diffeo4j.testing.TableFixtures.TARGET;
import static org.diffeo4j.testing.TableFixtures.TEST_SET;
import static org.diffeo4j.testing.TableFixtures.TRAINING_SET;
import static org.diffeo4j.testing.TableFixtures.toFeatureRows;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.diffeo4j.options.Graph;
import org.diffeo4j.testing.LearnerFixture;
import org.diffeo4j.testing.ModelTestUtils;
import org.diffeo4j.testing.TableFixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests inversion, tracing and sampling with invertible models. */
class InverseTest {
    private static final ClassifierModel MODEL =
            createInvertibleBuilder().build().fit(TRAINING_SET, TARGET);

    /** The test rows, plus two rows far outside the training range. */
    private static final double[][] ROWS = Stream.concat(
                    Arrays.stream(toFeatureRows(TEST_SET)), Stream.of(new double[] {40, -3}, new double[] {0.5, -900}))
            .toArray(double[][]::new);

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.3, 1})
    void inverseRecoversEveryRowFromAnyTime(double time) throws IOException {
        Model loaded = Model.load(ModelTestUtils.toBytes(MODEL));
        assertThat(loaded.settings()).containsEntry("invertible", "true");
        assertClose(loaded.inverse(MODEL.transform(ROWS, time), time), ROWS);
    }

    @Test
    void everyInvertibleConfigurationFitsAndInverts() {
        for (DiffeoClassifier.Builder builder : List.of(
                createInvertibleBuilder().affine(true).learningRate(3),
                createInvertibleBuilder().dummyDimensions(1),
                createInvertibleBuilder().graph(Graph.chain()),
                LearnerFixture.createPaperBuilder().invertible(true).steps(2).scale(0.3),
                DiffeoClassifier.builder().warmStart(MODEL).invertible(true).iterations(20))) {
            ClassifierModel model = builder.build().fit(TRAINING_SET, TARGET);
            assertThat(ModelTestUtils.computeErrorRate(model, TEST_SET))
                    .as("%s", model.settings())
                    .isLessThan(MAX_ERROR_RATE);
            assertClose(model.inverse(model.transform(TEST_SET)), toFeatureRows(TEST_SET));
        }
    }

    @Test
    void mapRemainsInjectiveUnderLargeWeightDecay() {
        Table table = TableFixtures.withNumbers(
                TRAINING_SET, "copy", row -> 2 * TableFixtures.getNumbers(TRAINING_SET, "x0")[row]);
        Model model = createInvertibleBuilder().decay(1e4).noise(0).build().fit(table, TARGET);
        assertThat(TableFixtures.getNumbers(model.trace(model.transform(table)).rows(), "copy"))
                .containsExactly(TableFixtures.getNumbers(table, "copy"), within(1e-6));
    }

    @Test
    void traceRecoversTextAndMissingValues() {
        String[] shops = {"north", "south", null};
        Table table = TableFixtures.withText(
                TableFixtures.withNumbers(
                        TableFixtures.withCell(TRAINING_SET, "x0", 3, Double.NaN), "constant", _ -> 7),
                "shop",
                row -> shops[row % 3]);
        Model model = createInvertibleBuilder().iterations(30).build().fit(table, TARGET);
        Traced traced = model.trace(model.transform(table));
        assertThat(((Column.Text) traced.rows().column("shop")).values())
                .containsExactly(((Column.Text) table.column("shop")).values());
        assertThat(traced.rows().column("x0").isMissing(3)).isTrue();
        assertThat(TableFixtures.getNumbers(traced.rows(), "constant")).containsOnly(7);
        assertThat(Arrays.stream(traced.distances()).max().orElseThrow()).isLessThan(1e-8);
        assertThat(Arrays.stream(model.logDeterminant(table)).allMatch(Double::isFinite))
                .isTrue();
        Table unknownCategories = TableFixtures.withText(table, "shop", _ -> "east");
        assertThat(((Column.Text) model.trace(model.transform(unknownCategories))
                                .rows()
                                .column("shop"))
                        .values())
                .containsOnlyNulls();
        assertThatThrownBy(() -> model.inverse(model.transform(table))).hasMessageContaining("use trace");
    }

    @Test
    void inverseThrowsWhenModelIsNotInvertible() {
        Model nonInvertible = LearnerFixture.createFlowBuilder().build().fit(TRAINING_SET, TARGET);
        assertThat(nonInvertible.isInvertible()).isFalse();
        assertThat(nonInvertible.settings()).containsEntry("invertible", "false");
        assertThatThrownBy(() -> nonInvertible.inverse(nonInvertible.transform(TEST_SET)))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("may not be injective", "invertible(true)");
        Model dimensionReducing = LearnerFixture.createFlowBuilder()
                .dimension(1)
                .dummyDimensions(0)
                .iterations(1)
                .build()
                .fit(TRAINING_SET, TARGET);
        assertThatThrownBy(() -> dimensionReducing.trace(new double[0][])).hasMessageContaining("drops dimensions");
        assertThat(dimensionReducing.logDeterminant(TEST_SET)).containsOnly(Double.NEGATIVE_INFINITY);
        assertThatThrownBy(() -> DiffeoClassifier.builder()
                        .warmStart((ClassifierModel) nonInvertible)
                        .invertible(true)
                        .build()
                        .fit(TRAINING_SET, TARGET))
                .hasMessageContaining("train from scratch");
    }

    @Test
    void inverseRejectsInvalidPointsAndTraceReportsOffManifoldDistance() {
        assertThatThrownBy(() -> MODEL.inverse(new double[][] {{1, 2}}))
                .hasMessageContaining("point 0 has 2 coordinates");
        double[][] z = MODEL.transform(new double[][] {{0.1, 0.2}}, 0);
        z[0][MODEL.dimension() - 1] += 1;
        assertThat(MODEL.trace(z, 0).distances()[0]).isBetween(0.5, 1.0);
        z[0][0] = Double.NaN;
        assertThatThrownBy(() -> MODEL.inverse(z)).hasMessageContaining("not finite");
        assertThatThrownBy(() -> createInvertibleBuilder().dimension(1).build())
                .hasMessageContaining("keeps every dimension");
    }

    @Test
    void sampleGeneratesNewRowsOfRequestedClass() {
        Traced samples = MODEL.sample(TEST_SET, "1", 200, 5);
        double[][] rows = toFeatureRows(samples.rows());
        // The class is the ring from radius 2 to 3.
        assertThat(Arrays.stream(rows)
                        .filter(row -> Math.abs(Math.hypot(row[0], row[1]) - 2.5) < 1)
                        .count())
                .isGreaterThan(160);
        assertThat(TableFixtures.getNumbers(samples.rows(), "x0"))
                .doesNotHaveDuplicates()
                .doesNotContain(TableFixtures.getNumbers(TEST_SET, "x0"));
        assertThat(Arrays.stream(samples.distances()).average().orElseThrow()).isBetween(1e-4, 0.3);
        int[] labels = IntStream.range(0, TEST_SET.rows()).map(row -> row % 2).toArray();
        assertThat(toFeatureRows(
                        MODEL.sample(toFeatureRows(TEST_SET), labels, 1, 200, 5).rows()))
                .isDeepEqualTo(rows);
        assertThatThrownBy(() -> MODEL.sample(TEST_SET, "2", 1, 0)).hasMessageContaining("is not a class");
        assertThatThrownBy(() -> MODEL.sample(TableFixtures.generateRing(3, 1), "1", 1, 0))
                .hasMessageContaining("at least 2 examples");
    }

    private static DiffeoClassifier.Builder createInvertibleBuilder() {
        return LearnerFixture.createFlowBuilder().invertible(true);
    }

    private static void assertClose(double[][] actual, double[][] expected) {
        for (int row = 0; row < expected.length; row++) {
            assertThat(actual[row]).containsExactly(expected[row], within(1e-6));
        }
    }
}
