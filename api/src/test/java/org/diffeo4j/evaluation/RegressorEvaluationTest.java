package org.diffeo4j.evaluation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the regression metrics and their input validation. */
class RegressorEvaluationTest {
    @ParameterizedTest
    @ValueSource(doubles = {1, 1e-200, 1e200})
    void metricsMatchKnownValuesAtAnyScale(double scale) {
        // The errors are 1, 0, 2 and 0, 0, 3; the sums of squared deviations are 8 and 18.
        RegressorEvaluation evaluation = RegressorEvaluation.of(
                new double[][] {{scale, 0}, {3 * scale, 3 * scale}, {5 * scale, 6 * scale}},
                new double[][] {{2 * scale, 0}, {3 * scale, 3 * scale}, {3 * scale, 9 * scale}});

        assertThat(evaluation.rows()).isEqualTo(3);
        assertThat(evaluation.targets()).isEqualTo(2);
        assertThat(evaluation.rmse(0) / scale).isCloseTo(Math.sqrt(5.0 / 3), within(1e-12));
        assertThat(evaluation.rmse() / scale).isCloseTo(Math.sqrt(14.0 / 6), within(1e-12));
        assertThat(evaluation.mae(1) / scale).isCloseTo(1, within(1e-12));
        assertThat(evaluation.mae() / scale).isCloseTo(1, within(1e-12));
        assertThat(evaluation.r2(0)).isCloseTo(1 - 5.0 / 8, within(1e-12));
        assertThat(evaluation.r2()).isCloseTo((3.0 / 8 + 0.5) / 2, within(1e-12));
    }

    @Test
    void r2OfConstantTargetIsOneWhenExactAndZeroOtherwise() {
        RegressorEvaluation evaluation = RegressorEvaluation.of(
                Collections.nCopies(3, new double[] {0.1, 0.1}).toArray(double[][]::new),
                Collections.nCopies(3, new double[] {0.1, 0.2}).toArray(double[][]::new));
        assertThat(evaluation.r2(0)).isEqualTo(1);
        assertThat(evaluation.r2(1)).isZero();
    }

    @Test
    void tallyRejectsNonPositiveTargetCount() {
        for (int targetCount : new int[] {-1, 0}) {
            assertThatThrownBy(() -> new RegressorEvaluation.Tally(targetCount))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContainingAll("targetCount", "was " + targetCount);
        }
    }

    @Test
    void evaluationRejectsInvalidInput() {
        assertThatThrownBy(() -> RegressorEvaluation.of(new double[0][], new double[0][]))
                .hasMessageContaining("0 rows");
        assertThatThrownBy(() -> RegressorEvaluation.of(new double[][] {{1}, {Double.NaN}}, new double[2][1]))
                .hasMessageContaining("truth, row 1, column 0");
        assertThatThrownBy(() -> RegressorEvaluation.of(new double[2][1], new double[2][2]))
                .hasMessageContaining("predictions, row 0 has 2 columns");
    }
}
