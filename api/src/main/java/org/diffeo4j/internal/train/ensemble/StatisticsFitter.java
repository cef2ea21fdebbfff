package org.diffeo4j.internal.train.ensemble;

import static org.diffeo4j.internal.settings.SettingCatalog.SEED;
import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.diffeo4j.internal.dataset.Fold;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.encode.ColumnEncoder;
import org.diffeo4j.internal.encode.KnotEncoder;
import org.diffeo4j.internal.encode.Knots;
import org.diffeo4j.internal.encode.LevelStatistics;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * Fits the mean target of each category, pair of categories and repeated number. A member never sees a statistic that
 * contains the target of the same row: its training rows get out-of-fold means, and its validation rows get the means of
 * its training rows. The model stores the means of all rows.
 */
final class StatisticsFitter {
    private static final int INNER_FOLD_COUNT = 5;
    private static final int KNOT_COUNT = 12;
    private static final int MAX_PAIR_COUNT = 28;
    private static final int MAX_STATISTICS_PER_KEY = 3;

    /** A number gets statistics if its values have this many rows on average. */
    private static final int MIN_ROWS_PER_VALUE = 20;

    /** The range of the prior's weight, in rows. */
    private static final double MIN_PRIOR_WEIGHT = 0.05, MAX_PRIOR_WEIGHT = 6;

    private final FeatureTable table;
    private final TrainingSet trainingSet;
    private final List<Fold> folds;

    /** The regression targets, or the indicators of the most frequent classes. */
    private final double[][] responses;

    private final int[] innerFolds;

    private record Request(int firstInput, int secondInput, Feature.Kind kind) {}

    /** A lookup, with the knots of each of its coordinates and their positions by fold. */
    private record Statistics(
            LevelStatistics lookup, Feature.Kind kind, List<Knots> knots, List<float[][]> positions) {}

    private StatisticsFitter(FeatureTable table, TrainingSet trainingSet, List<Fold> folds, long seed) {
        this.table = table;
        this.trainingSet = trainingSet;
        this.folds = folds;
        responses = selectResponses(trainingSet);
        innerFolds = new SplittableRandom(seed)
                .ints(trainingSet.weights().length, 0, INNER_FOLD_COUNT)
                .toArray();
    }

    /** Adds the lookups to the table's encoder, and returns their features. */
    static List<Feature> addStatistics(
            FeatureTable table, TrainingSet trainingSet, List<Fold> folds, Settings settings) {
        StatisticsFitter fitter = new StatisticsFitter(table, trainingSet, folds, settings.get(SEED));
        List<Request> requests = fitter.createRequests();
        @Nullable Statistics[] results = new Statistics[requests.size()];
        Workspace.forEach(settings.get(THREADS), results.length, k -> results[k] = fitter.fit(requests.get(k)));
        List<Feature> features = new ArrayList<>();
        for (Statistics result : results) {
            if (result != null) {
                int first = table.addDerivedFeatures(result.lookup);
                for (int k = 0; k < result.knots.size(); k++) {
                    double[] knots = result.knots.get(k).values();
                    features.add(new Feature(first + k, result.kind, knots, knots.length, result.positions.get(k)));
                }
            }
        }
        return features;
    }

    private static double[][] selectResponses(TrainingSet trainingSet) {
        int outputCount = trainingSet.target().outputCount(), rowCount = trainingSet.weights().length;
        if (trainingSet.target() instanceof Target.Values target) {
            return IntStream.range(0, Math.min(outputCount, MAX_STATISTICS_PER_KEY))
                    .mapToObj(k -> IntStream.range(0, rowCount)
                            .mapToDouble(row -> target.values()[row * outputCount + k])
                            .toArray())
                    .toArray(double[][]::new);
        }
        int[] labels = trainingSet.target().strata();
        double[] logits = trainingSet
                .loss()
                .computeConstantOutputs(trainingSet.target(), trainingSet.trainingRows(), trainingSet.weights());
        return IntStream.range(0, outputCount)
                .boxed()
                .sorted(Comparator.comparingDouble(k -> -logits[k]))
                .limit(Math.min(outputCount - 1, MAX_STATISTICS_PER_KEY))
                .map(k -> Arrays.stream(labels)
                        .mapToDouble(label -> label == k ? 1 : 0)
                        .toArray())
                .toArray(double[][]::new);
    }

    private List<Request> createRequests() {
        List<Request> requests = new ArrayList<>(), pairs = new ArrayList<>();
        List<ColumnEncoder> encoders = table.getColumnEncoders();
        for (int input = 0; input < encoders.size(); input++) {
            if (encoders.get(input).toInput().categories().size() > FeatureTable.FEW_CATEGORIES) {
                for (Request other : requests) {
                    if (other.kind == Feature.Kind.CATEGORY_STATISTIC
                            && responses.length == 1
                            && pairs.size() < MAX_PAIR_COUNT) {
                        pairs.add(new Request(other.firstInput, input, Feature.Kind.CATEGORY_STATISTIC));
                    }
                }
                requests.add(new Request(input, -1, Feature.Kind.CATEGORY_STATISTIC));
            } else if (encoders.get(input) instanceof KnotEncoder number
                    && number.knots().values().length > 20
                    && responses.length == 1) {
                requests.add(new Request(input, -1, Feature.Kind.NUMBER_STATISTIC));
            }
        }
        requests.addAll(pairs);
        return requests;
    }

