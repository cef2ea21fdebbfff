package org.diffeo4j.internal.train.ensemble;

import static org.diffeo4j.internal.settings.SettingCatalog.PRECISION;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;
import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.diffeo4j.internal.dataset.Fold;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.util.TrainingPhase;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * Trains some presets side by side, with one member for each fold. All members advance to the same fractions of their
 * schedules. There a preset's pooled out-of-fold loss decides whether it continues, and which point it keeps: one
 * member's own validation loss is too noisy for that.
 */
final class BaggingRun {
    private static final double[] EVALUATION_FRACTIONS = {0.03, 0.06, 0.1, 0.15, 0.22, 0.3, 0.4, 0.5, 0.65, 0.8, 1};

    /** An evaluation improves only if it takes this fraction off the best loss. */
    private static final double MIN_IMPROVEMENT = 5e-4;

    /** No preset stops up to this fraction, since the calibrated loss of underconfident early outputs is extrapolated. */
    private static final double MAX_UNCHECKED_FRACTION = 0.15;

    /** Before this fraction, a slow start says little about the final loss. */
    private static final double MIN_PRUNING_FRACTION = 0.3;

    private static final double MAX_LOG_LOSS_RATIO = 1.045;
    private static final double MAX_SQUARED_ERROR_RATIO = 1.13;

    private final TrainingSet trainingSet;
    private final Settings settings;
    private final List<Feature> features;
    private final FoldPlan plan;
    private final OutOfFoldScorer scorer;

    /** Follows a run. Any thread may call it. */
    @FunctionalInterface
    interface Listener {
        /** Returns whether to continue. {@code bestLoss} is NaN before the first evaluation. */
        boolean shouldContinue(double completedFraction, double bestLoss);
    }

    private final class PresetRun {
        final Preset preset;
        final List<Feature> acceptedFeatures;
        final @Nullable MemberTrainer[] trainers =
                new MemberTrainer[plan.folds().size()];
        final MemberTrainer.@Nullable Snapshot[] snapshots = new MemberTrainer.Snapshot[trainers.length];
        final double[][] lossProfiles = new double[trainers.length][];
        List<MemberTrainer.Snapshot> best = List.of();
        double bestLoss = Double.POSITIVE_INFINITY;
        int stalledCount;

        PresetRun(Preset preset) {
            this.preset = preset;
            acceptedFeatures = features.stream().filter(preset::acceptsFeature).toList();
        }

        boolean isActive(double fraction) {
            return stalledCount
                            < (fraction <= MAX_UNCHECKED_FRACTION
                                    ? Integer.MAX_VALUE
                                    : preset.getMaxStalledEvaluations())
                    && !acceptedFeatures.isEmpty();
        }

        void trainMember(int foldIndex, double fraction, BooleanSupplier isRunning) {

            Fold fold = plan.folds().get(foldIndex);
            MemberTrainer trainer = trainers[foldIndex];
            if (trainer == null) {
                long seed = new SplittableRandom(settings.get(SEED)).nextLong()
                        + 1000L * preset.name().hashCode()
                        + foldIndex;
                trainer = preset.createTrainer(
                        new MemberData(trainingSet, acceptedFeatures, fold, foldIndex, seed, settings.get(PRECISION)));
                trainers[foldIndex] = trainer;
            }
            MemberTrainer.Snapshot snapshot;
            try (TrainingPhase _ = TrainingPhase.beginPhase("member")) {
                snapshot = trainer.trainUntil(fraction, isRunning);
            }
            snapshots[foldIndex] = snapshot;
            if (snapshot != null) {
                lossProfiles[foldIndex] =
                        scorer.computeLossProfile(fold.validationRows(), snapshot.validationOutputs());
            }
        }

        void evaluate() {
            List<MemberTrainer.Snapshot> current =
                    Arrays.stream(snapshots).filter(Objects::nonNull).toList();
            if (current.size() < snapshots.length) {
                stalledCount = Integer.MAX_VALUE;
                return;
            }
            double loss = OutOfFoldScorer.minimizeProfile(IntStream.range(0, lossProfiles[0].length)
                    .mapToDouble(k -> Arrays.stream(lossProfiles)
                            .mapToDouble(profile -> profile[k])
                            .sum())
                    .toArray());

            stalledCount = loss < bestLoss * (1 - MIN_IMPROVEMENT) ? 0 : stalledCount + 1;
            if (loss < bestLoss) {
                bestLoss = loss;
                best = current;
            }
        }

        Candidate toCandidate() {
            return Candidate.ofChains(
                    preset.name(),
                    plan.selectServed(best).stream()
                            .map(snapshot -> snapshot.chain().get())
                            .toList(),
                    acceptedFeatures.stream().mapToInt(Feature::coordinate).toArray(),
                    best.stream()
                            .flatMapToDouble(snapshot -> Arrays.stream(snapshot.validationOutputs()))
                            .toArray(),
                    null);
        }
    }

    BaggingRun(TrainingSet trainingSet, Settings settings, List<Feature> features, FoldPlan plan) {
        this.trainingSet = trainingSet;
        this.settings = settings;
        this.features = features;
        this.plan = plan;
        scorer = new OutOfFoldScorer(trainingSet, plan.folds());
    }

    /** Stops the presets that trail the best one too far to be drawn by the blend. */
    private void pruneRuns(List<PresetRun> runs) {
        double maxLoss = (trainingSet.loss().hasLogits() ? MAX_LOG_LOSS_RATIO : MAX_SQUARED_ERROR_RATIO)
                * runs.stream().mapToDouble(run -> run.bestLoss).min().orElseThrow();
        runs.stream().filter(run -> run.bestLoss > maxLoss).forEach(run -> run.stalledCount = Integer.MAX_VALUE);
    }

    /** Returns the presets that reached their first evaluation, each at its best point. */
    List<Candidate> trainPresets(List<Preset> presets, Listener listener) {
        List<PresetRun> runs = presets.stream().map(PresetRun::new).toList();
        int foldCount = plan.folds().size();
        double previousFraction = 0;
        try {
            for (double fraction : EVALUATION_FRACTIONS) {
                List<PresetRun> active =
                        runs.stream().filter(run -> run.isActive(fraction)).toList();
                double bestLoss = runs.stream()
                        .filter(run -> !run.best.isEmpty())
                        .mapToDouble(run -> run.bestLoss)
                        .min()
                        .orElse(Double.NaN);
                double start = previousFraction, taskFraction = (fraction - start) / (active.size() * foldCount);
                Workspace.forEach(
                        settings.get(THREADS),
                        active.size() * foldCount,
                        task -> active.get(task / foldCount)
                                .trainMember(
                                        task % foldCount,
                                        fraction,
                                        () -> listener.shouldContinue(start + task * taskFraction, bestLoss)));
                active.forEach(PresetRun::evaluate);
                if (fraction >= MIN_PRUNING_FRACTION) {
                    pruneRuns(runs);
                }

                previousFraction = fraction;
            }
        } finally {
            runs.stream()
                    .flatMap(run -> Arrays.stream(run.trainers))
                    .filter(Objects::nonNull)
                    .forEach(MemberTrainer::close);
        }
        return runs.stream()
                .filter(run -> !run.best.isEmpty())
                .map(PresetRun::toCandidate)
                .toList();
    }
}
