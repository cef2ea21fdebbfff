package org.diffeo4j.perf.gp;

import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.DoubleFunction;
import org.diffeo4j.Kernel;
import org.diffeo4j.KernelScorer;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.kernel.KernelScore;
import org.diffeo4j.perf.data.SineDataset;
import org.diffeo4j.perf.support.Json;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.perf.support.Processes;
import org.diffeo4j.perf.support.Statistics;
import org.diffeo4j.perf.support.Timing;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.core.type.TypeReference;

/** Times an exact log marginal likelihood with its gradient, and verifies the gradient by central differences. */
@Command(
        name = "gp",
        description = "Times an exact log marginal likelihood with its gradient, and checks the gradient.")
public final class LikelihoodCommand implements Callable<Integer> {
    /** The repeat count of peers/gaussian_process.py. A small problem is repeated more often, to warm up the JIT. */
    private static final int MIN_REPEATS = 3;

    private static final double MIN_SECONDS = 3;
    private static final double DIFFERENCE_STEP = 1e-4;

    @Parameters(
            index = "0",
            paramLabel = "ROWS",
            converter = PositiveIntConverter.class,
            showDefaultValue = Visibility.NEVER)
    int rowCount;

    @Parameters(
            index = "1",
            paramLabel = "DIM",
            converter = PositiveIntConverter.class,
            showDefaultValue = Visibility.NEVER)
    int dimension;

    @Option(names = "--peers", description = "Also times scikit-learn and GPyTorch.")
    boolean runPeers;

    @Override
    public Integer call() throws IOException, InterruptedException {
        double seconds = measureSeconds();
        Map<String, Double> result = new LinkedHashMap<>(Map.of("seconds", Statistics.roundToFourDigits(seconds)));
        if (runPeers) {
            Map<String, Double> peerSeconds = Json.MAPPER.readValue(
                    Processes.runPeerScript("gaussian_process.py", List.of(rowCount, dimension)),
                    new TypeReference<>() {});
            result.putAll(peerSeconds);
            result.put("ratio", Statistics.roundToFourDigits(Collections.min(peerSeconds.values()) / seconds));
        }
        Json.print(result);
        return 0;
    }

    private double measureSeconds() {
        SineDataset data = SineDataset.generate(rowCount, dimension);
        try (KernelScorer scorer = KernelScorer.open(data.x(), data.y())) {
            // Multiplies every parameter by exp(shift). The peers' Matérn 5/2 kernel scales distances by √5.
            DoubleFunction<KernelScore> score = shift -> {
                double[] scales = new double[dimension];
                Arrays.fill(scales, 2 / Math.sqrt(5) * Math.exp(shift));
                return scorer.score(
                        Criterion.EMPIRICAL_BAYES,
                        Kernel.matern(2, scales).times(Math.exp(shift)),
                        0.1 * Math.exp(shift));
            };
            double expected = (score.apply(DIFFERENCE_STEP).value()
                            - score.apply(-DIFFERENCE_STEP).value())
                    / (2 * DIFFERENCE_STEP);
            double minSeconds = Double.POSITIVE_INFINITY;
            long start = System.nanoTime();
            for (int run = 0; run < MIN_REPEATS || Timing.getElapsedSeconds(start) < MIN_SECONDS; run++) {
                long runStart = System.nanoTime();
                KernelScore result = score.apply(0);
                minSeconds = Math.min(minSeconds, Timing.getElapsedSeconds(runStart));
                double derivative = Arrays.stream(result.parameterGradient()).sum() + result.nuggetGradient();
                if (!(Math.abs(derivative - expected) <= 1e-6 * (rowCount + Math.abs(expected)))) {
                    throw new IllegalStateException(
                            "the gradient is " + derivative + ", but central differences give " + expected);
                }
            }
            return minSeconds;
        }
    }
}
