package org.diffeo4j.perf.gp;

import java.util.Arrays;
import java.util.concurrent.Callable;
import org.diffeo4j.GaussianProcessModel;
import org.diffeo4j.WarpedGaussianProcess;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.PositiveIntConverter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Measures the effect of the nuggets r and ρ on a warped Gaussian process's error and its sensitivity to input
 * perturbations.
 */
@Command(
        name = "nuggets",
        description =
                "Shows how the nuggets r and rho change a warped process's error, and its worst change under a small shift.")
public final class NuggetsCommand implements Callable<Integer> {
    private static final double[][] NUGGETS = {
        {0, 0}, {0.3, 0}, {3, 0}, {30, 0}, {0, 0.03}, {0, 0.3}, {3, 0.03}, {3, 0.3}
    };
    private static final int ASCENT_STEPS = 4;

    @Option(names = "--shift", paramLabel = "X", description = "The longest shift of a row.")
    double maxShift = 0.01;

    @Option(names = "--seeds", paramLabel = "N", converter = PositiveIntConverter.class)
    int seedCount = 5;

    @Override
    public Integer call() {
        Markdown.printHeader("r", "ρ", "test RMSE", "RMS of each row's worst change", "the worst of any row");
        for (double[] nuggets : NUGGETS) {
            double error = 0, rmsChange = 0, maxChange = 0;
            for (int seed = 1; seed <= seedCount; seed++) {
                StepFunctionDataset training = StepFunctionDataset.generateTrainingSet(seed),
                        test = StepFunctionDataset.generateTestSet(seed);
                GaussianProcessModel model = WarpedGaussianProcess.builder()
                        .flowControls(training.y().length)
                        .flowNugget(nuggets[0])
                        .headNugget(nuggets[1])
                        .build()
                        .fit(training.x(), training.y());
                double[] changes = computeMaxChanges(model, test.x());
                error += ErrorMetrics.computeRmse(test.y(), model.predict(test.x())) / seedCount;
                rmsChange += ErrorMetrics.computeRmse(new double[changes.length], changes) / seedCount;
                maxChange += Arrays.stream(changes).max().orElseThrow() / seedCount;
            }
            Markdown.printRow(nuggets[0], nuggets[1], error, rmsChange, maxChange);
        }
        return 0;
    }

    /**
     * Maximizes and minimizes the prediction in a ball around each row. Each iteration moves to the boundary point in
     * the direction of the latest gradient.
     */
    private double[] computeMaxChanges(GaussianProcessModel model, double[][] x) {
        double[] baseline = model.predict(x), maxChanges = new double[x.length];
        for (int sign : new int[] {1, -1}) {
            double[][] shifted = x.clone();
            for (int ascent = 0; ascent < ASCENT_STEPS; ascent++) {
                double[][] gradient = model.gradient(shifted);
                Arrays.setAll(shifted, i -> {
                    double factor =
                            sign * maxShift / Math.max(Double.MIN_NORMAL, Math.hypot(gradient[i][0], gradient[i][1]));
                    return new double[] {x[i][0] + factor * gradient[i][0], x[i][1] + factor * gradient[i][1]};
                });
                double[] perturbed = model.predict(shifted);
                Arrays.setAll(maxChanges, i -> Math.max(maxChanges[i], Math.abs(perturbed[i] - baseline[i])));
            }
        }
        return maxChanges;
    }
}
