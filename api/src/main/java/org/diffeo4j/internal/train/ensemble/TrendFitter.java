package org.diffeo4j.internal.train.ensemble;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import org.diffeo4j.internal.dataset.Fold;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.encode.ColumnEncoder;
import org.diffeo4j.internal.encode.KnotEncoder;
import org.diffeo4j.internal.encode.TrendFeature;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.Ensemble;
import org.diffeo4j.internal.loss.Loss;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.predict.Scorer;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Precision;
import org.jspecify.annotations.Nullable;

/**
 * Finds the linear trends of a regression. Embeddings and trees are constant outside the training range, which is right
 * for most columns, and wrong for time and for a column whose effect is linear.
 */
final class TrendFitter {
    private static final String PRESET_NAME = "trend";
    private static final int GRID_SIZE = 5;
    private static final int SAMPLE_ROWS = 24;
    private static final int MAX_NUMBER_COUNT = 128;
    private static final int MIN_KNOT_COUNT = 8;

    /** An effect is linear if its slope between each pair of grid points is within this factor of the overall slope. */
    private static final double MAX_SLOPE_RATIO = 1.6;

    /** An effect over the whole range that is smaller than this, in standard deviations of the target, is noise. */
    private static final double MIN_EFFECT = 0.3;

    /** A trend in time must take this fraction off the squared error of a constant, on later rows. */
    private static final double MIN_TIME_GAIN = 0.02;

    /** A feature, and the change of each output for one unit of it. */
    record Trend(TrendFeature feature, double[] slopes) {
        Ensemble.Member toMember(FeatureTable table) {
            Affine head = new Affine(
                    new Tensor(Precision.FLOAT32, 1, slopes.length, slopes),
                    new Tensor(Precision.FLOAT32, 1, slopes.length, new double[slopes.length]));
            return new Ensemble.Member(
                    PRESET_NAME, 1, new int[] {table.addDerivedFeatures(feature)}, new Chain(List.of(), head.scale(1)));
        }

        /** Returns the targets minus this trend. */
        Target subtractFrom(Target.Values target, double[] times) {
            double[] values = target.values().clone();
            Arrays.setAll(
                    values,
                    i -> values[i] - slopes[i % slopes.length] * feature.computeDistance(times[i / slopes.length]));
            return new Target.Values(values, slopes.length);
        }
    }

    private TrendFitter() {}

    static boolean isTrend(Ensemble.Member member) {
        return member.preset().equals(PRESET_NAME);
    }

    /** Returns the least-squares trend in time, or null unless it predicts the later rows of the folds better than a constant. */
    static @Nullable Trend fitTimeTrend(TrainingSet trainingSet, double[] times, int inputIndex, List<Fold> folds) {
        DoubleSummaryStatistics range = Arrays.stream(times).summaryStatistics();
        if (!(trainingSet.target() instanceof Target.Values target) || !(range.getMax() > range.getMin())) {
            return null;
        }
        int outputCount = target.outputCount();
        double[] weights = trainingSet.weights(), slopes = new double[outputCount];
        double center = Loss.computeWeightedMean(
                trainingSet.trainingRows(), weights, i -> times[trainingSet.trainingRows()[i]]);
        TrendFeature feature =
                new TrendFeature(inputIndex, center, center, range.getMax() - range.getMin(), Double.NaN);
        double[] x = Arrays.stream(times).map(feature::computeDistance).toArray();
        for (int output = 0; output < outputCount; output++) {
            int k = output;
            double[] y = IntStream.range(0, x.length)
                    .mapToDouble(row -> target.values()[row * outputCount + k])
                    .toArray();
            double gain = 0;
            for (Fold fold : folds) {
                Line line = Line.fit(x, y, weights, fold.trainingRows());
                gain += Arrays.stream(fold.validationRows())
                        .mapToDouble(row -> weights[row]
                                * ((1 - MIN_TIME_GAIN) * Math.pow(y[row] - line.meanY, 2)
                                        - Math.pow(y[row] - line.meanY - line.slope * (x[row] - line.meanX), 2)))
                        .sum();
            }
            slopes[k] = gain > 0 ? (float) Line.fit(x, y, weights, trainingSet.trainingRows()).slope : 0;
        }
        return Arrays.stream(slopes).allMatch(slope -> slope == 0) ? null : new Trend(feature, slopes);
    }

