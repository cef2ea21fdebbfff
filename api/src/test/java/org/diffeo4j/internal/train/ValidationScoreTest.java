package org.diffeo4j.internal.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.stream.IntStream;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.loss.SoftmaxLoss;
import org.diffeo4j.internal.loss.SquaredLoss;
import org.diffeo4j.internal.loss.Target;
import org.junit.jupiter.api.Test;

/** Tests the validation loss and the calibration of logits. */
class ValidationScoreTest {
    @Test
    void logitScaleCalibratesLogitsToObservedOdds() {
        // Every row has logits (0, 3), and four in five are of class 1.
        int[] rows = IntStream.range(0, 1000).toArray();
        Target labels = new Target.Labels(
                IntStream.of(rows).map(row -> row % 5 == 0 ? 0 : 1).toArray(), 2);
        double[] weights = IntStream.of(rows).mapToDouble(_ -> 1).toArray();
        ValidationScore score = ValidationScore.of(
                createTrainingSet(labels, weights, rows),
                rows,
                IntStream.range(0, 2000).mapToDouble(i -> i % 2 * 3).toArray());
        assertThat(score.logitScale()).isCloseTo(Math.log(4) / 3, within(0.01));
        assertThat(score.loss()).isCloseTo(-0.8 * Math.log(0.8) - 0.2 * Math.log(0.2), within(0.002));
    }

    @Test
    void regressionScoreIsWeightedSquaredErrorWithUnitScale() {
        int[] rows = {1, 0};
        TrainingSet trainingSet =
                createTrainingSet(new Target.Values(new double[] {1, 5}, 1), new double[] {3, 1}, rows);
        assertThat(ValidationScore.of(trainingSet, rows, new double[] {3, 0}))
                .isEqualTo(new ValidationScore((4 + 3) / 4.0, 1));
    }

    private static TrainingSet createTrainingSet(Target target, double[] weights, int[] rows) {
        return new TrainingSet(
                Table.of(new double[rows.length][1]),
                target,
                target instanceof Target.Labels ? new SoftmaxLoss(0) : new SquaredLoss(),
                weights,
                rows);
    }
}
