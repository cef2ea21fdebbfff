package org.diffeo4j;

import static org.diffeo4j.internal.settings.SettingCatalog.CRITERION;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL_EXPRESSION;
import static org.diffeo4j.internal.settings.SettingCatalog.LISTENER;
import static org.diffeo4j.internal.settings.SettingCatalog.NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;
import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;
import static org.diffeo4j.internal.settings.SettingCatalog.TIME_LIMIT;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.forecast.Autoregression;
import org.diffeo4j.internal.train.forecast.DelayEmbedding;
import org.diffeo4j.internal.train.forecast.LinearFallback;
import org.diffeo4j.internal.train.forecast.OutlierFilter;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.kernel.Prior;
import org.diffeo4j.options.Progress;
import org.jspecify.annotations.Nullable;

/** Fits the candidates of one {@link ForecastSearch}, and tracks that search's progress and time limit. */
final class ForecastFitter {
    private static final int TRIAL_ITERATIONS = 30;

    /** With more windows, the processes use control points to bound the cost of a simulated step. */
    private static final int MAX_EXACT_WINDOWS = 2048, CONTROL_COUNT = 1024;

    /** The fraction of the progress range, and of any time limit, that is allocated to trials. */
    private static final double SEARCH_FRACTION = 0.6;

    private final Settings settings;
    private final double[][] rows;
    private final List<String> names;
    private final long startNanos = System.nanoTime();
    private final int outlierCount;

    private double progressFraction;
    private boolean stopped;

    /** A model structure. Unless a kernel is given, {@code nonlinear} adds a Matérn kernel to the linear kernel. */
    record Candidate(int delay, boolean differenced, double period, boolean nonlinear) {}

    /** Retains {@code rows}, and replaces its outliers with missing values. */
    ForecastFitter(Settings settings, double[][] rows, List<String> names) {
        this.settings = settings;
        this.rows = rows;
        this.names = names;
        outlierCount = OutlierFilter.maskOutliers(rows, names.size());
    }

    /** Fits the final model to all rows. The factory receives the scaled embedding, and may return null. */
    ForecastModel fitModel(Candidate candidate, Function<DelayEmbedding, @Nullable LinearFallback> fallbackFactory) {
        int[] times = findCompleteTimes(createEmbedding(candidate).getWindowLength());
        DelayEmbedding embedding = scaleEmbedding(createEmbedding(candidate), times);
        List<GaussianProcessModel> processes = new ArrayList<>();
        for (int s = 0; s < names.size(); s++) {
            processes.add(fitProcess(embedding, candidate.nonlinear, times, s, false));
        }
        reportProgress("done", 1, 0, 1);
        Map<String, String> provenance = new LinkedHashMap<>();
        provenance.put("delay", Integer.toString(candidate.delay));
        provenance.put("differenced", Boolean.toString(candidate.differenced));
        provenance.put("period", Float.toString((float) candidate.period));
        provenance.put(
                "kernel",
                settings.isSet(KERNEL_EXPRESSION) ? "given" : candidate.nonlinear ? "linear + matern2" : "linear");
        LinearFallback fallback = fallbackFactory.apply(embedding);
        if (fallback != null) {
            provenance.put(
                    "trust",
                    fallback.weightings().stream()
                            .map(weight -> String.format(Locale.ROOT, "%.2f", weight.nonlinearWeight()))
                            .collect(Collectors.joining(" ")));
        }
        provenance.put("windows", Integer.toString(times.length));
        if (outlierCount > 0) {
            provenance.put("outliers", Integer.toString(outlierCount));
        }
        return ForecastModel.of(
                        names,
                        Recurrence.of(embedding, processes, fallback, rows, settings.get(SEED)),
                        rows,
                        provenance)
                .withThreads(settings.get(THREADS));
    }

    Autoregression fitAutoregression(Candidate candidate, int[] times) {
        return Autoregression.fit(createEmbedding(candidate), rows, times, settings.get(THREADS));
    }

    GaussianProcessModel fitProcess(
            DelayEmbedding embedding, boolean nonlinear, int[] times, int seriesIndex, boolean isTrial) {
        GaussianProcess.Builder builder = GaussianProcess.builder()
                .seed(settings.get(SEED))
                .threads(settings.get(THREADS))
                .criterion(settings.get(CRITERION))
                .listener(progress -> isTrial
                        ? reportProgress("choosing the delay", progressFraction, progress.loss(), SEARCH_FRACTION)
                        : reportProgress(
                                progress.phase(),
                                SEARCH_FRACTION
                                        + (1 - SEARCH_FRACTION) * (seriesIndex + progress.fraction()) / names.size(),
                                progress.loss(),
                                1));
        if (settings.isSet(KERNEL_EXPRESSION)) {
            builder.set(KERNEL_EXPRESSION, settings.get(KERNEL_EXPRESSION));
        } else {
            double initialScale = Math.sqrt(embedding.getDimension());
            double[] scales = DoubleArrays.createFilled(embedding.getDimension(), initialScale);
            // The linear term is an autoregression, which extrapolates where the Matérn term has no data.
            Kernel linear = Kernel.linear(initialScale)
                    .plus(Kernel.constant(0.1))
                    .fixed()
                    .times(1);
            builder.kernel(nonlinear ? linear.plus(Kernel.matern(2, scales).times(0.3)) : linear)
                    .prior("variance", Prior.logNormal(0.5, 3));
            if (nonlinear) {
                builder.prior("scale", Prior.logNormal(initialScale, 1.5));
            }
        }
        if (settings.isSet(NUGGET)) {
            builder.nugget(settings.get(NUGGET));
        }
        if (isTrial) {
            builder.iterations(TRIAL_ITERATIONS);
        } else if (times.length > MAX_EXACT_WINDOWS) {
            builder.controls(CONTROL_COUNT);
        }
        return builder.build()
                .fit(embedding.embedRows(rows, times, 0), embedding.computeTargets(rows, times, seriesIndex));
    }

    DelayEmbedding createEmbedding(Candidate candidate) {
        return DelayEmbedding.createUnscaled(names.size(), candidate.delay, candidate.differenced, candidate.period);
    }

    DelayEmbedding scaleEmbedding(DelayEmbedding unscaled, int[] times) {
        return !settings.isSet(KERNEL_EXPRESSION) ? unscaled.fitStandardization(rows, times) : unscaled;
    }

    /** Returns the time indices whose row and {@code window} preceding rows have no missing value. */
    int[] findCompleteTimes(int window) {
        return IntStream.range(0, rows.length)
                .filter(t -> DelayEmbedding.isWindowComplete(rows, t + 1, window + 1))
                .toArray();
    }

    boolean isSearchStopped() {
        return stopped || getElapsedFraction() >= SEARCH_FRACTION;
    }

    /** Advances the reported progress by a fixed fraction of the remainder, since the number of trials is unknown. */
    void recordCompletedTrial() {
        progressFraction += (SEARCH_FRACTION - progressFraction) / 6;
    }

    private boolean reportProgress(String phase, double fraction, double loss, double maxTimeFraction) {
        stopped = stopped
                || !settings.get(LISTENER)
                        .onProgress(
                                new Progress(phase, fraction, loss, Duration.ofNanos(System.nanoTime() - startNanos)));
        return !stopped && getElapsedFraction() < maxTimeFraction;
    }

    private double getElapsedFraction() {
        Duration limit = settings.getOrNull(TIME_LIMIT);
        return limit == null
                ? 0
                : (System.nanoTime() - startNanos) * 1e-9 / (limit.toSeconds() + limit.toNanosPart() * 1e-9);
    }
}
