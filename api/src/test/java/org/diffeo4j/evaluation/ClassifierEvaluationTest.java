package org.diffeo4j.evaluation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Tests the classification metrics and their input validation. */
class ClassifierEvaluationTest {
    private static final List<String> BINARY_CLASSES = List.of("no", "yes");

    @Test
    void metricsMatchKnownValues() {
        ClassifierEvaluation evaluation =
                ClassifierEvaluation.of(BINARY_CLASSES, new String[] {"no", "no", "yes", "yes"}, new double[][] {
                    {0.9, 0.1}, {0.5, 0.5}, {0.5, 0.5}, {0.2, 0.8}
                });
        evaluation.confusion()[0][0] = 99;

        assertThat(evaluation.rows()).isEqualTo(4);
        assertThat(evaluation.error()).isEqualTo(0.25);
        assertThat(evaluation.logLoss()).isCloseTo(-Math.log(0.9 * 0.5 * 0.5 * 0.8) / 4, within(1e-15));
        assertThat(evaluation.auc()).hasValue(3.5 / 4);
        assertThat(evaluation.confusion()).isDeepEqualTo(new long[][] {{2, 0}, {1, 1}});
    }

    @Test
    void aucMatchesPairwiseCountOverPresentClasses() {
        Random random = new Random(5);
        List<String> classes = List.of("0", "1", "2", "absent");
        String[] trueLabels = new String[300];
        double[][] scores = new double[trueLabels.length][];
        for (int row = 0; row < trueLabels.length; row++) {
            // "3" is not a class, and the coarse scores produce many ties.
            trueLabels[row] = Integer.toString(random.nextInt(4));
            scores[row] =
                    random.ints(4, 0, 6).mapToDouble(tenths -> tenths / 10.0).toArray();
        }
        double expected = 0;
        for (int label = 0; label < 3; label++) {
            double concordantPairs = 0;
            int pairCount = 0;
            for (int i = 0; i < trueLabels.length; i++) {
                for (int j = 0; j < trueLabels.length; j++) {
                    if (trueLabels[i].equals(classes.get(label)) && !trueLabels[j].equals(trueLabels[i])) {
                        concordantPairs += (1 + Math.signum(scores[i][label] - scores[j][label])) / 2;
                        pairCount++;
                    }
                }
            }
            expected += concordantPairs / pairCount / 3;
        }
        assertThat(ClassifierEvaluation.of(classes, trueLabels, scores).auc()).hasValueCloseTo(expected, within(1e-12));
    }

    @Test
    void unknownLabelCountsAsErrorAndAddsConfusionRow() {
        ClassifierEvaluation evaluation =
                ClassifierEvaluation.of(BINARY_CLASSES, new String[] {"maybe"}, new double[][] {{0, 1}});
        assertThat(evaluation.error()).isEqualTo(1);
        assertThat(evaluation.logLoss()).isCloseTo(15 * Math.log(10), within(1e-12));
        assertThat(evaluation.labels()).containsExactly("no", "yes", "maybe");
        assertThat(evaluation.confusion()).isDeepEqualTo(new long[][] {{0, 0}, {0, 0}, {0, 1}});
        assertThat(evaluation.auc()).isEmpty();
    }

    @Test
    void aucIsEmptyWhenOnlyOneClassIsPresent() {
        assertThat(ClassifierEvaluation.of(BINARY_CLASSES, new String[] {"yes"}, new double[][] {{0, 1}})
                        .auc())
                .isEmpty();
    }

    @Test
    void evaluationRejectsInvalidInput() {
        assertRejected(BINARY_CLASSES, new String[0], new double[0][], "0 rows");
        assertRejected(BINARY_CLASSES, new String[] {"no"}, new double[2][2], "2 rows of probabilities");
        assertRejected(BINARY_CLASSES, new String[] {"no"}, new double[1][3], "row 0 has 3 columns");
        assertRejected(BINARY_CLASSES, new String[] {"no"}, new double[][] {{0, Double.NaN}}, "column 1: NaN");
        assertRejected(BINARY_CLASSES, new String[] {"no"}, new double[][] {{-1, 2}}, "between 0 and 1");
        assertRejected(BINARY_CLASSES, new String[1], new double[1][2], "no true label");
        assertRejected(List.of("no", "no"), new String[] {"no"}, new double[1][2], "twice");
    }

    private static void assertRejected(
            List<String> classes, String[] trueLabels, double[][] probabilities, String expectedMessage) {
        assertThatThrownBy(() -> ClassifierEvaluation.of(classes, trueLabels, probabilities))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(expectedMessage);
    }
}
