package org.diffeo4j.internal.train.gp;

import static org.diffeo4j.internal.settings.SettingCatalog.BATCH_SIZE;
import static org.diffeo4j.internal.settings.SettingCatalog.CRITERION;
import static org.diffeo4j.internal.settings.SettingCatalog.HEAD_NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL_EXPRESSION;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL_PROFILE;
import static org.diffeo4j.internal.settings.SettingCatalog.NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.SEARCH;

import java.util.Arrays;
import java.util.List;
import org.diffeo4j.internal.gp.CriterionEvaluator;
import org.diffeo4j.internal.gp.LabeledBatch;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.gp.expression.RadialExpression;
import org.diffeo4j.internal.gp.expression.ScaledExpression;
import org.diffeo4j.internal.gp.expression.SumExpression;
import org.diffeo4j.internal.optim.Lbfgs;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.TrainingMonitor;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;

/** Learns a kernel's parameters, and its form if none is specified: first on a small sample, then on more rows. */
final class KernelSearch {
    /** The number of rows on which kernel forms are compared. */
    private static final int SCREENING_ROWS = 500;

    /** Up to this many rows form a single batch. */
    private static final int MAX_FULL_BATCH_ROWS = 1500;

    /** The approximate total number of rows in the minibatches of a larger dataset. */
    private static final int TOTAL_MINIBATCH_ROWS = 6000;

    private static final int DEFAULT_BATCH_SIZE = 750;
    private static final int RHO_BATCH_SIZE = 200;
    private static final int RHO_BATCH_COUNT = 16;
    private static final int DEFAULT_ITERATIONS = 100;

    /** Optimization stops when three iterations improve the loss by less than either threshold, in nats. */
    private static final double MIN_IMPROVEMENT = 0.1, MIN_IMPROVEMENT_PER_ROW = 2e-4;

    /** The prior standard deviation of the default kernel's log parameters. */
    private static final double LOG_PRIOR_STD_DEV = 2.5;

    /** The improvement, in nats, that a sum of two kernels must achieve over a single kernel. */
    private static final double SUM_KERNEL_PENALTY = 4;

    private final Settings settings;

    private final TrainingMonitor monitor;
    private final KernelBatchSampler batchSampler;
    private final CriterionEvaluator criteria;
    private final double targetMeanSquare;
    private final double searchFraction;
    private int iterationCount;

    /** @param searchFraction the fraction of the fit's progress, and of any time limit, allocated to the search */
    KernelSearch(
            Workspace workspace,
            Settings settings,
            TrainingMonitor monitor,
            KernelBatchSampler batchSampler,
            double targetMeanSquare,
            double searchFraction) {

        this.settings = settings;

        this.monitor = monitor;
        this.batchSampler = batchSampler;
        this.targetMeanSquare = targetMeanSquare;
        this.searchFraction = searchFraction;
        criteria = new CriterionEvaluator(workspace);
    }

    int getIterationCount() {
        return iterationCount;
    }

    /**
     * Returns the tuned kernel. {@code exactInference} means that the fit conditions on all rows, without control
     * points.
     */
    TunedKernel findBestKernel(int dimension, boolean exactInference) {
        KernelExpression userKernel = settings.getOrNull(KERNEL_EXPRESSION);
        Radial profile = settings.get(KERNEL_PROFILE, Radial.MATERN2);
        TunedKernel tunedKernel = new TunedKernel(
                userKernel == null
                        ? createRadialKernel(
                                Math.max(targetMeanSquare, Double.MIN_NORMAL), profile, getDefaultScale(profile))
                        : userKernel,
                settings.get(HEAD_NUGGET) + settings.get(NUGGET, Math.max(targetMeanSquare, Double.MIN_NORMAL) / 10),
                0);
        if (targetMeanSquare == 0 || (tunedKernel.kernel().getParameters().isEmpty() && settings.isSet(NUGGET))) {
            return tunedKernel;
        }
        int batchSize = getBatchSize();
        if (settings.get(CRITERION) == Criterion.KERNEL_FLOWS) {
            List<LabeledBatch> rhoBatches = batchSampler.sampleRandomBatches(
                    RHO_BATCH_COUNT, !settings.isSet(BATCH_SIZE) ? RHO_BATCH_SIZE : batchSize);
            tunedKernel = optimizeKernel(tunedKernel, rhoBatches, 0, 0.5);
            return calibrateAmplitude(
                    userKernel == null
                            ? optimizeKernel(toPerInputScales(tunedKernel, dimension), rhoBatches, 0.5, 1)
                            : tunedKernel,
                    rhoBatches);
        }
        List<LabeledBatch> screeningBatches = batchSampler.sampleRandomBatches(1, Math.min(batchSize, SCREENING_ROWS));
        tunedKernel = optimizeKernel(tunedKernel, screeningBatches, 0, 0.05);
        boolean selectsForm = userKernel == null && !settings.isSet(KERNEL_PROFILE) && settings.get(SEARCH);
        if (userKernel == null) {
            tunedKernel = optimizeKernel(toPerInputScales(tunedKernel, dimension), screeningBatches, 0.05, 0.1);
        }
        boolean coversAllRows =
                batchSampler.getRowCount() == screeningBatches.getFirst().getRowCount();
        List<LabeledBatch> batches =
                coversAllRows ? screeningBatches : sampleMinibatches(batchSize, exactInference, tunedKernel.kernel());
        if (selectsForm) {
            tunedKernel = exactInference
                    ? selectSumKernel(tunedKernel, screeningBatches, coversAllRows)
                    : selectProfile(tunedKernel, screeningBatches);
        }
        return calibrateAmplitude(coversAllRows ? tunedKernel : optimizeKernel(tunedKernel, batches, 0.3, 1), batches);
    }

