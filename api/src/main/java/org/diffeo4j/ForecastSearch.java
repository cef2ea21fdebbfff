package org.diffeo4j;

import static org.diffeo4j.internal.settings.SettingCatalog.DELAY;
import static org.diffeo4j.internal.settings.SettingCatalog.DIFFERENCED;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL_EXPRESSION;
import static org.diffeo4j.internal.settings.SettingCatalog.PERIOD;
import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.diffeo4j.ForecastFitter.Candidate;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.forecast.Autoregression;
import org.diffeo4j.internal.train.forecast.DelayEmbedding;
import org.diffeo4j.internal.train.forecast.LinearFallback;
import org.diffeo4j.internal.train.forecast.SeasonalityDetector;
import org.jspecify.annotations.Nullable;

/**
 * Runs one fit of a {@link Forecaster}: selects the best linear model, compares it with a nonlinear model on later
 * validation rows, and refits on all rows.
 */
final class ForecastSearch {
    private static final int[] CANDIDATE_DELAYS = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48};
    private static final int MIN_WINDOWS = 4;

    /** A trial trains on the latest windows before the validation range, and is evaluated on that range. */
    private static final int MAX_TRIAL_WINDOWS = 500, MAX_VALIDATION_WINDOWS = 1000;

    /** Limits delay times series count, since the cost of the autoregression is quadratic in that product. */
    private static final int MAX_LINEAR_WIDTH = 512;

    /** The delay search stops after this many consecutive trials without improvement. */
    private static final int MAX_FAILED_TRIALS = 4;

    /** The decrease in log error that a longer delay or a seasonal period must achieve. */
    private static final double MIN_IMPROVEMENT = 0.002;

    /** A nonlinear model with a lower weight for every series is discarded, which saves its cost. */
    private static final double MIN_NONLINEAR_WEIGHT = 0.15;

    /** A possible random walk is differenced, unless that increases the log error by this much. */
    private static final double RANDOM_WALK_MARGIN = 0.02;

    /** Levels extrapolate trends poorly and differences lose the mean, but one-step errors barely show either. */
    private static final double TREND_MARGIN = 0.1;

    private final Settings settings;
    private final double[][] rows;
    private final List<String> names;
    private final ForecastFitter fitter;
    private final int[] delays;

    /** The time indices that every candidate can predict, and the last quarter of them. */
    private final int[] commonTimes, validationTimes;

    /** A candidate and the logarithm of each series' one-step RMSE. */
    private record Trial(Candidate candidate, double... logErrors) {
        /** Averaging logarithms makes comparisons independent of the series' units. */
        double getMeanLogError() {
            return Arrays.stream(logErrors).average().orElseThrow();
        }
    }

    ForecastSearch(Settings settings, double[][] rows, List<String> names) {
        this.settings = settings;
        this.rows = Arrays.stream(rows).map(double[]::clone).toArray(double[][]::new);
        fitter = new ForecastFitter(settings, this.rows, names);
        this.names = names;
        delays = selectDelays();
        commonTimes = fitter.findCompleteTimes(delays[delays.length - 1] + 1);
        validationTimes = Arrays.copyOfRange(
                commonTimes,
                commonTimes.length - Math.min(MAX_VALIDATION_WINDOWS, commonTimes.length / 4),
                commonTimes.length);
    }

    ForecastModel fit() {
        Candidate initial = createInitialCandidate();
        if (validationTimes.length < 2) {
            return fitModel(initial, _ -> null);
        }
        if (settings.isSet(KERNEL_EXPRESSION)) {
            return fitModel(delays.length == 1 ? initial : searchDelay(initial).candidate, _ -> null);
        }
        Candidate linear = tryVariants(searchLinearDelay(initial), this::searchLinearDelay).candidate;
        Trial nonlinear = tryVariants(
                searchDelay(new Candidate(initial.delay(), initial.differenced(), initial.period(), true)),
                this::runTrial);
        double[] logRatios = validateLinear(linear).logErrors;
        Arrays.setAll(
                logRatios,
                s -> Double.isFinite(nonlinear.getMeanLogError()) ? logRatios[s] - nonlinear.logErrors[s] : 0);
        if (Arrays.stream(logRatios)
                .allMatch(logRatio -> LinearFallback.computeNonlinearWeight(logRatio, validationTimes.length)
                        < MIN_NONLINEAR_WEIGHT)) {
            return fitModel(linear, _ -> null);
        }
        Candidate refined = refinePeriod(linear);
        Autoregression fallback = fitter.fitAutoregression(
                refined,
                fitter.findCompleteTimes(fitter.createEmbedding(refined).getWindowLength()));
        return fitModel(
                nonlinear.candidate,
                embedding -> LinearFallback.of(fallback, embedding, rows, logRatios, validationTimes.length));
    }

    /** Returns the candidate with the shortest delay, and with the detected trend and period. */
    private Candidate createInitialCandidate() {
        boolean defaultKernel = !settings.isSet(KERNEL_EXPRESSION);
        boolean trending = defaultKernel
                && fitter.findCompleteTimes(delays[0] + 1).length >= MIN_WINDOWS
                && IntStream.range(0, names.size())
                        .anyMatch(s -> new SeasonalityDetector(rows, rows.length, s).getTrendVarianceFraction() > 0.5);
        return new Candidate(
                delays[0],
                settings.get(DIFFERENCED, trending),
                settings.isSet(PERIOD)
                        ? settings.get(PERIOD)
                        : defaultKernel && validationTimes.length >= 2 ? detectPeriod(validationTimes[0]) : 0,
                false);
    }

    private ForecastModel fitModel(
            Candidate selected, Function<DelayEmbedding, @Nullable LinearFallback> fallbackFactory) {
        return fitter.fitModel(refinePeriod(selected), fallbackFactory);
    }

    /** Re-estimates the period from all rows, which is more precise than the estimate from the training rows. */
    private Candidate refinePeriod(Candidate candidate) {
        double refinedPeriod = candidate.period() > 0 && !settings.isSet(PERIOD) ? detectPeriod(rows.length) : 0;
        return Math.abs(refinedPeriod - candidate.period()) < 0.1 * candidate.period()
                ? new Candidate(candidate.delay(), candidate.differenced(), refinedPeriod, candidate.nonlinear())
                : candidate;
    }

    /** Tries a candidate without its seasonal period, and then with differencing toggled. */
    private Trial tryVariants(Trial initial, Function<Candidate, Trial> evaluator) {
        Trial best = initial;
        Candidate candidate = best.candidate;
        if (!settings.isSet(PERIOD) && candidate.period() > 0) {
            Trial nonSeasonal = evaluator.apply(
                    new Candidate(candidate.delay(), candidate.differenced(), 0, candidate.nonlinear()));
            // A cycle with phase drift can appear seasonal in the training rows, but rarely in the validation rows.
            boolean hasPhaseDrift = !candidate.nonlinear()
                    && validateLinear(nonSeasonal.candidate).getMeanLogError()
                            < validateLinear(candidate).getMeanLogError();
            best = selectBest(best, nonSeasonal, hasPhaseDrift ? Double.NEGATIVE_INFINITY : -MIN_IMPROVEMENT);
            candidate = best.candidate;
        }
        if (settings.isSet(DIFFERENCED)) {
            return best;
        }
        // A linear model of a random walk's levels fits equally well, but its forecasts revert to the mean.
        boolean randomWalk = !candidate.nonlinear()
                && !candidate.differenced()
                && IntStream.range(0, names.size())
                        .allMatch(s -> new SeasonalityDetector(rows, rows.length, s).mayHaveUnitRoot());
        return selectBest(
                best,
                evaluator.apply(new Candidate(
                        candidate.delay(), !candidate.differenced(), candidate.period(), candidate.nonlinear())),
                randomWalk ? -RANDOM_WALK_MARGIN : TREND_MARGIN);
    }

    /** Returns the delays that retain a third of the complete windows, and at least 4 windows per coordinate. */
    private int[] selectDelays() {
        int minDelay = settings.get(DELAY, 1);
        int window = settings.get(DIFFERENCED, false) ? minDelay + 1 : minDelay,
                windowCount = fitter.findCompleteTimes(window).length;
        if (windowCount < MIN_WINDOWS) {
            throw new IllegalArgumentException(
                    ("forecasting needs at least %d windows of %d consecutive complete rows, but found %d;"
                                    + " use a longer series or a shorter delay, or impute the missing values")
                            .formatted(MIN_WINDOWS, window + 1, windowCount));
        }
        return settings.isSet(DELAY)
                ? new int[] {minDelay}
                : Arrays.stream(CANDIDATE_DELAYS)
                        .filter(delay -> delay == 1
                                || fitter.findCompleteTimes(delay + 1).length
                                        >= Math.max(windowCount / 3, 4 * delay * names.size()))
                        .toArray();
    }

    /** Estimates the generalization error from the fit to all rows, with less variance than a validation split. */
    private Trial searchLinearDelay(Candidate template) {
        Trial best = new Trial(template, Double.POSITIVE_INFINITY);
        for (int delay : delays) {
            if (fitter.isSearchStopped() || (delay > delays[0] && delay * names.size() > MAX_LINEAR_WIDTH)) {
                break;
            }
            Candidate candidate = new Candidate(delay, template.differenced(), template.period(), false);
            best = selectBest(
                    best,
                    new Trial(
                            candidate,
                            fitter.fitAutoregression(candidate, commonTimes)
                                    .estimateExpectedLogError(rows, commonTimes)),
                    0);
        }
        return best;
    }

    private Trial searchDelay(Candidate template) {
        Trial best = new Trial(template, Double.POSITIVE_INFINITY);
        for (int k = 0, failures = 0; k < delays.length && failures < MAX_FAILED_TRIALS; k++) {
            best = selectBest(
                    best,
                    runTrial(new Candidate(delays[k], template.differenced(), template.period(), template.nonlinear())),
                    MIN_IMPROVEMENT);
            failures = best.candidate.delay() == delays[k] ? 0 : failures + 1;
        }
        return best;
    }

    private static Trial selectBest(Trial best, Trial other, double margin) {
        return other.getMeanLogError() < best.getMeanLogError() - margin ? other : best;
    }

    /** Fits the candidate to the training times, and evaluates it on the validation times. */
    private Trial runTrial(Candidate candidate) {
        if (fitter.isSearchStopped()) {
            return new Trial(candidate, Double.POSITIVE_INFINITY);
        }
        int[] trainingTimes = findTrainingTimes(candidate);
        int[] times = Arrays.copyOfRange(
                trainingTimes, Math.max(0, trainingTimes.length - MAX_TRIAL_WINDOWS), trainingTimes.length);
        DelayEmbedding embedding = fitter.scaleEmbedding(fitter.createEmbedding(candidate), times);
        double[][] points = embedding.embedRows(rows, validationTimes, 0);
        double[] logErrors = new double[names.size()];
        for (int s = 0; s < logErrors.length; s++) {
            GaussianProcessModel process = fitter.fitProcess(embedding, candidate.nonlinear(), times, s, true)
                    .withThreads(settings.get(THREADS));
            logErrors[s] = Math.log(process.evaluate(points, embedding.computeTargets(rows, validationTimes, s))
                            .rmse()
                    + Double.MIN_NORMAL);
        }
        fitter.recordCompletedTrial();
        return new Trial(candidate, logErrors);
    }

    private Trial validateLinear(Candidate linear) {
        return new Trial(
                linear,
                fitter.fitAutoregression(linear, findTrainingTimes(linear)).computeLogErrors(rows, validationTimes));
    }

    private int[] findTrainingTimes(Candidate candidate) {
        return Arrays.stream(fitter.findCompleteTimes(
                        fitter.createEmbedding(candidate).getWindowLength()))
                .filter(t -> t < validationTimes[0])
                .toArray();
    }

    /** Returns the period of the first series that is seasonal in the rows before {@code end}, or 0. */
    private double detectPeriod(int end) {
        return IntStream.range(0, names.size())
                .mapToDouble(s -> new SeasonalityDetector(rows, end, s).detectPeriod())
                .filter(period -> period > 0)
                .findFirst()
                .orElse(0);
    }
}
