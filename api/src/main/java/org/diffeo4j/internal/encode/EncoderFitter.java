package org.diffeo4j.internal.encode;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.encode.NumericEncoder.TailTransform;
import org.diffeo4j.options.Scaling;

/** Fits {@link Encoder}s to a table, each scaled so that the median distance between distinct rows is 1. */
public final class EncoderFitter {
    /** A tail starts this many median deviations from the median, which is two standard deviations for a Gaussian. */
    private static final double TAIL_THRESHOLD = 3;

    /** The magnitude of an indicator in standard deviations, equal to that of a standardized balanced indicator. */
    private static final double INDICATOR_MAGNITUDE = 2;

    /** The maximum range of a column after scaling. */
    private static final double MAX_SCALED_RANGE = 8;

    private static final int SAMPLE_PAIR_COUNT = 4000;

    private final Table table;
    private final long seed;
    private final Map<String, RobustStatistics> statisticsByColumn = new LinkedHashMap<>();
    private final double[] ranges;

    public EncoderFitter(Table table, long seed) {
        this.table = table;
        this.seed = seed;
        SplittableRandom random = new SplittableRandom(seed);
        for (Column column : table.columns()) {
            if (column instanceof Column.Numbers numbers) {
                statisticsByColumn.put(column.name(), new RobustStatistics(numbers, random));
            }
        }
        ranges = statisticsByColumn.values().stream()
                .mapToDouble(RobustStatistics::computeTrimmedRange)
                .filter(range -> range > 0)
                .sorted()
                .toArray();
    }

    /**
     * Returns the candidate scalings, most likely first. If many columns have nearly the maximum range, they probably
     * share a unit, as pixels do; with few columns this can be a coincidence.
     */
    public List<Scaling> getCandidateScalings() {
        if (ranges.length < 2 || ranges[ranges.length * 2 / 3] < 0.55 * ranges[ranges.length - 1]) {
            return List.of(Scaling.PER_COLUMN);
        }
        return ranges.length < 10
                ? List.of(Scaling.PER_COLUMN, Scaling.SHARED)
                : List.of(Scaling.SHARED, Scaling.PER_COLUMN);
    }

    public Encoder fit(Scaling scaling) {
        List<ColumnEncoder> columnEncoders = new ArrayList<>();
        Function<Column, ColumnEncoder> uniformFactory =
                scaling == Scaling.UNIFORM ? createUniformEncoderFactory() : null;
        for (Column column : table.columns()) {
            RobustStatistics statistics = statisticsByColumn.get(column.name());
            if (uniformFactory != null) {
                columnEncoders.add(uniformFactory.apply(column));
            } else if (statistics != null) {
                columnEncoders.add(fitNumericEncoder(column.name(), statistics, scaling));
            } else {
                columnEncoders.add(CategoricalEncoder.fit((Column.Text) column, INDICATOR_MAGNITUDE / Math.sqrt(2)));
            }
        }
        Encoder unscaled = new Encoder(columnEncoders);
        if (unscaled.getOutputDimension() == 0) {
            throw new IllegalArgumentException("every column is constant, so there is nothing to learn from");
        }
        return unscaled.scale(1 / estimateMedianDistance(unscaled));
    }

    /** Encodes every column, including constant ones, as one coordinate with the same transform. */
    private Function<Column, ColumnEncoder> createUniformEncoderFactory() {
        double[] medians = statisticsByColumn.values().stream()
                .mapToDouble(RobustStatistics::getMedian)
                .sorted()
                .toArray();
        double range = ranges.length > 0 ? ranges[ranges.length - 1] : 1;
        return column -> {
            if (column instanceof Column.Text) {
                throw new IllegalArgumentException("column \"" + column.name()
                        + "\" holds text, but a graph's cells, and uniform scaling, need numbers; exclude the column");
            }
            double center = medians[medians.length / 2];
            TailTransform tailTransform = new TailTransform(
                    medians[0] - 2 * range, medians[medians.length - 1] + 2 * range, range / 8, range / 8);
            return new NumericEncoder(column.name(), tailTransform, center, center, 4 / range, 0);
        };
    }

    private NumericEncoder fitNumericEncoder(String name, RobustStatistics statistics, Scaling scaling) {
        double median = statistics.getMedian(),
                missingWeight = statistics.hasMissingValues() ? INDICATOR_MAGNITUDE / 2 : 0;
        if (statistics.isConstant()) {
            return new NumericEncoder(name, TailTransform.IDENTITY, median, 0, 0, missingWeight);
        }
        if (scaling == Scaling.SHARED && ranges.length > 0) {
            double range = ranges[ranges.length - 1];
            TailTransform tailTransform =
                    new TailTransform(median - 2 * range, median + 2 * range, range / 8, range / 8);
            return new NumericEncoder(
                    name,
                    tailTransform,
                    median,
                    statistics.computeMean(tailTransform::compressValue),
                    4 / range,
                    missingWeight);
        }
        double upperDeviation = statistics.computeUpperDeviation() > 0
                ? statistics.computeUpperDeviation()
                : statistics.computeLowerDeviation();
        double lowerDeviation =
                statistics.computeLowerDeviation() > 0 ? statistics.computeLowerDeviation() : upperDeviation;
        TailTransform tailTransform = new TailTransform(
                median - TAIL_THRESHOLD * lowerDeviation,
                median + TAIL_THRESHOLD * upperDeviation,
                lowerDeviation,
                upperDeviation);
        double compressedRange = tailTransform.compressValue(statistics.getQuantile(1))
                - tailTransform.compressValue(statistics.getQuantile(0));
        // Standardizing a rare indicator would make its few rows outliers.
        double scale = statistics.isBinary()
                ? compressedRange / INDICATOR_MAGNITUDE
                : Math.max(
                        statistics.computeStandardDeviation(tailTransform::compressValue),
                        compressedRange / MAX_SCALED_RANGE);
        return new NumericEncoder(
                name,
                tailTransform,
                median,
                statistics.computeMean(tailTransform::compressValue),
                1 / scale,
                missingWeight);
    }

    private double estimateMedianDistance(Encoder encoder) {
        SplittableRandom random = new SplittableRandom(seed);
        RawRowReader reader = encoder.createRowReader(table);
        double[] raw = new double[encoder.getInputs().size()], squaredDistances = new double[SAMPLE_PAIR_COUNT];
        double[] previous = new double[encoder.getOutputDimension()], point = new double[encoder.getOutputDimension()];
        for (int pair = -1; pair < SAMPLE_PAIR_COUNT; pair++) {
            reader.readRow(random.nextInt(table.rows()), raw);
            encoder.encodeRow(raw, point, 0);
            for (int k = 0; pair >= 0 && k < point.length; k++) {
                squaredDistances[pair] += (point[k] - previous[k]) * (point[k] - previous[k]);
            }
            System.arraycopy(point, 0, previous, 0, point.length);
        }
        double[] nonZeroSquaredDistances = Arrays.stream(squaredDistances)
                .filter(squaredDistance -> squaredDistance > 0)
                .sorted()
                .toArray();
        return nonZeroSquaredDistances.length == 0
                ? 1
                : Math.sqrt(nonZeroSquaredDistances[nonZeroSquaredDistances.length / 2]);
    }
}
