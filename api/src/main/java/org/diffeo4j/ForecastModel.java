package org.diffeo4j;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.diffeo4j.internal.store.ModelFile;
import org.diffeo4j.internal.store.ModelKind;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.train.forecast.DelayEmbedding;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.kernel.UserKernel;

/**
 * A fitted {@link Forecaster}, positioned after the last row that it has observed. Instances are immutable and
 * thread-safe.
 *
 * <p>A row has one value for each of {@link #series}, with NaN for a missing value. A row of another length, or with an
 * infinite value, throws {@link IllegalArgumentException}. Interrupting the calling thread during a simulation throws
 * {@link java.util.concurrent.CancellationException}.
 */
public final class ForecastModel {

    private static final int MAX_HORIZON = 1_000_000;

    private final List<String> series;
    private final Recurrence recurrence;
    private final Map<String, String> settings;

    /** The most recent rows, from the start of the last window without a missing value. */
    private final double[][] recentRows;

    /** The time index of {@code recentRows[0]}. */
    private final long startTime;

    private ForecastModel(
            List<String> series, Recurrence recurrence, Map<String, String> settings, double[][] rows, long firstTime) {
        int window = recurrence.getWindowLength(), end = rows.length;
        while (end >= window && !DelayEmbedding.isWindowComplete(rows, end, window)) {
            end--;
        }
        if (end < window || series.size() != recurrence.embedding().getSeriesCount()) {
            throw new IllegalArgumentException(
                    "expected %d series names and %d consecutive complete rows, but found %d names and %d rows"
                            .formatted(recurrence.embedding().getSeriesCount(), window, series.size(), rows.length));
        }
        this.series = List.copyOf(series);
        this.recurrence = recurrence;
        this.settings = settings;
        recentRows = Arrays.stream(rows, end - window, rows.length)
                .map(double[]::clone)
                .toArray(double[][]::new);
        startTime = firstTime + end - window;
    }

    static ForecastModel of(List<String> series, Recurrence recurrence, double[][] rows, Map<String, String> settings) {
        return new ForecastModel(series, recurrence, settings, rows, 0);
    }

    /**
     * Loads a forecast model.
     *
     * @throws IOException if the file is unreadable, corrupt, in a newer format or not a forecast model, or if its
     *     kernel requires a {@link UserKernel}
     */
    public static ForecastModel load(Path path) throws IOException {
        return load(path, List.of());
    }

    /** As {@link #load(Path)}, for a model with user-defined kernels, which are resolved by name. */
    public static ForecastModel load(Path path, List<UserKernel> userKernels) throws IOException {
        return ModelFile.read(path, node -> fromNode(node, userKernels));
    }

    /** As {@link #load(Path)}, from a stream, which is read to its end and not closed. */
    public static ForecastModel load(InputStream in) throws IOException {
        return load(in, List.of());
    }

    /** As {@link #load(Path, List)}, from a stream, which is read to its end and not closed. */
    public static ForecastModel load(InputStream in, List<UserKernel> userKernels) throws IOException {
        return ModelFile.read(in, node -> fromNode(node, userKernels));
    }

    /** As {@link #load(Path)}, from the bytes of a model file. */
    public static ForecastModel load(byte[] bytes) throws IOException {
        return ModelFile.read(bytes, node -> fromNode(node, List.of()));
    }

    /** Saves the model and its most recent rows atomically: on failure, an existing file is unchanged. */
    public void save(Path path) throws IOException {
        ModelFile.write(toNode(), path);
    }

    /** Writes the model file to a stream, which is flushed and not closed. */
    public void save(OutputStream out) throws IOException {
        ModelFile.write(toNode(), out);
    }

    /** Returns the unmodifiable names of the series, in column order. */
    public List<String> series() {
        return series;
    }

    /**
     * Returns the given or selected settings, including {@code delay}, {@code differenced}, {@code period} and
     * {@code kernel}. For a nonlinear model, {@code trust} lists its weight relative to the linear autoregression for
     * each series. The map is unmodifiable.
     */
    public Map<String, String> settings() {
        return Collections.unmodifiableMap(settings);
    }

    /**
     * Returns the learned kernel of a series. It operates on standardized values, unless the caller set the kernel.
     *
     * @param seriesIndex the zero-based index in {@link #series}
     * @throws IllegalArgumentException if the index is out of range
     */
    public Kernel kernel(int seriesIndex) {
        return recurrence
                .processes()
                .get(ArgumentChecks.requireInRange("seriesIndex", seriesIndex, 0, series.size() - 1))
                .kernel();
    }

    /**
     * Predicts the next rows. A step that follows a complete window is exact. Later steps are the mean and standard
     * deviation of 256 simulated paths, so the uncertainty propagates through the dynamics.
     *
     * @param horizon the number of time steps, in [1, 1,000,000]
     * @throws IllegalArgumentException if {@code horizon} is out of range
     */
    public Forecast forecast(int horizon) {
        double[] missingRow = DoubleArrays.createFilled(series.size(), Double.NaN);
        int rowCount = ArgumentChecks.requireInRange("horizon", horizon, 1, MAX_HORIZON);
        return oneStep(Collections.nCopies(rowCount, missingRow).toArray(double[][]::new));
    }

    /**
     * Predicts each of the given rows from the observed rows before it. Missing values are simulated.
     *
     * @param observations the rows that directly follow the model's position, indexed by time step and series
     * @return one prediction for each given row
     */
    public Forecast oneStep(double[][] observations) {
        return recurrence.predict(appendToRecentRows(observations), recentRows.length, startTime);
    }