    /** Continues optimizing a kernel that was learned on other rows. */
    TunedKernel retuneKernel(TunedKernel initialKernel, boolean exactInference) {
        return targetMeanSquare == 0
                ? initialKernel
                : optimizeKernel(
                        initialKernel, sampleMinibatches(getBatchSize(), exactInference, initialKernel.kernel()), 0, 1);
    }

    private int getBatchSize() {
        return settings.get(
                BATCH_SIZE,
                batchSampler.getRowCount() <= MAX_FULL_BATCH_ROWS ? MAX_FULL_BATCH_ROWS : DEFAULT_BATCH_SIZE);
    }

    /** Calibrates the amplitude of an externally learned kernel, as {@link #findBestKernel} does. */
    TunedKernel calibrateAmplitude(TunedKernel tunedKernel) {
        return calibrateAmplitude(tunedKernel, batchSampler.sampleRandomBatches(1, MAX_FULL_BATCH_ROWS));
    }

    private List<LabeledBatch> sampleMinibatches(int batchSize, boolean exactInference, KernelExpression kernel) {
        int batchCount =
                Math.clamp(TOTAL_MINIBATCH_ROWS / batchSize, 1, Math.ceilDiv(batchSampler.getRowCount(), batchSize));
        MemoryCheck.requireAvailable(
                "a minibatch of " + batchSize + " rows",
                CriterionEvaluator.estimateBytes(Math.min(batchSize, batchSampler.getRowCount())),
                "use a smaller batch size");
        int actualBatchSize = Math.min(batchSize, batchSampler.getRowCount() / batchCount);
        return batchCount > 1 && exactInference
                ? batchSampler.sampleNeighborBatches(batchCount, actualBatchSize, kernel)
                : batchSampler.sampleRandomBatches(batchCount, actualBatchSize);
    }

    /**
     * Tries adding to the smooth kernel a rough one with separate scales, which models fine-scale structure otherwise
     * treated as noise. If the screening batches are a subsample, they cannot rule out such structure, so a sum is
     * always selected.
     */
    private TunedKernel selectSumKernel(
            TunedKernel smoothKernel, List<LabeledBatch> screeningBatches, boolean coversAllRows) {
        KernelExpression longRangeKernel = replaceProfile(smoothKernel.kernel(), Radial.MATERN2, 1, 1.5);
        double variance = smoothKernel.kernel().getTerms().getFirst().factor(),
                roughVarianceFactor = 0.1 * Math.min(1, targetMeanSquare / variance);
        TunedKernel best = smoothKernel;
        double startFraction = 0.1;
        for (Radial roughProfile : List.of(Radial.MATERN1, Radial.MATERN0)) {
            if (shouldStop()) {
                return best;
            }
            TunedKernel sumKernel = optimizeKernel(
                    smoothKernel.withKernel(new SumExpression(
                            longRangeKernel,
                            replaceProfile(smoothKernel.kernel(), roughProfile, roughVarianceFactor, 0.5))),
                    screeningBatches,
                    startFraction,
                    startFraction + 0.1);
            boolean isBestSingleKernel = best.kernel() instanceof ScaledExpression;
            double penalty = isBestSingleKernel
                    ? SUM_KERNEL_PENALTY / screeningBatches.getFirst().getRowCount()
                    : 0;
            best = (isBestSingleKernel && !coversAllRows) || sumKernel.loss() + penalty < best.loss()
                    ? sumKernel
                    : best;
            startFraction += 0.1;
        }
        return best;
    }

    /** Control points are too sparse to resolve a second, finer kernel, so only a rougher profile is tried. */
    private TunedKernel selectProfile(TunedKernel smoothKernel, List<LabeledBatch> screeningBatches) {
        TunedKernel roughKernel = optimizeKernel(
                smoothKernel.withKernel(replaceProfile(smoothKernel.kernel(), Radial.MATERN1, 1, 1)),
                screeningBatches,
                0.1,
                0.3);
        return roughKernel.loss() < smoothKernel.loss() ? roughKernel : smoothKernel;
    }

