package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.internal.settings.SettingCatalog.METHOD;
import static org.diffeo4j.testing.ModelTestUtils.predictScores;
import static org.diffeo4j.testing.TableFixtures.MAX_ERROR_RATE;
import static org.diffeo4j.testing.TableFixtures.TARGET;
import static org.diffeo4j.testing.TableFixtures.TEST_SET;
import static org.diffeo4j.testing.TableFixtures.TRAINING_SET;
import static org.diffeo4j.testing.TableFixtures.generateRing;
import static org.diffeo4j.testing.TableFixtures.selectRows;
import static org.diffeo4j.testing.TableFixtures.toFeatureRows;
import static org.diffeo4j.testing.TableFixtures.withNumbers;
import static org.diffeo4j.testing.TableFixtures.withText;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.diffeo4j.data.Generator;
import org.diffeo4j.data.Sample;
import org.diffeo4j.data.Table;
import org.diffeo4j.evaluation.ClassifierEvaluation;
import org.diffeo4j.options.Method;
import org.diffeo4j.testing.LearnerFixture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests labels, class weights and cross-validation of {@link DiffeoClassifier}. */
class ClassifierTest {
    private static final double[][] X = toFeatureRows(TRAINING_SET);

    static List<DiffeoClassifier.Builder> createBuilders() {
        return List.of(LearnerFixture.createFlowBuilder(), LearnerFixture.createPaperBuilder());
    }

    @ParameterizedTest
    @MethodSource("createBuilders")
    void predictReturnsOriginalLabels(DiffeoClassifier.Builder builder) {
        int[] signs = IntStream.range(0, X.length).map(row -> row % 2 * 2 - 1).toArray();
        assertThat(builder.build().fit(X, signs).predict(X)).isEqualTo(signs);
        String[] textLabels =
                Arrays.stream(signs).mapToObj(sign -> sign < 0 ? "1.1" : "1.10").toArray(String[]::new);
        assertThat(builder.build().fit(X, textLabels).predictLabels(X)).isEqualTo(textLabels);
    }

    @ParameterizedTest
    @MethodSource("createBuilders")
    void probabilitiesIncludeClassWithSingleRow(DiffeoClassifier.Builder builder) {
        int[] labels = IntStream.range(0, X.length)
                .map(row -> row == 9 ? 10 : 3 + row % 2 * 2)
                .toArray();
        ClassifierModel model = builder.search(builder.settings.get(METHOD) == Method.FLOW)
                .iterations(10)
                .build()
                .fit(X, labels);
        assertThat(model.classes()).containsExactly("3", "5", "10");
        for (double[] row : model.probabilities(X)) {
            assertThat(row).hasSize(3);
            assertThat(Arrays.stream(row).sum()).isCloseTo(1, within(1e-12));
        }
    }

    @ParameterizedTest
    @MethodSource("createBuilders")
    void classWeightsAndBalancingDetermineProbabilities(DiffeoClassifier.Builder builder) {
        // At each of two points, one row in four is of class 1.
        Table table = withNumbers(selectRows(TRAINING_SET, 32, row -> row % 2), TARGET, row -> row < 8 ? 1 : 0);
        assertThat(predictScores(builder.build().fit(table, TARGET), table)[0]).isCloseTo(0.25, within(0.04));
        assertThat(predictScores(builder.balanced(true).build().fit(table, TARGET), table)[0])
                .isCloseTo(0.5, within(0.04));
        assertThat(predictScores(builder.classWeight(1, 4).build().fit(table, TARGET), table)[0])
                .isCloseTo(0.8, within(0.04));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.classWeight("cat", 2).build().fit(table, TARGET))
                .withMessageContaining("\"cat\"");
    }

    @Test
    void paperMethodRejectsOversizedTable() {
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        LearnerFixture.createPaperBuilder().steps(100).build().fit(generateRing(30_000, 1), TARGET))
                .withMessageContainingAll("30000 rows", "use the method flow");
    }

    @Test
    void crossValidatePredictsEachRowOnce() {
        ClassifierEvaluation evaluation =
                LearnerFixture.createFlowBuilder().build().crossValidate(TEST_SET, TARGET, 3);
        assertThat(evaluation.rows()).isEqualTo(TEST_SET.rows());
        assertThat(evaluation.error()).isLessThan(MAX_ERROR_RATE);
    }

    @Test
    void groupColumnPreventsLeakageBetweenNearDuplicates() {
        // Each group is a tight cluster with an arbitrary label, so the label is predictable only through leakage.
        double[] offsets = new SplittableRandom(1).doubles(120).toArray();
        Table clusters = withNumbers(
                TEST_SET.select(IntStream.range(0, 120).toArray()).without("x1"),
                "x0",
                row -> (row >> 3) + offsets[row] / 100);
        Table table = withNumbers(clusters, TARGET, row -> (row >> 3) % 2);
        DiffeoClassifier.Builder smallScaleBuilder =
                LearnerFixture.createFlowBuilder().scale(0.05);
        assertThat(smallScaleBuilder.build().crossValidate(table, TARGET, 5).error())
                .isLessThan(0.1);
        Table grouped = withText(table, "patient", row -> "p" + row / 8);
        assertThat(smallScaleBuilder
                        .groupColumn("patient")
                        .build()
                        .crossValidate(grouped, TARGET, 5)
                        .error())
                .isGreaterThan(0.35);
    }

    @Test
    void defaultSettingsClassifyLinkedTori() {
        Sample training = Generator.TORI.sample(200, 1), test = Generator.TORI.sample(1000, 2);
        // An explicit validation set limits the search to one fold.
        ClassifierModel model = DiffeoClassifier.builder()
                .build()
                .fit(training.toTable(), TARGET, Generator.TORI.sample(100, 3).toTable());
        assertThat(model.settings()).containsEntry("out-of-fold-rows", "100").containsEntry("rows", "200");
        assertThat(model.evaluate(test.x(), test.labels()).error()).isLessThan(0.02);
    }
}
