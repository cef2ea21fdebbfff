package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.diffeo4j.testing.ModelTestUtils.computeErrorRate;
import static org.diffeo4j.testing.ModelTestUtils.predictScores;
import static org.diffeo4j.testing.TableFixtures.MAX_ERROR_RATE;
import static org.diffeo4j.testing.TableFixtures.TARGET;
import static org.diffeo4j.testing.TableFixtures.TEST_SET;
import static org.diffeo4j.testing.TableFixtures.TRAINING_SET;
import static org.diffeo4j.testing.TableFixtures.withNumbers;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.diffeo4j.data.Table;
import org.diffeo4j.options.Controls;
import org.diffeo4j.options.ProgressListener;
import org.diffeo4j.testing.LearnerFixture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests the behavior common to the learners that use the flow method. */
class FlowMethodTest {
    static List<LearnerFixture> getLearners() {
        return List.of(LearnerFixture.FLOW, LearnerFixture.REGRESSOR);
    }

    @ParameterizedTest
    @EnumSource(Controls.class)
    void fitSucceedsWithEveryControlPointStrategy(Controls strategy) {
        assertThat(computeErrorRate(
                        LearnerFixture.FLOW.fitFlow(TRAINING_SET, settings -> settings.controlChoice(strategy)),
                        TEST_SET))
                .isLessThan(MAX_ERROR_RATE);
    }

    @Test
    void explicitControlRowsAreUsedAndValidated() {
        DiffeoClassifier.Builder builder =
                DiffeoClassifier.builder().search(false).iterations(250);
        Model model = builder.controlRows(0, 0, 1, 2, 3, 4, 5).build().fit(TRAINING_SET, TARGET);
        assertThat(model.settings()).containsEntry("controls", "7");
        assertThat(computeErrorRate(model, TEST_SET)).isLessThan(MAX_ERROR_RATE);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.controlRows(80).build().fit(TRAINING_SET, TARGET))
                .withMessageContaining("a control row must be between 0 and 79");
    }

    @ParameterizedTest
    @MethodSource("getLearners")
    void fitRecoversWhenLearningRateIsTooLarge(LearnerFixture learner) {
        for (double learningRate : new double[] {1e2, 1e4, 1e6}) {
            Model model = learner.fitFlow(TRAINING_SET, settings -> settings.learningRate(learningRate));
            assertThat(computeErrorRate(model, TEST_SET))
                    .as("from %s to %s", learningRate, model.settings().get("learning-rate"))
                    .isLessThan(MAX_ERROR_RATE);
        }
    }

    @ParameterizedTest
    @MethodSource("getLearners")
    void batchSizeIsClampedToRowCount(LearnerFixture learner) {
        Consumer<FlowBuilder<?>> deepFlowSettings =
                settings -> settings.steps(200).dummyDimensions(14).iterations(1);
        assertThat(predictScores(
                        learner.fitFlow(
                                TRAINING_SET, deepFlowSettings.andThen(settings -> settings.batchSize(1 << 20))),
                        TEST_SET))
                .containsExactly(predictScores(
                        learner.fitFlow(TRAINING_SET, deepFlowSettings.andThen(settings -> settings.batchSize(80))),
                        TEST_SET));
    }

    @ParameterizedTest
    @MethodSource("getLearners")
    void fitReturnsTrainedModelWhenStoppedDuringOrAfterSearch(LearnerFixture learner) {
        AtomicInteger callCount = new AtomicInteger();
        for (ProgressListener listener : List.<ProgressListener>of(
                _ -> callCount.incrementAndGet() < 200,
                progress -> progress.phase().equals("choosing"))) {
            Model model = learner.fitFlow(
                    TRAINING_SET,
                    settings -> settings.search(true)
                            .threads(1)
                            .controls(8)
                            .scale(0.4)
                            .listener(listener));
            assertThat(computeErrorRate(model, TEST_SET)).isLessThan(2 * MAX_ERROR_RATE);
        }
    }

    @ParameterizedTest
    @MethodSource("getLearners")
    void fitSucceedsOnHighDimensionalRows(LearnerFixture learner) {
        Model model = learner.fit(createWideTable(200, 1), settings -> settings.iterations(60));
        assertThat(computeErrorRate(model, createWideTable(64, 2))).isLessThan(MAX_ERROR_RATE);
    }

    /** Returns 3,000 columns that are each weakly correlated with the target. */
    private static Table createWideTable(int rowCount, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] x = new double[rowCount][3000];
        for (int row = 0; row < rowCount; row++) {
            double shift = 0.3 * (row % 2);
            Arrays.setAll(x[row], _ -> shift + random.nextGaussian());
        }
        return withNumbers(Table.of(x), TARGET, row -> row % 2);
    }
}