    private boolean shouldStop() {
        return monitor.isStopped() || monitor.getElapsedFraction() >= searchFraction;
    }

    /** Replaces the default kernel's profile, and rescales its variance and length scales. */
    private static KernelExpression replaceProfile(
            KernelExpression kernel, Radial profile, double varianceFactor, double lengthScaleFactor) {
        KernelExpression.Term term = kernel.getTerms().getFirst();
        RadialKernel originalKernel = ((RadialExpression) term.expression()).getKernel();
        double factor = lengthScaleFactor * getDefaultScale(profile) / getDefaultScale(originalKernel.radial());
        return createRadialKernel(
                varianceFactor * term.factor(),
                profile,
                Arrays.stream(originalKernel.scales())
                        .map(scale -> scale * factor)
                        .toArray());
    }

    private static TunedKernel toPerInputScales(TunedKernel isotropicKernel, int dimension) {
        KernelExpression.Term term = isotropicKernel.kernel().getTerms().getFirst();
        RadialKernel originalKernel = ((RadialExpression) term.expression()).getKernel();
        double[] scales = new double[dimension];
        Arrays.fill(scales, originalKernel.scales()[0]);
        return isotropicKernel.withKernel(createRadialKernel(term.factor(), originalKernel.radial(), scales));
    }

    private static KernelExpression createRadialKernel(double variance, Radial profile, double... scales) {
        return new ScaledExpression(variance, new RadialExpression(profile, scales));
    }

    /** Returns the scale at which a profile falls to about 0.4 over the median distance. */
    private static double getDefaultScale(Radial profile) {
        return switch (profile) {
            case MATERN0 -> 1.1;
            case MATERN1 -> 0.5;
            case MATERN2 -> 0.37;
            case MATERN3 -> 0.3;
            case MATERN4 -> 0.26;
            case GAUSSIAN -> 0.74;
        };
    }

    /** ρ and the leave-one-out error are invariant to the amplitude of K, so it is then set by maximum likelihood. */
    private TunedKernel calibrateAmplitude(TunedKernel tunedKernel, List<LabeledBatch> batches) {
        Double fixedNugget = settings.getOrNull(NUGGET);
        if (settings.get(CRITERION) == Criterion.EMPIRICAL_BAYES || (fixedNugget != null && fixedNugget > 0)) {
            return tunedKernel;
        }
        double quadraticFormSum = 0, targetElementCount = 0;
        for (LabeledBatch batch : batches) {
            quadraticFormSum += criteria.evaluateCriterion(
                            Criterion.KERNEL_FLOWS, tunedKernel.kernel(), tunedKernel.nugget(), batch, null)
                    .quadraticForm();
            targetElementCount += (double) batch.getRowCount() * batch.y().columns();
        }
        double factor = quadraticFormSum > 0 ? quadraticFormSum / targetElementCount : 1;
        return new TunedKernel(
                ScaledExpression.of(factor, tunedKernel.kernel()),
                Math.max(settings.get(HEAD_NUGGET), factor * tunedKernel.nugget()),
                tunedKernel.loss());
    }

    /** Runs L-BFGS, reporting progress from {@code startFraction} to {@code endFraction} of the search. */
    private TunedKernel optimizeKernel(
            TunedKernel initialKernel, List<LabeledBatch> batches, double startFraction, double endFraction) {
        if (shouldStop()) {
            return initialKernel;
        }
        double priorStdDev = !settings.isSet(KERNEL_EXPRESSION) ? LOG_PRIOR_STD_DEV : Double.POSITIVE_INFINITY;
        KernelObjective objective =
                new KernelObjective(criteria, settings, batches, initialKernel, targetMeanSquare, priorStdDev);
        double minImprovement = Math.max(MIN_IMPROVEMENT / objective.getTargetElementCount(), MIN_IMPROVEMENT_PER_ROW);
        Lbfgs.Solution solution = Lbfgs.minimize(objective, settings.get(ITERATIONS, DEFAULT_ITERATIONS), values -> {
            int previousCount = values.size() - 2;
            boolean running = monitor.reportProgress(
                    "learning the kernel",
                    searchFraction * (endFraction - (endFraction - startFraction) * Math.exp(-previousCount / 15.0)),
                    values.getLast());
            iterationCount += running ? 1 : 0;
            return running
                    && monitor.getElapsedFraction() < searchFraction
                    && (previousCount < 3 || values.get(previousCount - 2) - values.getLast() > minImprovement);
        });
        return Double.isNaN(solution.value())
                ? initialKernel
                : objective.toTunedKernel(solution.point(), solution.value());
    }
}
