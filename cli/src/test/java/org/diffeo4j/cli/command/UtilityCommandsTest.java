package org.diffeo4j.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.data.Generator;
import org.diffeo4j.data.Sample;
import org.junit.jupiter.api.Test;

/** Tests the commands that read no input file. */
class UtilityCommandsTest {
    @Test
    void generateMatchesLibraryGenerator() {
        List<String> lines =
                CommandResult.execute("generate tori --rows 3 --dim 4 --seed 5").getOutputLines();
        Sample sample = Generator.TORI.sample(3, 4, 5);
        assertThat(lines).hasSize(4).startsWith("x0,x1,x2,x3,target");
        assertThat(Arrays.stream(lines.getLast().split(",", -1))
                        .mapToDouble(Double::parseDouble)
                        .toArray())
                .startsWith(sample.x()[2])
                .endsWith(sample.labels()[2]);
    }

    @Test
    void generateRejectsInvalidOptions() {
        CommandResult.execute("generate cubes --rows 3").assertFailure(2, "segment-pairs");
        CommandResult.execute("generate rbf --rows 3 --dim 4")
                .assertFailure(2, "dimension must be 10 for rbf, but was 4");
        CommandResult.execute("generate tori --rows 0").assertFailure(2, "--rows");
    }

    @Test
    void demoBaselineEqualsLogisticRegression() {
        Sample sample = Generator.TORI.sample(400, 1);
        double[][] x = sample.x();
        ClassifierModel model = DemoCommand.createLogisticRegression().fit(x, sample.labels());
        double[][] probabilities = model.probabilities(x);
        double[] logits = computeLogits(probabilities);
        double[][] midpoints = new double[x.length - 1][3];
        double[] gradient = new double[3];
        for (int row = 0; row < x.length; row++) {
            for (int k = 0; k < 3; k++) {
                gradient[k] += (probabilities[row][1] - sample.labels()[row]) * x[row][k] / x.length;
                if (row > 0) {
                    midpoints[row - 1][k] = (x[row - 1][k] + x[row][k]) / 2;
                }
            }
        }
        double[] expected = new double[midpoints.length];
        Arrays.setAll(expected, row -> (logits[row] + logits[row + 1]) / 2);
        // The log-odds are linear in x, and the gradient of the log-likelihood is zero.
        assertThat(computeLogits(model.probabilities(midpoints))).containsExactly(expected, within(1e-3));
        assertThat(gradient).containsExactly(new double[3], within(0.01));
    }

    @Test
    void doctorReportsEnvironmentAndThroughput() {
        assertThat(CommandResult.execute("doctor --time 1ms").assertSuccess().out())
                .contains("vectors", "FMA", "native access", "OpenBLAS product", "kernel sum", "GFLOP/s", "to fix");
    }

    @Test
    void cdsWarmupSucceedsAndIsHiddenFromHelp() {
        CommandResult.execute("cds-warmup").assertSuccess();
        assertThat(CommandResult.execute("--help").out())
                .contains("train", "doctor")
                .doesNotContain("cds-warmup");
    }

    private static double[] computeLogits(double[][] probabilities) {
        return Arrays.stream(probabilities)
                .mapToDouble(p -> Math.log(p[1] / p[0]))
                .toArray();
    }
}
