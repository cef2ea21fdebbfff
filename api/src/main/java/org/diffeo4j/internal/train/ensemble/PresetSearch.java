package org.diffeo4j.internal.train.ensemble;

import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;
import static org.diffeo4j.internal.settings.SettingCatalog.TIME_LIMIT;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.diffeo4j.internal.dataset.Fold;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.train.BaggedModel;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.TrainingMonitor;
import org.diffeo4j.internal.train.flow.FlowBagger;
import org.diffeo4j.internal.train.gp.KernelBagger;
import org.diffeo4j.simd.Precision;
import org.jspecify.annotations.Nullable;

/** Trains the presets that a target's out-of-fold losses call for, cheapest first, and blends them. */
final class PresetSearch {
    /** Up to this row count, the learners that search for their own hyperparameters are cheap enough to blend. */
    static final int MAX_SMALL_ROW_COUNT = 3000;

    /** With fewer rows for each column, a kernel's scales cannot be learned. */
    private static final int MIN_KERNEL_ROWS_PER_COLUMN = 6;

    /** More capacity pays only where the target is nearly noiseless, and where a flow is near the best candidate. */
    private static final double MAX_CLEAN_TO_NOISY_RATIO = 0.75;

    private static final double MAX_CLEAN_TO_BEST_RATIO = 1.1;

    /** Under a time limit, costlier presets follow until two in a row gain less than this fraction. */
    private static final double MIN_EXTENSION_GAIN = 1e-3;

    private final TrainingSet trainingSet;
    private final Settings settings;
    private final TrainingMonitor monitor;
    private final FoldPlan plan;
    private final CandidateStore store;
    private final OutOfFoldScorer scorer;
    private final BaggingRun bagging;
    private final List<Candidate> candidates = new ArrayList<>();
    private final Map<String, Double> losses = new HashMap<>();
    private final DoubleUnaryOperator progress;

    /** @param progress maps this search's completed fraction to the fit's */
    PresetSearch(
            TrainingSet trainingSet,
            TrainingContext context,
            List<Feature> features,
            FoldPlan plan,
            CandidateStore store,
            DoubleUnaryOperator progress) {
        this.trainingSet = trainingSet;
        settings = context.settings();
        monitor = context.monitor();
        this.plan = plan;
        this.store = store;
        this.progress = progress;
        scorer = new OutOfFoldScorer(trainingSet, plan.folds());
        bagging = new BaggingRun(trainingSet, settings, features, plan);
    }

    /** Returns the candidate that ignores its inputs. */
    static Candidate createConstant(TrainingSet trainingSet, List<Fold> folds) {
        Function<int[], double[]> constant =
                rows -> trainingSet.loss().computeConstantOutputs(trainingSet.target(), rows, trainingSet.weights());
        double[] outputs = folds.stream()
                .flatMap(fold ->
                        Collections.nCopies(fold.validationRows().length, constant.apply(fold.trainingRows())).stream())
                .flatMapToDouble(Arrays::stream)
                .toArray();
        double[] bias = constant.apply(trainingSet.trainingRows());
        Chain chain = new Chain(
                List.of(),
                new Affine(
                                new Tensor(Precision.FLOAT32, 1, bias.length, new double[bias.length]),
                                new Tensor(Precision.FLOAT32, 1, bias.length, bias))
                        .scale(1));
        return Candidate.ofChains("constant", List.of(chain), new int[1], outputs, null);
    }

    static boolean acceptsKernel(TrainingSet trainingSet) {
        int rowCount = trainingSet.trainingRows().length;
        return !trainingSet.loss().hasLogits()
                && rowCount <= MAX_SMALL_ROW_COUNT
                && rowCount
                        >= MIN_KERNEL_ROWS_PER_COLUMN
                                * trainingSet.features().columns().size();
    }