    /** Returns null if the values repeat too seldom to have statistics. */
    private @Nullable Statistics fit(Request request) {
        double[] first = table.getRawValues(request.firstInput),
                second = table.getRawValues(Math.max(0, request.secondInput));
        boolean isPair = request.secondInput >= 0, isNumber = request.kind == Feature.Kind.NUMBER_STATISTIC;
        double[] rowKeys = new double[first.length];
        Arrays.setAll(rowKeys, row -> LevelStatistics.computeKey(first[row], second[row], isPair));
        int[] rows = trainingSet.trainingRows();
        double[] sorted = Arrays.stream(rows).mapToDouble(row -> rowKeys[row]).toArray();
        Arrays.sort(sorted);
        // A key of one row is not stored: its statistic would reveal that row's target.
        double[] keys = IntStream.range(1, sorted.length)
                .filter(i -> sorted[i] == sorted[i - 1] && (i == 1 || sorted[i] != sorted[i - 2]))
                .mapToDouble(i -> sorted[i])
                .toArray();
        int[] levels = Arrays.stream(rowKeys)
                .mapToInt(key -> Arrays.binarySearch(keys, key))
                .map(index -> index < 0 ? keys.length : index)
                .toArray();
        long singleCount =
                Arrays.stream(rows).filter(row -> levels[row] == keys.length).count();
        if (isNumber
                ? keys.length <= 40 || (keys.length + singleCount) * MIN_ROWS_PER_VALUE > rows.length
                : singleCount > 0.7 * rows.length) {
            return null;
        }
        List<Knots> knots = new ArrayList<>();
        List<float[][]> positions = new ArrayList<>();
        List<double[]> stored = new ArrayList<>();
        for (double[] response : responses) {
            LevelMeans means = new LevelMeans(levels, keys.length, response, trainingSet.weights(), rows);
            double priorWeight = Math.clamp(means.estimatePriorWeight(), MIN_PRIOR_WEIGHT, MAX_PRIOR_WEIGHT);
            double[][] values = folds.stream()
                    .map(fold -> computeOutOfFoldMeans(levels, keys.length, response, fold, priorWeight))
                    .toArray(double[][]::new);
            Knots fitted = fitKnots(values[0]);
            knots.add(fitted);
            positions.add(Arrays.stream(values)
                    .map(column -> toPositions(fitted, column))
                    .toArray(float[][]::new));
            stored.add(IntStream.rangeClosed(0, keys.length)
                    .mapToDouble(level -> fitted.toPosition(means.computeMean(level, null, priorWeight)))
                    .toArray());
        }
        if (!isPair && !isNumber) {
            double[] logCounts = new double[keys.length + 1];
            Arrays.stream(rows).filter(row -> levels[row] < keys.length).forEach(row -> logCounts[levels[row]]++);
            Arrays.setAll(logCounts, level -> Math.log(Math.max(1, logCounts[level])));
            double[] values =
                    Arrays.stream(levels).mapToDouble(level -> logCounts[level]).toArray();
            Knots fitted = fitKnots(values);
            knots.add(fitted);
            positions.add(new float[][] {toPositions(fitted, values)});
            stored.add(Arrays.stream(logCounts).map(fitted::toPosition).toArray());
        }
        double[] elements = new double[(keys.length + 1) * stored.size()];
        Arrays.setAll(elements, i -> (float) stored.get(i % stored.size())[i / stored.size()]);
        return new Statistics(
                new LevelStatistics(
                        request.firstInput,
                        request.secondInput,
                        new Tensor(Precision.FLOAT64, 1, keys.length, keys),
                        new Tensor(Precision.FLOAT32, keys.length + 1, stored.size(), elements)),
                request.kind,
                knots,
                positions);
    }

    private double[] computeOutOfFoldMeans(
            int[] levels, int levelCount, double[] response, Fold fold, double priorWeight) {
        LevelMeans all = new LevelMeans(levels, levelCount, response, trainingSet.weights(), fold.trainingRows());
        double[] values = new double[levels.length];
        for (int row = 0; row < values.length; row++) {
            values[row] = all.computeMean(levels[row], null, priorWeight);
        }
        for (int inner = 0; inner < INNER_FOLD_COUNT; inner++) {
            int innerFold = inner;
            int[] rows = Arrays.stream(fold.trainingRows())
                    .filter(row -> innerFolds[row] == innerFold)
                    .toArray();
            LevelMeans excluded = new LevelMeans(levels, levelCount, response, trainingSet.weights(), rows);
            for (int row : rows) {
                values[row] = all.computeMean(levels[row], excluded, priorWeight);
            }
        }
        return values;
    }

    private static Knots fitKnots(double[] values) {
        int step = Math.ceilDiv(values.length, 4096);
        return Knots.fit(
                IntStream.range(0, values.length / step)
                        .mapToDouble(i -> values[i * step])
                        .sorted()
                        .toArray(),
                KNOT_COUNT);
    }

    private static float[] toPositions(Knots knots, double[] values) {
        float[] positions = new float[values.length];
        for (int row = 0; row < values.length; row++) {
            positions[row] = (float) knots.toPosition(values[row]);
        }
        return positions;
    }
}