    /** Returns a trend beyond the knots for each number whose mean effect on a model's outputs is close to linear. */
    static List<Trend> fitOuterTrends(Scorer model, FeatureTable table, int[] trainingRows, int threadCount) {
        List<ColumnEncoder> encoders = table.getColumnEncoders();
        int[] inputs = IntStream.range(0, encoders.size())
                .filter(k -> encoders.get(k) instanceof KnotEncoder number
                        && number.knots().values().length >= MIN_KNOT_COUNT)
                .toArray();
        if (inputs.length > MAX_NUMBER_COUNT) {
            return List.of();
        }
        List<TrendFeature> features = Arrays.stream(inputs)
                .mapToObj(input -> createOuterFeature(input, (KnotEncoder) encoders.get(input)))
                .toList();
        double[][] outputs = model.computeOutputs(
                inputs.length * GRID_SIZE * SAMPLE_ROWS,
                (index, raw) -> {
                    int row = trainingRows[(int) ((long) (index % SAMPLE_ROWS) * trainingRows.length / SAMPLE_ROWS)];
                    TrendFeature feature = features.get(index / SAMPLE_ROWS / GRID_SIZE);
                    Arrays.setAll(raw, k -> table.getRawValues(k)[row]);
                    raw[feature.inputIndex()] =
                            feature.low() + feature.scale() * (index / SAMPLE_ROWS % GRID_SIZE) / (GRID_SIZE - 1);
                },
                threadCount);
        return IntStream.range(0, inputs.length)
                .mapToObj(j -> new Trend(
                        features.get(j),
                        IntStream.range(0, model.getOutputDimension())
                                .mapToDouble(k -> computeLinearEffect(outputs, j * GRID_SIZE * SAMPLE_ROWS, k))
                                .toArray()))
                .filter(trend -> Arrays.stream(trend.slopes).anyMatch(slope -> slope != 0))
                .toList();
    }

    private static TrendFeature createOuterFeature(int input, KnotEncoder encoder) {
        double[] knots = encoder.knots().values();
        return new TrendFeature(
                input, knots[0], knots[knots.length - 1], knots[knots.length - 1] - knots[0], encoder.sentinel());
    }

    /** Returns the change of one output over a grid, or 0 unless it is linear. */
    private static double computeLinearEffect(double[][] outputs, int first, int output) {
        double[] means = IntStream.range(0, GRID_SIZE)
                .mapToDouble(
                        point -> Arrays.stream(outputs, first + point * SAMPLE_ROWS, first + (point + 1) * SAMPLE_ROWS)
                                .mapToDouble(row -> row[output])
                                .average()
                                .orElseThrow())
                .toArray();
        double effect = means[GRID_SIZE - 1] - means[0];
        boolean isLinear = IntStream.range(1, GRID_SIZE)
                .mapToDouble(point -> (means[point] - means[point - 1]) * (GRID_SIZE - 1) / effect)
                .allMatch(ratio -> ratio < MAX_SLOPE_RATIO && ratio > 1 / MAX_SLOPE_RATIO);
        return isLinear && Math.abs(effect) > MIN_EFFECT ? effect : 0;
    }

    private record Line(double meanX, double meanY, double slope) {
        static Line fit(double[] x, double[] y, double[] weights, int[] rows) {
            double meanX = Loss.computeWeightedMean(rows, weights, i -> x[rows[i]]),
                    meanY = Loss.computeWeightedMean(rows, weights, i -> y[rows[i]]);
            double variance = Loss.computeWeightedMean(rows, weights, i -> Math.pow(x[rows[i]] - meanX, 2));
            return new Line(
                    meanX,
                    meanY,
                    variance > 0
                            ? Loss.computeWeightedMean(rows, weights, i -> (x[rows[i]] - meanX) * (y[rows[i]] - meanY))
                                    / variance
                            : 0);
        }
    }
}
