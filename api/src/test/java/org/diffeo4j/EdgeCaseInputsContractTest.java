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
import static org.diffeo4j.testing.TableFixtures.withNumbers;
import static org.diffeo4j.testing.TableFixtures.withText;

import java.util.List;
import java.util.function.UnaryOperator;
import org.diffeo4j.data.Table;
import org.diffeo4j.testing.ForEachLearner;
import org.diffeo4j.testing.LearnerFixture;
import org.diffeo4j.testing.WithEnsembles;

/** Tests every learner on edge-case data of the kinds that have caused failures in other libraries. */
class EdgeCaseInputsContractTest {
    @ForEachLearner
    void accuracyIsInvariantToLargeOffset(LearnerFixture learner) {
        assertAccurateAfterTransform(learner, table -> mapColumn(table, "x0", x -> x + 1.7e9));
    }

    @ForEachLearner
    void accuracyIsInvariantToScale(LearnerFixture learner) {
        for (double scale : new double[] {1, 1e-15, 1e15, 1e-200, 1e200}) {
            assertAccurateAfterTransform(
                    learner, table -> mapColumn(mapColumn(table, "x0", x -> x * scale), "x1", x -> x * scale));
        }
    }

    @ForEachLearner
    void fitSeparatesRowsDifferingInEighthDigit(LearnerFixture learner) {
        assertAccurateAfterTransform(
                learner, table -> mapColumn(mapColumn(table, "x0", x -> 1e4 + 1e-4 * x), "x1", x -> 1e4 + 1e-4 * x));
    }

    @ForEachLearner
    @WithEnsembles
    void fitIgnoresConstantColumn(LearnerFixture learner) {
        Model model = learner.fit(withNumbers(TRAINING_SET, "c", _ -> 0.3));
        assertThat(predictScores(model, withNumbers(TEST_SET, "c", _ -> 0.3000001)))
                .containsExactly(predictScores(learner.fit(TRAINING_SET), TEST_SET));
    }

    @ForEachLearner
    void fitIsRobustToSingleOutlier(LearnerFixture learner) {
        assertThat(computeErrorRate(learner.fit(withCell(TRAINING_SET, "x0", 7, 3e6)), TEST_SET))
                .isLessThan(MAX_ERROR_RATE);
    }

    @ForEachLearner
    void predictionsAreFiniteForExtremeValues(LearnerFixture learner) {
        Model model = learner.fit(TRAINING_SET);
        for (double value : new double[] {1e300, -1e300, Double.MAX_VALUE, -Double.MAX_VALUE, Double.MIN_VALUE}) {
            Table table = withCell(TEST_SET, "x0", 0, value);
            assertThat(predictScores(model, table)[0]).isFinite();
            assertThat(predictScores(model, selectRows(table, 1, row -> row))[0])
                    .isFinite();
        }
    }

    @ForEachLearner
    void predictReturnsMeanTargetForDuplicateRows(LearnerFixture learner) {
        Table duplicateRows = withNumbers(selectRows(TRAINING_SET, 40, row -> row % 4), TARGET, row -> (row >> 2) % 2);
        for (double score : predictScores(learner.fit(duplicateRows), duplicateRows)) {
            assertThat(score).isCloseTo(0.5, within(0.1));
        }
    }

    @ForEachLearner
    @WithEnsembles
    void fitSucceedsWhenMedianDistanceIsZero(LearnerFixture learner) {
        Table mostlyDuplicates = selectRows(TRAINING_SET, 120, row -> row < 24 ? row : 0);
        assertThat(computeErrorRate(learner.fit(mostlyDuplicates), selectRows(TRAINING_SET, 24, row -> row)))
                .isLessThan(MAX_ERROR_RATE);
    }

    @ForEachLearner
    void fitSucceedsWhenRowsAreSortedByTarget(LearnerFixture learner) {
        assertThat(computeErrorRate(
                        learner.fit(selectRows(TRAINING_SET, 80, row -> row % 40 * 2 + row / 40)), TEST_SET))
                .isLessThan(MAX_ERROR_RATE);
    }

    @ForEachLearner
    void fitSucceedsWithExtremeClassImbalance(LearnerFixture learner) {
        Table table = selectRows(generateRing(2000, 3), 1001, row -> row == 1000 ? 1 : 2 * row);
        Model model = learner.fit(table, settings -> settings.iterations(learner == LearnerFixture.PAPER ? 1 : 250));
        assertThat(computeErrorRate(model, table)).isLessThan(0.002);
    }

