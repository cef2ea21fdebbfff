package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.testing.TableFixtures.TARGET;
import static org.diffeo4j.testing.TableFixtures.TEST_SET;
import static org.diffeo4j.testing.TableFixtures.TRAINING_SET;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.diffeo4j.data.Table;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.testing.LearnerFixture;
import org.diffeo4j.testing.TableFixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares derivatives in the columns' original units with central differences. */
class DerivativesTest {
    private static final double DIFFERENCE_STEP = 1e-6;
    private static final double[][] ROWS = {{0.3, -0.2}, {1.1, 1.0}, {-1.4, 0.7}, {9, -0.1}};

    @Test
    void classifierGradientMatchesFiniteDifferencesOfProbability() {
        for (ClassifierModel model : List.of(
                createFloat64Builder().build().fit(TRAINING_SET, TARGET),
                LearnerFixture.createKernelFlowBuilder().iterations(5).build().fitClassifier(TRAINING_SET, TARGET))) {
            double[][] classOneGradients = model.gradient(ROWS, "1"), predictedClassGradients = model.gradient(ROWS);
            for (int i = 0; i < ROWS.length; i++) {
                double[][] expected = computeCentralDifferences(model::probabilities, ROWS[i]);
                assertThat(classOneGradients[i]).containsExactly(expected[1], within(1e-5));
                assertThat(predictedClassGradients[i]).containsExactly(expected[model.predict(ROWS)[i]], within(1e-5));
            }
        }
    }

    @Test
    void regressorGradientUsesTargetUnits() {
        RegressorModel model = LearnerFixture.createRegressorBuilder()
                .precision(Precision.FLOAT64)
                .iterations(40)
                .build()
                .fit(TableFixtures.mapColumn(TRAINING_SET, TARGET, y -> 30 * y + 5), TARGET);
        for (int i = 0; i < ROWS.length; i++) {
            assertThat(model.gradient(ROWS)[i])
                    .containsExactly(computeCentralDifferences(model::predictAll, ROWS[i])[0], within(1e-4));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void jacobianAndLogDeterminantMatchFiniteDifferences(int dummyDimensions) {
        Model model = createFloat64Builder()
                .invertible(true)
                .affine(true)
                .dummyDimensions(dummyDimensions)
                .build()
                .fit(TRAINING_SET, TARGET);
        for (int i = 0; i < ROWS.length; i++) {
            double[][] expected = computeCentralDifferences(model::transform, ROWS[i]),
                    actual = model.jacobian(ROWS)[i];
            assertThat(actual).hasDimensions(2 + dummyDimensions, 2);
            double xx = 0, xy = 0, yy = 0;
            for (int k = 0; k < expected.length; k++) {
                assertThat(actual[k]).containsExactly(expected[k], within(1e-5));
                xx += expected[k][0] * expected[k][0];
                xy += expected[k][0] * expected[k][1];
                yy += expected[k][1] * expected[k][1];
            }
            assertThat(model.logDeterminant(ROWS)[i]).isCloseTo(Math.log(xx * yy - xy * xy) / 2, within(1e-4));
        }
    }

    @Test
    void importanceIdentifiesRelevantColumnsRegardlessOfUnits() {
        SplittableRandom random = new SplittableRandom(3);
        Table table = TableFixtures.withText(
                TableFixtures.withNumbers(TEST_SET, "noise", _ -> 1e4 * random.nextGaussian()),
                "shop",
                row -> row % 3 == 0 ? "a" : "b");
        Table additiveTable = TableFixtures.withNumbers(
                table, TARGET, row -> TableFixtures.getNumbers(TEST_SET, "x0")[row] + (row % 3 == 0 ? 2 : 0));
        Map<String, Double> importances = LearnerFixture.createRegressorBuilder()
                .build()
                .fit(additiveTable, TARGET)
                .importance(additiveTable);
        assertThat(importances.values().stream()
                        .mapToDouble(importance -> importance)
                        .sum())
                .isCloseTo(1, within(1e-12));
        // The two terms have standard deviations of about 1.3 and 0.9.
        assertThat(importances.get("x0")).isBetween(0.4, 0.7);
        assertThat(importances.get("shop")).isBetween(0.2, 0.5);
        assertThat(importances.get("noise") + importances.get("x1")).isLessThan(0.15);
    }

    private static DiffeoClassifier.Builder createFloat64Builder() {
        return LearnerFixture.createFlowBuilder()
                .precision(Precision.FLOAT64)
                .warp(true)
                .iterations(40);
    }

    /** Returns a row for each output, and a column for each input. */
    private static double[][] computeCentralDifferences(UnaryOperator<double[][]> function, double[] x) {
        double[][] y = function.apply(new double[][] {
            {x[0] + DIFFERENCE_STEP, x[1]},
            {x[0] - DIFFERENCE_STEP, x[1]},
            {x[0], x[1] + DIFFERENCE_STEP},
            {x[0], x[1] - DIFFERENCE_STEP}
        });
        return IntStream.range(0, y[0].length)
                .mapToObj(k -> new double[] {
                    (y[0][k] - y[1][k]) / (2 * DIFFERENCE_STEP), (y[2][k] - y[3][k]) / (2 * DIFFERENCE_STEP)
                })
                .toArray(double[][]::new);
    }
}
