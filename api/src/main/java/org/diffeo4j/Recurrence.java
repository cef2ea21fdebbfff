package org.diffeo4j;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.diffeo4j.data.Input;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.train.forecast.Autoregression;
import org.diffeo4j.internal.train.forecast.DelayEmbedding;
import org.diffeo4j.internal.train.forecast.LinearFallback;
import org.diffeo4j.kernel.UserKernel;
import org.jspecify.annotations.Nullable;

/**
 * The learned system s(k + 1) = f(s(k), ..., s(k - τ + 1)) + noise. Unknown values are simulated by Monte Carlo.
 *
 * @param fallback the linear model that is blended with the processes, or null if there is none
 * @param minValues per series, the lower clipping bound of a simulated level or difference, which prevents the divergence
 *     of paths outside the data range
 * @param maxValues per series, the upper clipping bound
 */
record Recurrence(
        DelayEmbedding embedding,
        List<GaussianProcessModel> processes,
        @Nullable LinearFallback fallback,
        double[] minValues,
        double[] maxValues,
        long seed) {
    /** Paths form antithetic pairs, which makes the mean of a linear system exact. */
    private static final int PATH_COUNT = 256;

    Recurrence {
        int seriesCount = embedding.getSeriesCount();
        if (processes.size() != seriesCount
                || (fallback != null && fallback.weightings().size() != seriesCount)
                || minValues.length != seriesCount
                || maxValues.length != seriesCount
                || !IntStream.range(0, seriesCount)
                        .allMatch(s -> minValues[s] <= maxValues[s] && Double.isFinite(maxValues[s] - minValues[s]))
                || !processes.stream()
                        .allMatch(process -> process.targets().size() == 1
                                && process.inputs().size() == embedding.getDimension()
                                && process.inputs().stream().allMatch(input -> input.kind() == Input.Kind.NUMBER))) {
            throw new IllegalArgumentException(
                    "the processes, fallback or clipping bounds are inconsistent with " + seriesCount + " series");
        }
    }

    static Recurrence of(
            DelayEmbedding embedding,
            List<GaussianProcessModel> processes,
            @Nullable LinearFallback fallback,
            double[][] rows,
            long seed) {
        int[] times =
                IntStream.range(embedding.differenced() ? 1 : 0, rows.length).toArray();
        double[] minValues = new double[embedding.getSeriesCount()], maxValues = new double[minValues.length];
        for (int s = 0; s < minValues.length; s++) {
            DoubleSummaryStatistics statistics = Arrays.stream(embedding.computeTargets(rows, times, s))
                    .filter(value -> !Double.isNaN(value))
                    .summaryStatistics();
            double range = statistics.getMax() - statistics.getMin();
            minValues[s] = statistics.getMin() - range;
            maxValues[s] = statistics.getMax() + range;
        }
        return new Recurrence(embedding, List.copyOf(processes), fallback, minValues, maxValues, seed);
    }

    static Recurrence fromNode(Node node, List<UserKernel> userKernels) {
        return new Recurrence(
                DelayEmbedding.fromNode(node.getNode("embedding")),
                node.getNodes("processes").stream()
                        .map(Model.createDecoder(GaussianProcessModel.class, userKernels))
                        .toList(),
                node.containsKey("backstop") ? LinearFallback.fromNode(node.getNode("backstop")) : null,
                node.getDoubles("least"),
                node.getDoubles("most"),
                node.getLong("seed"));
    }

    Node toNode() {
        Node node = new Node()
                .put("embedding", embedding.toNode())
                .putNodes("processes", processes.stream().map(Model::toNode).toList())
                .put("least", minValues)
                .put("most", maxValues)
                .put("seed", seed);
        return fallback == null ? node : node.put("backstop", fallback.toNode());
    }

    /** Returns the number of preceding rows that a prediction requires. */
    int getWindowLength() {
        return Math.max(
                embedding.getWindowLength(),
                fallback == null ? 0 : fallback.linear().embedding().getWindowLength());
    }

    Recurrence withThreads(int threads) {
        return new Recurrence(
                embedding,
                processes.stream().map(process -> process.withThreads(threads)).toList(),
                fallback,
                minValues,
                maxValues,
                seed);
    }

    /**
     * Predicts each row from index {@code firstRow} on, given the preceding rows. The rows must begin with a complete
     * window, and {@code startTime} is the time index of row 0.
     */
    Forecast predict(double[][] rows, int firstRow, long startTime) {
        int window = getWindowLength(), seriesCount = embedding.getSeriesCount();
        double[][] means = new double[rows.length][seriesCount], deviations = new double[rows.length][seriesCount];
        int[] completeTimes = IntStream.range(0, rows.length)
                .filter(t -> DelayEmbedding.isWindowComplete(rows, t, window))
                .toArray();
        double[][] points = embedding.embedRows(rows, completeTimes, startTime);
        FallbackCombiner combiner = new FallbackCombiner();
        for (int s = 0; s < seriesCount; s++) {
            double[] mean = processes.get(s).predict(points),
                    sd = processes.get(s).standardDeviation(points);
            for (int i = 0; i < completeTimes.length; i++) {
                int t = completeTimes[i];
                double blended = combiner.computeMean(rows, t, startTime + t, points[i], s, mean[i]);
                means[t][s] = embedding.getBaseline(rows, t, s) + blended;
                deviations[t][s] = Math.hypot(sd[i], blended - mean[i]);
            }
        }
        PathSimulator simulator = new PathSimulator(rows, startTime);
        for (int t = window; t < rows.length; t++) {
            if (!DelayEmbedding.isWindowComplete(rows, t + 1, window + 1)) {
                simulator.simulateStep(t, means[t], deviations[t]);
            }
        }
        return new Forecast(
                Arrays.copyOfRange(means, firstRow, rows.length),
                Arrays.copyOfRange(deviations, firstRow, rows.length));
    }

    /** Blends the processes with the linear fallback, on one thread. Callers widen intervals by the shift in mean. */
    final class FallbackCombiner {
        private final double[] linearPoint =
                new double[fallback == null ? 0 : fallback.linear().embedding().getDimension()];

        /** Returns a series' level or difference at a row, given the embedded point and the process's mean there. */
        double computeMean(
                double[][] rows, int rowIndex, long time, double[] point, int seriesIndex, double processMean) {
            if (fallback == null) {
                return processMean;
            }
            Autoregression linear = fallback.linear();
            linear.embedding().embedRow(rows, rowIndex, time, linearPoint);
            double linearMean = linear.predict(rows, rowIndex, linearPoint, seriesIndex)
                    - embedding.getBaseline(rows, rowIndex, seriesIndex);
            double weight = fallback.computeBlendWeight(point, embedding.delay(), seriesIndex);
            return weight * processMean + (1 - weight) * linearMean;
        }
    }

    private final class PathSimulator {
        private final FallbackCombiner combiner = new FallbackCombiner();
        private final double[][] rows;
        private final long startTime;
        private final SplittableRandom random = new SplittableRandom(seed);

        /** By row index, each path's values of a recent row that contains or follows a missing value. */
        private final Map<Integer, double[][]> simulatedRows = new HashMap<>();

        /** The clipping bounds, which expand where the scanned rows are outside the training range. */
        private final double[] lowerBounds = minValues.clone(), upperBounds = maxValues.clone();

        private int scannedRowCount = embedding.differenced() ? 1 : 0;

        PathSimulator(double[][] rows, long startTime) {
            this.rows = rows;
            this.startTime = startTime;
        }

        /** Computes the mean and standard deviation of row {@code t} over all paths, and samples its missing values. */
        void simulateStep(int t, double[] means, double[] deviations) {
            if (Thread.currentThread().isInterrupted()) {
                throw new CancellationException("the forecast was interrupted");
            }
            expandBounds(t);
            int window = getWindowLength();
            double[][][] histories = new double[PATH_COUNT][window][];
            double[][] points = new double[PATH_COUNT][], nextRows = new double[PATH_COUNT][];
            for (int lag = 0; lag < window; lag++) {
                double[][] pathRows = simulatedRows.get(t - window + lag);
                for (int path = 0; path < PATH_COUNT; path++) {
                    histories[path][lag] = pathRows == null ? rows[t - window + lag] : pathRows[path];
                }
            }
            Arrays.setAll(
                    points,
                    path -> embedding.embedRow(
                            histories[path], window, startTime + t, new double[embedding.getDimension()]));
            Arrays.setAll(nextRows, _ -> rows[t].clone());
            for (int s = 0; s < means.length; s++) {
                double[] mean = processes.get(s).predict(points),
                        sd = processes.get(s).standardDeviation(points);
                double normal = 0;
                for (int path = 0; path < PATH_COUNT; path++) {
                    double base = embedding.getBaseline(histories[path], window, s);
                    double blended =
                            combiner.computeMean(histories[path], window, startTime + t, points[path], s, mean[path]);
                    sd[path] = Math.hypot(sd[path], blended - mean[path]);
                    normal = path % 2 == 0 ? random.nextGaussian() : -normal;
                    if (Double.isNaN(rows[t][s])) {
                        nextRows[path][s] =
                                base + Math.clamp(blended + normal * sd[path], lowerBounds[s], upperBounds[s]);
                    }
                    mean[path] = base + blended;
                }
                // Each path's conditional mean and variance are exact, so only their mixture is sampled.
                double mixtureMean = Arrays.stream(mean).average().orElseThrow(), deviationNorm = 0;
                for (int path = 0; path < PATH_COUNT; path++) {
                    deviationNorm = Math.hypot(deviationNorm, Math.hypot(sd[path], mean[path] - mixtureMean));
                }
                means[s] = mixtureMean;
                deviations[s] = deviationNorm / Math.sqrt(PATH_COUNT);
            }
            simulatedRows.keySet().removeIf(time -> time <= t - window);
            simulatedRows.put(t, nextRows);
        }

        private void expandBounds(int t) {
            for (; scannedRowCount < t; scannedRowCount++) {
                for (int s = 0; s < lowerBounds.length; s++) {
                    double value = rows[scannedRowCount][s] - embedding.getBaseline(rows, scannedRowCount, s),
                            range = (maxValues[s] - minValues[s]) / 3;
                    if (Double.isFinite(value)) {
                        lowerBounds[s] = Math.min(lowerBounds[s], value - range);
                        upperBounds[s] = Math.max(upperBounds[s], value + range);
                    }
                }
            }
        }
    }
}
