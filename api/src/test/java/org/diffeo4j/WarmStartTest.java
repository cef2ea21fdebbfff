package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.testing.ModelTestUtils.computeErrorRate;
import static org.diffeo4j.testing.ModelTestUtils.predictScores;
import static org.diffeo4j.testing.TableFixtures.MAX_ERROR_RATE;
import static org.diffeo4j.testing.TableFixtures.TARGET;
import static org.diffeo4j.testing.TableFixtures.TEST_SET;
import static org.diffeo4j.testing.TableFixtures.TRAINING_SET;
import static org.diffeo4j.testing.TableFixtures.generateRing;
import static org.diffeo4j.testing.TableFixtures.mapColumn;
import static org.diffeo4j.testing.TableFixtures.selectRows;
import static org.diffeo4j.testing.TableFixtures.withCell;

import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.diffeo4j.data.Table;
import org.diffeo4j.testing.LearnerFixture;
import org.diffeo4j.testing.TableFixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests training that starts from an existing model. */
class WarmStartTest {
    @ParameterizedTest
    @EnumSource(names = {"FLOW", "PAPER", "REGRESSOR"})
    void warmStartInitiallyReproducesModel(LearnerFixture learner) {
        Model initialModel =
                learner.fit(TRAINING_SET, settings -> settings.search(true).iterations(20));
        Model resumedModel =
                fitWithWarmStart(initialModel, generateRing(50, 3), settings -> settings.listener(_ -> false));
        assertThat(predictScores(resumedModel, TEST_SET))
                .containsExactly(predictScores(initialModel, TEST_SET), within(2e-3));
        assertThat(resumedModel.settings())
                .containsEntry("steps", initialModel.settings().get("steps"));
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOW", "PAPER", "REGRESSOR"})
    void warmStartAdaptsToShiftedInputs(LearnerFixture learner) {
        Model initialModel = learner.fit(TRAINING_SET);
        Table shiftedTrainingSet = mapColumn(generateRing(200, 3), "x0", x -> x + 1.5),
                shiftedTestSet = mapColumn(TEST_SET, "x0", x -> x + 1.5);
        assertThat(computeErrorRate(initialModel, shiftedTestSet)).isGreaterThan(2 * MAX_ERROR_RATE);
        assertThat(computeErrorRate(
                        fitWithWarmStart(initialModel, shiftedTrainingSet, settings -> settings.iterations(400)),
                        shiftedTestSet))
                .isLessThan(MAX_ERROR_RATE);
    }

    @Test
    void warmStartRetainsAccuracyOutsideNewData() {
        ClassifierModel initialModel =
                LearnerFixture.createFlowBuilder().build().fit(TRAINING_SET, TARGET);
        Table candidates = generateRing(200, 3);
        Table rightHalf = candidates.select(IntStream.range(0, 200)
                .filter(row -> TableFixtures.getNumbers(candidates, "x0")[row] > 0.3)
                .toArray());
        assertThat(computeErrorRate(LearnerFixture.FLOW.fit(rightHalf), TEST_SET))
                .isGreaterThan(MAX_ERROR_RATE);
        assertThat(computeErrorRate(
                        fitWithWarmStart(initialModel, rightHalf, settings -> settings.iterations(100)), TEST_SET))
                .isLessThan(MAX_ERROR_RATE);
    }

    @Test
    void flippedLabelsDoNotTriggerDivergenceDetection() {
        Model flippedLabelModel = fitWithWarmStart(
                LearnerFixture.FLOW.fit(TRAINING_SET),
                mapColumn(TRAINING_SET, TARGET, y -> 1 - y),
                settings -> settings.iterations(600));
        assertThat(computeErrorRate(flippedLabelModel, mapColumn(TEST_SET, TARGET, y -> 1 - y)))
                .isLessThan(MAX_ERROR_RATE);
    }

    @Test
    void warmStartRejectsIncompatibleDataAndSettings() {
        ClassifierModel initialModel =
                LearnerFixture.createFlowBuilder().iterations(1).build().fit(TRAINING_SET, TARGET);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> fitWithWarmStart(initialModel, withCell(TRAINING_SET, TARGET, 3, 2), _ -> {}))
                .withMessageContaining("\"2\" is not a class of the model");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> fitWithWarmStart(initialModel, TRAINING_SET.without("x1"), _ -> {}))
                .withMessageContaining("no column is named \"x1\"");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> fitWithWarmStart(initialModel, TRAINING_SET, settings -> settings.controls(5)))
                .withMessageContaining("a warm start keeps");
        ClassifierModel singleClassModel = (ClassifierModel) fitWithWarmStart(
                initialModel, selectRows(TRAINING_SET, 9, row -> 2 * row), settings -> settings.iterations(1));
        assertThat(singleClassModel.classes()).containsExactly("0", "1");
    }

    private static Model fitWithWarmStart(Model initialModel, Table table, Consumer<FlowBuilder<?>> settings) {
        if (initialModel instanceof ClassifierModel classifier) {
            DiffeoClassifier.Builder builder = DiffeoClassifier.builder().warmStart(classifier);
            settings.accept(builder);
            return builder.build().fit(table, TARGET);
        }
        DiffeoRegressor.Builder builder = DiffeoRegressor.builder().warmStart((RegressorModel) initialModel);
        settings.accept(builder);
        return builder.build().fit(table, TARGET);
    }
}
