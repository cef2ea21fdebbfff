package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.testing.ModelTestUtils.computeErrorRate;
import static org.diffeo4j.testing.TableFixtures.TARGET;
import static org.diffeo4j.testing.TableFixtures.TEST_SET;
import static org.diffeo4j.testing.TableFixtures.TRAINING_SET;
import static org.diffeo4j.testing.TableFixtures.mapColumn;
import static org.diffeo4j.testing.TableFixtures.selectRows;
import static org.diffeo4j.testing.TableFixtures.toFeatureRows;
import static org.diffeo4j.testing.TableFixtures.withNumbers;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.data.Input;
import org.diffeo4j.data.Table;
import org.diffeo4j.evaluation.RegressorEvaluation;
import org.diffeo4j.testing.LearnerFixture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

/** Tests the targets, heads and validation of {@link DiffeoRegressor}. */
class RegressorTest {
    @Test
    void predictAllUsesEachTargetsUnits() {
        double[][] x = toFeatureRows(TEST_SET);
        double[][] y = Arrays.stream(x)
                .map(p -> new double[] {1e9 + p[0] * p[1], 1e-9 * Math.sin(p[0]), 7})
                .toArray(double[][]::new);
        RegressorModel model = LearnerFixture.createRegressorBuilder().build().fit(x, y);
        RegressorEvaluation evaluation = RegressorEvaluation.of(y, model.predictAll(x));
        assertThat(evaluation.r2(0)).isGreaterThan(0.9);
        assertThat(evaluation.r2(1)).isGreaterThan(0.9);
        assertThat(evaluation.rmse(2)).isZero();
        assertThatThrownBy(() -> model.predict(x)).hasMessageContaining("use predictAll");
    }

    @Test
    @DisabledIfSystemProperty(named = "test.skipEnsembles", matches = "true")
    void warmStartLearnsRowsOutsideTheInitialRange() {
        double[][] x =
                IntStream.range(0, 120).mapToObj(i -> new double[] {i / 10.0}).toArray(double[][]::new);
        double[] y = Arrays.stream(x)
                .mapToDouble(row -> Math.sin(2 * row[0]) + 0.01 * Math.sin(1e4 * row[0] * row[0]))
                .toArray();
        double[][] initialRows = Arrays.copyOf(x, 60), additionalRows = Arrays.copyOfRange(x, 60, 120);
        RegressorModel initialModel = DiffeoRegressor.builder().build().fit(initialRows, Arrays.copyOf(y, 60));
        assertThat(initialModel).isExactlyInstanceOf(RegressorModel.class);
        assertThat(initialModel.settings().get("blend")).contains("kernel");
        assertThat(initialModel.evaluate(x, y).rmse()).isGreaterThan(0.3);

        RegressorModel updatedModel = DiffeoRegressor.builder()
                .warmStart(initialModel)
                .build()
                .fit(additionalRows, Arrays.copyOfRange(y, 60, 120));
        assertThat(updatedModel.predict(additionalRows)).containsExactly(Arrays.copyOfRange(y, 60, 120), within(0.05));
    }

    @Test
    @DisabledIfSystemProperty(named = "test.skipEnsembles", matches = "true")
    void warmStartLearnsPreviouslyIrrelevantColumn() {
        SplittableRandom random = new SplittableRandom(1);
        double[][] x = Stream.generate(() -> random.doubles(2, -1, 1).toArray())
                .limit(300)
                .toArray(double[][]::new);
        double[] y = new double[x.length];
        Arrays.setAll(y, i -> x[i][0] + (i < 50 ? 0 : x[i][1]) + 0.02 * random.nextGaussian());
        RegressorModel initialModel = DiffeoRegressor.builder().build().fit(Arrays.copyOf(x, 50), Arrays.copyOf(y, 50));
        double[][] additionalRows = Arrays.copyOfRange(x, 50, 300);
        double[] additionalTargets = Arrays.copyOfRange(y, 50, 300);

        assertThat(DiffeoRegressor.builder()
                        .warmStart(initialModel)
                        .build()
                        .fit(additionalRows, additionalTargets)
                        .evaluate(additionalRows, additionalTargets)
                        .rmse())
                .isLessThan(0.15);
    }

    @Test
    void linearHeadOptionSelectsFlowMethod() {
        assertThat(DiffeoRegressor.builder()
                        .linearHead(true)
                        .listener(_ -> false)
                        .build()
                        .fit(TRAINING_SET, TARGET)
                        .settings())
                .containsEntry("method", "flow");
    }

    @Test
    void highWeightOutliersDoNotTriggerDivergenceDetection() {
        // Noise that no model can fit, on the rows that carry nearly all the weight.
        Table table = withNumbers(selectRows(TRAINING_SET, 32, row -> row % 2), TARGET, row -> row < 4 ? row - 1.5 : 0);
        RegressorModel model = LearnerFixture.createRegressorBuilder()
                .weightColumn("w")
                .build()
                .fit(withNumbers(table, "w", row -> row < 4 ? 1e4 : 1), TARGET);
        assertThat(model.predict(selectRows(table, 2, row -> row)))
                .containsExactly(new double[] {-0.5, 0.5}, within(0.05));
    }

    @Test
    void timeColumnIsNotFeatureAndFirstPeriodIsNeverHeldOut() {
        Table table = withNumbers(TEST_SET, "day", row -> row);
        DiffeoRegressor regressor =
                LearnerFixture.createRegressorBuilder().timeColumn("day").build();
        assertThat(regressor.fit(table, TARGET).inputs())
                .extracting(Input::name)
                .containsExactly("x0", "x1");
        RegressorEvaluation evaluation = regressor.crossValidate(table, List.of(TARGET), 3);
        assertThat(evaluation.rows()).isEqualTo(150);
        assertThat(evaluation.r2()).isGreaterThan(0.8);
    }

    @Test
    void explicitValidationRowsAreScoredButNotTrainedOn() {
        Table invertedTargets = mapColumn(TEST_SET, TARGET, y -> 1 - y);
        RegressorModel model = LearnerFixture.createRegressorBuilder()
                .search(true)
                .build()
                .fit(TRAINING_SET, List.of(TARGET), invertedTargets);
        assertThat(Double.parseDouble(model.settings().get("validation-loss"))).isGreaterThan(1);
        assertThat(computeErrorRate(model, TEST_SET)).isLessThan(0.25);
    }
}
