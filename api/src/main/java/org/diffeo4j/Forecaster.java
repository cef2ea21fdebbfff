package org.diffeo4j;

import static org.diffeo4j.internal.settings.SettingCatalog.CRITERION;
import static org.diffeo4j.internal.settings.SettingCatalog.DELAY;
import static org.diffeo4j.internal.settings.SettingCatalog.DIFFERENCED;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL_EXPRESSION;
import static org.diffeo4j.internal.settings.SettingCatalog.NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.PERIOD;

import java.util.Arrays;
import java.util.List;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.dataset.TableColumns;
import org.diffeo4j.internal.settings.LearnerType;
import org.diffeo4j.internal.settings.SettingRules;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.kernel.Criterion;

/**
 * Learns the map from the recent values of one or more time series to their next values, with one Gaussian process per
 * series (Hamzi and Owhadi). Instances are immutable and thread-safe.
 *
 * {@snippet :
 * Forecast next = Forecaster.builder().build().fit(series).forecast(12);
 * }
 *
 * <p>The delay, differencing and seasonal period are selected from the data. The model is a linear autoregression,
 * blended with a nonlinear model to the extent that the latter, fitted to earlier rows, predicts later rows better.
 *
 * <p>Values must be equally spaced in time, oldest first, with NaN for a missing value. A fit throws
 * {@link IllegalArgumentException} if the number of series is not in [1, 64], the rows differ in length, a value is
 * infinite, or fewer than 4 windows have no missing value. Interrupting the calling thread throws
 * {@link java.util.concurrent.CancellationException}.
 */
public final class Forecaster {

    private static final int MAX_SERIES = 64;

    private final Settings settings;

    private Forecaster(Settings settings) {
        this.settings = settings;
    }

    /** Returns a new builder with default settings. */
    public static Builder builder() {
        return new Builder();
    }

    /** Fits one series, which is named {@code y0}. */
    public ForecastModel fit(double[] series) {
        return fit(DoubleArrays.toColumnMatrix(series));
    }

    /** Fits several series, indexed by time step and series. They are named {@code y0}, {@code y1} and so on. */
    public ForecastModel fit(double[][] rows) {
        return fit(rows, TableColumns.createTargetNames(rows));
    }

    /**
     * Fits the named columns of a table, which has one row per time step.
     *
     * @throws IllegalArgumentException if a column is absent or holds text
     */
    public ForecastModel fit(Table table, String... columnNames) {
        double[][] values = Arrays.stream(columnNames)
                .map(name -> TableColumns.getNumericValues(table, name, "a series"))
                .toArray(double[][]::new);
        double[][] rows = new double[table.rows()][];
        Arrays.setAll(rows, t -> DoubleArrays.getColumn(values, t));
        return fit(rows, List.of(columnNames));
    }

    private ForecastModel fit(double[][] rows, List<String> names) {
        ArgumentChecks.requireInRange("the number of series", names.size(), 1, MAX_SERIES);
        return new ForecastSearch(settings, ForecastModel.validateRows(rows, names.size()), names).fit();
    }

    /**
     * Builds a {@link Forecaster}. All settings are optional, and setters follow the contract of {@link FitBuilder}.
     */
    public static final class Builder extends FitBuilder<Builder> {

        private Builder() {}

        /**
         * Sets the delay τ, the number of past values of each series from which the next value is predicted.
         *
         * @param steps the delay in time steps, in [1, 1000]; by default it is selected from 1 to 48
         */
        public Builder delay(int steps) {
            return set(DELAY, steps);
        }

        /**
         * Sets whether first differences are predicted instead of levels, which extrapolates a trend. By default this
         * is selected from the data.
         */
        public Builder differenced(boolean differenced) {
            return set(DIFFERENCED, differenced);
        }

        /**
         * Sets the seasonal period. By default it is detected from the data.
         *
         * @param steps the period in time steps, in [2, 1e9], such as 12 or 365.25; or 0 for no seasonality
         */
        public Builder period(double steps) {
            return set(PERIOD, steps);
        }

        /**
         * Sets the initial kernel. Its inputs are the past values of each series in their original units, most recent
         * first, followed by the cosine and sine of the seasonal phase if there is a period. Differencing and a period
         * are then used only if they are set. A kernel with one scale per input also requires {@link #delay}. The
         * default is a linear kernel, plus a Matérn kernel if that predicts better.
         */
        public Builder kernel(Kernel initialKernel) {
            return set(KERNEL_EXPRESSION, initialKernel.expression);
        }

        /**
         * Fixes the noise variance, which is learned by default.
         *
         * @param variance a finite, non-negative fraction of the variance of the predicted levels or differences
         */
        public Builder nugget(double variance) {
            return set(NUGGET, variance);
        }

        /** Sets the objective of kernel learning. The default is {@link Criterion#EMPIRICAL_BAYES}. */
        public Builder criterion(Criterion criterion) {
            return set(CRITERION, criterion);
        }

        /** Returns a forecaster with a copy of the current settings. */
        public Forecaster build() {
            return new Forecaster(SettingRules.validate(settings, LearnerType.FORECASTER));
        }
    }
}