    /** As {@link #oneStep(double[][])}, for a model of one series. */
    public Forecast oneStep(double[] observations) {
        return oneStep(DoubleArrays.toColumnMatrix(observations));
    }

    /** Returns a copy of this model that is positioned after the given rows. Its parameters are not refitted. */
    public ForecastModel after(double[][] observations) {
        return new ForecastModel(series, recurrence, settings, appendToRecentRows(observations), startTime);
    }

    /** As {@link #after(double[][])}, for a model of one series. */
    public ForecastModel after(double[] observations) {
        return after(DoubleArrays.toColumnMatrix(observations));
    }

    /**
     * Returns a copy of this model with a maximum thread count per call. The limit is not saved.
     *
     * @param threads at least 1, including the calling thread; a loaded model uses all cores
     * @throws IllegalArgumentException if {@code threads} is less than 1
     */
    public ForecastModel withThreads(int threads) {
        return new ForecastModel(series, recurrence.withThreads(threads), settings, recentRows, startTime);
    }

    /** Returns a new predictor at this model's position. */
    public Predictor predictor() {
        return new Predictor(this);
    }

    static double[][] validateRows(double[][] rows, int seriesCount) {
        for (int t = 0; t < rows.length; t++) {
            validateRow(rows[t], t, seriesCount);
        }
        return rows;
    }

    private static void validateRow(double[] row, long time, int seriesCount) {
        if (row.length != seriesCount) {
            throw new IllegalArgumentException(
                    "row %d has %d columns, not %d".formatted(time, row.length, seriesCount));
        }
        for (int s = 0; s < seriesCount; s++) {
            if (Double.isInfinite(row[s])) {
                throw new IllegalArgumentException(
                        "row %d, column %d: %s is not finite; use NaN for a missing value".formatted(time, s, row[s]));
            }
        }
    }

    private double[][] appendToRecentRows(double[][] observations) {
        return Stream.concat(Arrays.stream(recentRows), Arrays.stream(validateRows(observations, series.size())))
                .toArray(double[][]::new);
    }

    private Node toNode() {
        return ModelKind.FORECASTER
                .createRootNode()
                .putStrings("series", series)
                .putPairs("settings", settings)
                .put("recurrence", recurrence.toNode())
                .put("start", startTime)
                .putNodes(
                        "recent",
                        Arrays.stream(recentRows)
                                .map(row -> new Node().put("values", row))
                                .toList());
    }

    private static ForecastModel fromNode(Node node, List<UserKernel> userKernels) {
        ModelKind.FORECASTER.requireKind(node);
        List<String> series = node.getStrings("series");
        double[][] rows = node.getNodes("recent").stream()
                .map(row -> row.getDoubles("values"))
                .toArray(double[][]::new);
        return new ForecastModel(
                series,
                Recurrence.fromNode(node.getNode("recurrence"), userKernels),
                node.getPairs("settings"),
                validateRows(rows, series.size()),
                node.getLong("start"));
    }

    /** Predicts the means of live series one step at a time, without allocation or OpenBLAS. Not thread-safe. */
    public static final class Predictor {
        private final DelayEmbedding embedding;
        private final Recurrence.FallbackCombiner combiner;
        private final RegressorModel.Predictor[] processes;
        private final double[][] window;
        private final double[] point;
        private final double[] imputedValues;
        private final double[] singleValue = new double[1];
        private long time;

        private Predictor(ForecastModel model) {
            embedding = model.recurrence.embedding();
            combiner = model.recurrence.new FallbackCombiner();
            processes = model.recurrence.processes().stream()
                    .map(RegressorModel::predictor)
                    .toArray(RegressorModel.Predictor[]::new);
            window = new double[model.recurrence.getWindowLength()][];
            Arrays.setAll(window, t -> model.recentRows[t].clone());
            point = new double[embedding.getDimension()];
            imputedValues = new double[processes.length];
            time = model.startTime + window.length;
            Arrays.stream(model.recentRows, window.length, model.recentRows.length)
                    .forEach(this::observe);
        }

        /**
         * Computes the mean of each series at the next time step, without advancing.
         *
         * @param values the output array
         * @throws IllegalArgumentException if its length is not the number of series
         */
        public void predict(double[] values) {
            RowPredictor.requireLength(values.length, processes.length);
            embedding.embedRow(window, window.length, time, point);
            for (int s = 0; s < values.length; s++) {
                values[s] = embedding.getBaseline(window, window.length, s)
                        + combiner.computeMean(window, window.length, time, point, s, processes[s].predict(point));
            }
        }

        /**
         * Returns the mean at the next time step, without advancing.
         *
         * @throws IllegalArgumentException if the model has more than one series
         */
        public double predict() {
            predict(singleValue);
            return singleValue[0];
        }

        /**
         * Advances one time step.
         *
         * @param values the observed value of each series; NaN is replaced by the prediction
         * @throws IllegalArgumentException if the length is not the number of series, or a value is infinite
         */
        public void observe(double[] values) {
            validateRow(values, time, processes.length);
            boolean hasMissingValue = false;
            for (double value : values) {
                hasMissingValue |= Double.isNaN(value);
            }
            if (hasMissingValue) {
                predict(imputedValues);
            }
            double[] newestRow = window[0];
            System.arraycopy(window, 1, window, 0, window.length - 1);
            window[window.length - 1] = newestRow;
            for (int s = 0; s < newestRow.length; s++) {
                newestRow[s] = Double.isNaN(values[s]) ? imputedValues[s] : values[s];
            }
            time++;
        }

        /** As {@link #observe(double[])}, for a model of one series. */
        public void observe(double value) {
            singleValue[0] = value;
            observe(singleValue);
        }
    }
}
