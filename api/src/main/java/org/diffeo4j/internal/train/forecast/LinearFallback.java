package org.diffeo4j.internal.train.forecast;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import org.diffeo4j.internal.store.Node;

/**
 * An autoregression that is blended with a nonlinear predictor.
 *
 * <p>Its weight increases when the nonlinear predictor's validation gain is small, and when the series leave their
 * training range.
 *
 * @param weightings one per series
 */
public record LinearFallback(Autoregression linear, List<SeriesWeighting> weightings) {
    /**
     * A gain of this value divided by the square root of the validation row count is equally likely to be noise or
     * real.
     */
    private static final double GAIN_NOISE_SCALE = 2.5;

    /**
     * The assumed squared error of the nonlinear predictor one standard deviation outside the training range, as a
     * multiple of its noise variance.
     */
    private static final double EXTRAPOLATION_PENALTY = 4;

    /** Keeps the gain finite. At this gain the nonlinear predictor has full weight. */
    private static final double MAX_GAIN = 1e30;

    /**
     * The blending parameters of one series.
     *
     * @param gain the linear predictor's excess mean squared error, as a fraction of that of the nonlinear predictor
     * @param nonlinearWeight the weight of the nonlinear predictor within the training range
     * @param minCoordinate the minimum coordinate of the series in training
     * @param maxCoordinate the maximum coordinate of the series in training
     */
    public record SeriesWeighting(double gain, double nonlinearWeight, double minCoordinate, double maxCoordinate) {
        public SeriesWeighting {
            if (!(gain >= 0
                    && gain <= MAX_GAIN
                    && nonlinearWeight >= 0
                    && nonlinearWeight <= 1
                    && minCoordinate <= maxCoordinate)) {
                throw new IllegalArgumentException(
                        "gain (%s) must be in [0, %s], nonlinear weight (%s) in [0, 1], and min (%s) <= max (%s)"
                                .formatted(gain, MAX_GAIN, nonlinearWeight, minCoordinate, maxCoordinate));
            }
        }
    }

    public LinearFallback {
        if (weightings.size() != linear.embedding().getSeriesCount()) {
            throw new IllegalArgumentException("the autoregression has %d series, but there are weightings for %d"
                    .formatted(linear.embedding().getSeriesCount(), weightings.size()));
        }
    }

    /**
     * Returns the fallback for a nonlinear predictor trained on {@code rows}.
     *
     * @param embedding the embedding of the nonlinear predictor
     * @param logErrorRatios for each series, log(linear RMSE / nonlinear RMSE) on {@code validationRowCount} validation rows
     */
    public static LinearFallback of(
            Autoregression linear,
            DelayEmbedding embedding,
            double[][] rows,
            double[] logErrorRatios,
            int validationRowCount) {
        return new LinearFallback(
                linear,
                IntStream.range(0, logErrorRatios.length)
                        .mapToObj(s -> {
                            DoubleSummaryStatistics trainingRange = IntStream.range(
                                            embedding.differenced() ? 1 : 0, rows.length)
                                    .mapToDouble(t -> embedding.computeCoordinate(rows, t, s))
                                    .filter(value -> !Double.isNaN(value))
                                    .summaryStatistics();
                            return new SeriesWeighting(
                                    computeRelativeGain(logErrorRatios[s]),
                                    computeNonlinearWeight(logErrorRatios[s], validationRowCount),
                                    trainingRange.getMin(),
                                    trainingRange.getMax());
                        })
                        .toList());
    }

    /** Returns t² / (1 + t²), where t is the relative gain divided by its noise level. */
    public static double computeNonlinearWeight(double logErrorRatio, int validationRowCount) {
        double tSquared = Math.pow(computeRelativeGain(logErrorRatio) / GAIN_NOISE_SCALE, 2) * validationRowCount;
        return tSquared / (1 + tSquared);
    }

    public static LinearFallback fromNode(Node node) {
        return new LinearFallback(
                Autoregression.fromNode(node.getNode("linear")),
                node.getNodes("edges").stream()
                        .map(weighting -> new SeriesWeighting(
                                weighting.getDouble("gain"),
                                weighting.getDouble("trust"),
                                weighting.getDouble("least"),
                                weighting.getDouble("most")))
                        .toList());
    }

    public Node toNode() {
        return new Node()
                .put("linear", linear.toNode())
                .putNodes(
                        "edges",
                        weightings.stream()
                                .map(weighting -> new Node()
                                        .put("gain", weighting.gain)
                                        .put("trust", weighting.nonlinearWeight)
                                        .put("least", weighting.minCoordinate)
                                        .put("most", weighting.maxCoordinate))
                                .toList());
    }

    /**
     * Returns the nonlinear predictor's weight for a series at {@code point}. Each predictor is weighted by the other's
     * excess error, so a nearly exact nonlinear predictor retains its weight far outside the training range.
     */
    public double computeBlendWeight(double[] point, int delay, int seriesIndex) {
        double extrapolationDistance = 0;
        for (int k = 0; k < delay * weightings.size(); k++) {
            SeriesWeighting range = weightings.get(k % weightings.size());
            extrapolationDistance = Math.max(
                    extrapolationDistance, Math.max(point[k] - range.maxCoordinate, range.minCoordinate - point[k]));
        }
        SeriesWeighting weighting = weightings.get(seriesIndex);
        return weighting.gain == 0
                ? 0
                : weighting.nonlinearWeight
                        * weighting.gain
                        / (weighting.gain + EXTRAPOLATION_PENALTY * extrapolationDistance * extrapolationDistance);
    }

    private static double computeRelativeGain(double logErrorRatio) {
        return logErrorRatio > 0 ? Math.min(Math.expm1(2 * logErrorRatio), MAX_GAIN) : 0;
    }
}