    @ForEachLearner
    void fitSucceedsWithTwoRows(LearnerFixture learner) {
        Table twoRows = selectRows(TRAINING_SET, 2, row -> row);
        assertThat(computeErrorRate(learner.fit(twoRows, settings -> settings.search(true)), twoRows))
                .isZero();
    }

    @ForEachLearner
    void constantTargetIsPredictedByRegressorAndRejectedByClassifier(LearnerFixture learner) {
        Table constantTarget = withNumbers(TRAINING_SET, TARGET, _ -> 0.1);
        if (learner.fit(TRAINING_SET) instanceof ClassifierModel) {
            assertRejected(learner, constantTarget, "at least 2 classes");
        } else {
            assertThat(predictScores(learner.fit(constantTarget), TEST_SET)).containsOnly(0.1);
        }
    }

    @ForEachLearner
    void fitRejectsInvalidTablesWithDescriptiveMessage(LearnerFixture learner) {
        assertRejected(learner, selectRows(TRAINING_SET, 1, row -> row), "at least 2 rows");
        assertRejected(learner, TRAINING_SET.without(TARGET), "no column is named \"target\"");
        assertRejected(learner, TRAINING_SET.without("x0").without("x1"), "no column to learn from");
        assertRejected(learner, withNumbers(TRAINING_SET.without("x0"), "x1", _ -> 4), "every column is constant");
        assertRejected(learner, withCell(TRAINING_SET, TARGET, 5, Double.NaN), "row 5, column \"target\"");
    }

    @ForEachLearner
    @WithEnsembles
    void fitUsesTextBooleanAndMissingValuesAsFeatures(LearnerFixture learner) {
        Table targetOnly = TRAINING_SET.without("x0").without("x1");
        for (Table table : List.of(
                withText(
                        targetOnly,
                        "colour",
                        row -> List.of("red", "green", "blue", "grey").get(row % 4)),
                withText(targetOnly, "flag", row -> Boolean.toString(row % 2 == 1)),
                withText(targetOnly, "note", row -> row % 2 == 1 ? null : "seen"),
                withNumbers(targetOnly, "size", row -> row % 2 == 1 ? Double.NaN : row))) {
            assertThat(computeErrorRate(learner.fit(table), table)).isZero();
        }
    }

    @ForEachLearner
    void predictToleratesUnknownCategoriesAndMissingValues(LearnerFixture learner) {
        Model model = learner.fit(withText(TRAINING_SET, "shop", row -> row % 4 < 2 ? "a" : "b"));
        Table unknownCategories = withText(TEST_SET, "shop", row -> row % 3 == 0 ? null : "new");
        assertThat(computeErrorRate(model, unknownCategories)).isLessThan(2 * MAX_ERROR_RATE);
        assertThat(predictScores(model, withCell(unknownCategories, "x0", 0, Double.NaN))[0])
                .isFinite();
    }

    @ForEachLearner
    void fitSucceedsOnSkewedColumn(LearnerFixture learner) {
        Table skewed = withNumbers(TRAINING_SET.without("x1"), "x0", row -> Math.exp(row / 8.0));
        Table table = withNumbers(skewed, TARGET, row -> row < 55 ? 0 : 1);
        assertThat(computeErrorRate(learner.fit(table), table)).isLessThan(MAX_ERROR_RATE);
    }

    @ForEachLearner
    void fitIsRobustToRareIndicatorColumn(LearnerFixture learner) {
        Model model = learner.fit(withNumbers(TRAINING_SET, "rare", row -> row == 3 ? 1 : 0));
        assertThat(computeErrorRate(model, withNumbers(TEST_SET, "rare", row -> row == 3 ? 1 : 0)))
                .isLessThan(MAX_ERROR_RATE);
    }

    private static void assertAccurateAfterTransform(LearnerFixture learner, UnaryOperator<Table> transform) {
        assertThat(computeErrorRate(learner.fit(transform.apply(TRAINING_SET)), transform.apply(TEST_SET)))
                .isLessThan(MAX_ERROR_RATE);
    }

    private static void assertRejected(LearnerFixture learner, Table table, String expectedMessage) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> learner.fit(table))
                .withMessageContaining(expectedMessage);
    }
}