    /** Returns the candidates, the constant first. {@code scaledFlows} is null if they are not worth training. */
    List<Candidate> trainCandidates(@Nullable FlowBagger scaledFlows) {
        addCandidate(createConstant(trainingSet, plan.folds()));
        // The baseline runs past any time limit, so that the model is never untrained.
        addRound(
                "linear",
                true,
                () -> bagging.trainPresets(List.of(FlowPreset.LINEAR), (fraction, loss) -> {
                    monitor.reportProgress("training", progress.applyAsDouble(0.05 * fraction), loss);
                    return true;
                }));
        List<Preset> presets = new ArrayList<>(List.of(FlowPreset.CLEAN, FlowPreset.NOISY));
        if (trainingSet.target().outputCount() <= TreePreset.MAX_OUTPUT_COUNT) {
            presets.add(TreePreset.TREES);
        }

        trainPresets(presets, 0.05, 0.7);
        if (scaledFlows != null) {
            addRound("scaled", false, () -> toCandidates("scaled", scaledFlows.trainSearched(plan.folds())));
        }
        double cleanLoss = getLoss("clean");
        if (cleanLoss < MAX_CLEAN_TO_NOISY_RATIO * getLoss("noisy")
                && cleanLoss < MAX_CLEAN_TO_BEST_RATIO * Collections.min(losses.values())) {
            presets.add(FlowPreset.DEEP);
            trainPresets(List.of(FlowPreset.DEEP), 0.7, 1);
        }
        if (acceptsKernel(trainingSet)) {
            addRound(
                    "kernel",
                    false,
                    () -> toCandidates("kernel", KernelBagger.train(trainingSet, settings, monitor, plan.folds())));
        }
        if (settings.isSet(TIME_LIMIT)) {
            extendUntilTimeLimit(presets);
        }
        return candidates;
    }

    /** Trains ever costlier versions of the two best presets. */
    private void extendUntilTimeLimit(List<Preset> trained) {
        List<Preset> presets = trained.stream()
                .sorted(Comparator.comparingDouble(preset -> getLoss(preset.name())))
                .limit(2)
                .toList();
        double bestLoss =
                Blend.select(candidates, scorer, settings.get(THREADS)).loss();
        for (int stalledCount = 0; stalledCount < 2 && monitor.hasTimeLeft(); ) {
            presets = presets.stream().map(Preset::doubleCost).toList();
            trainPresets(presets, 0, 0);
            double loss =
                    Blend.select(candidates, scorer, settings.get(THREADS)).loss();
            stalledCount = loss < (1 - MIN_EXTENSION_GAIN) * bestLoss ? 0 : stalledCount + 1;
            bestLoss = Math.min(bestLoss, loss);
        }
    }

    private void trainPresets(List<Preset> presets, double startFraction, double endFraction) {
        double baseline = Collections.min(losses.values());
        addRound(
                presets.stream().map(Preset::name).collect(Collectors.joining(" ")),
                false,
                () -> bagging.trainPresets(
                        presets,
                        (fraction, loss) -> monitor.reportProgress(
                                        "training",
                                        progress.applyAsDouble(
                                                startFraction + fraction * (endFraction - startFraction)),
                                        loss < baseline ? loss : baseline)
                                && monitor.hasTimeLeft()));
    }

    private void addRound(String name, boolean isRequired, Supplier<List<Candidate>> trainer) {

        store.loadOrTrain(name, () -> isRequired || monitor.hasTimeLeft() ? trainer.get() : List.of())
                .forEach(this::addCandidate);
    }

    private void addCandidate(Candidate candidate) {
        candidates.add(candidate);
        losses.put(candidate.name(), scorer.computeCalibratedLoss(candidate.outputs()));
    }

    private double getLoss(String name) {
        return losses.getOrDefault(name, Double.POSITIVE_INFINITY);
    }

    private List<Candidate> toCandidates(String name, @Nullable BaggedModel model) {
        if (model == null) {
            return List.of();
        }
        List<Chain> chains = model.chains().size() == 1 ? model.chains() : plan.selectServed(model.chains());
        return List.of(Candidate.ofChains(
                name,
                chains,
                IntStream.range(0, model.encoder().getOutputDimension()).toArray(),
                model.outputs(),
                model.encoder()));
    }
}
