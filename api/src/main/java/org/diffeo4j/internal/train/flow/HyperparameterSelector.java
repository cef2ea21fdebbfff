package org.diffeo4j.internal.train.flow;

import static org.diffeo4j.internal.settings.SettingCatalog.BATCH_SIZE;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROLS;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROL_CHOICE;
import static org.diffeo4j.internal.settings.SettingCatalog.DECAY;
import static org.diffeo4j.internal.settings.SettingCatalog.DIMENSION;
import static org.diffeo4j.internal.settings.SettingCatalog.DUMMY_DIMENSIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.ENERGY_WEIGHT;
import static org.diffeo4j.internal.settings.SettingCatalog.FORMATION;
import static org.diffeo4j.internal.settings.SettingCatalog.GRAPH;
import static org.diffeo4j.internal.settings.SettingCatalog.INVERTIBLE;
import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.LEARNING_RATE;
import static org.diffeo4j.internal.settings.SettingCatalog.LINEAR_RATE;
import static org.diffeo4j.internal.settings.SettingCatalog.NOISE;
import static org.diffeo4j.internal.settings.SettingCatalog.RIDGE;
import static org.diffeo4j.internal.settings.SettingCatalog.SCALE;
import static org.diffeo4j.internal.settings.SettingCatalog.SCALING;
import static org.diffeo4j.internal.settings.SettingCatalog.SMOOTHING;
import static org.diffeo4j.internal.settings.SettingCatalog.STEPS;
import static org.diffeo4j.internal.settings.SettingCatalog.WARP;
import static org.diffeo4j.internal.train.flow.SearchCandidate.ALTERNATIVE_SCALING;
import static org.diffeo4j.internal.train.flow.SearchCandidate.EXTRA_NOISE;
import static org.diffeo4j.internal.train.flow.SearchCandidate.EXTRA_STEPS;
import static org.diffeo4j.internal.train.flow.SearchCandidate.FEWER_ITERATIONS;
import static org.diffeo4j.internal.train.flow.SearchCandidate.FROZEN_LINEAR_MAP;
import static org.diffeo4j.internal.train.flow.SearchCandidate.FROZEN_PCA;
import static org.diffeo4j.internal.train.flow.SearchCandidate.GAUSSIAN_KERNEL;
import static org.diffeo4j.internal.train.flow.SearchCandidate.GLOBAL_SCALE;
import static org.diffeo4j.internal.train.flow.SearchCandidate.HIGH_LINEAR_LEARNING_RATE;
import static org.diffeo4j.internal.train.flow.SearchCandidate.LARGE_SCALE;
import static org.diffeo4j.internal.train.flow.SearchCandidate.REDUCED_DIMENSION;
import static org.diffeo4j.internal.train.flow.SearchCandidate.SINGLE_STEP;
import static org.diffeo4j.internal.train.flow.SearchCandidate.SMALL_SCALE;
import static org.diffeo4j.internal.train.flow.SearchCandidate.STRONG_REGULARIZATION;
import static org.diffeo4j.internal.train.flow.SearchCandidate.WEAK_REGULARIZATION;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.store.Keyed;
import org.diffeo4j.internal.train.FlowStructure;
import org.diffeo4j.options.Controls;
import org.diffeo4j.options.Scaling;
import org.diffeo4j.simd.Radial;

/**
 * Heuristics that derive hyperparameters from the dataset's size and a set of search candidates. Values set by the
 * caller take precedence.
 *
 * @param scalings the one or two plausible scalings of the columns, the more likely first
 */
public record HyperparameterSelector(
        Settings settings, long rowCount, int columnCount, Target target, List<Scaling> scalings) {
    /** Up to this many rows, a full-fidelity run is cheap enough to be validated before it is selected. */
    private static final int SMALL_DATASET_ROWS = 3000;

    /** Fewer rows can resolve only large differences between candidates, which low-fidelity runs detect. */
    private static final int LOW_FIDELITY_ROWS = 300;

    /** With more rows, the data supports a finer and deeper flow, and needs no noise augmentation. */
    private static final int LARGE_DATASET_ROWS = 200_000;

    private static final int DIMENSION_REDUCTION_COLUMNS = 32;
    private static final int HIGH_NOISE_COLUMNS = 128;

    /** The computational budget of a run. Each level costs about three times the previous one. */
    enum Fidelity implements Keyed {
        LOW("GLANCE"),
        MEDIUM("TRIAL"),
        FULL("FULL");

        private final String key;

        Fidelity(String key) {
            this.key = key;
        }

        @Override
        public String getKey() {
            return key;
        }

        Fidelity getNextLevel() {
            return this == LOW ? MEDIUM : FULL;
        }
    }

    /** Returns the fidelity of a search's initial runs. */
    Fidelity getScreeningFidelity() {
        return rowCount < LOW_FIDELITY_ROWS && !settings.isSet(GRAPH) && !settings.isSet(ITERATIONS)
                ? Fidelity.LOW
                : Fidelity.MEDIUM;
    }

    /**
     * Returns whether low-fidelity runs may have underfitted many columns, given their loss relative to a constant
     * model's.
     */
    boolean needsHigherFidelity(double relativeLoss) {
        return columnCount >= DIMENSION_REDUCTION_COLUMNS / 2 && relativeLoss > 0.7;
    }

    boolean isSmall() {
        return rowCount <= SMALL_DATASET_ROWS;
    }

    private boolean isLarge() {
        return rowCount > LARGE_DATASET_ROWS;
    }

    /** Returns the number of folds that together have enough validation rows to rank the candidates. */
    int getFoldCount() {
        return Math.clamp(Math.round(3000.0 / rowCount), 1, 5);
    }

    /**
     * Returns the number of subsets into which the sample is split. A fold holds out one, of at most about 4,000 rows.
     */
    int getSplitCount(int sampleRowCount, Fidelity fidelity) {
        return fidelity == Fidelity.LOW ? 3 : Math.clamp(sampleRowCount / 4000, 5, 100);
    }

    /** Returns the maximum number of rounds in which the best candidate set is extended. */
    int getMaxRoundCount(Fidelity fidelity) {
        return fidelity == Fidelity.LOW ? 2 : isSmall() ? 3 : 1;
    }

    List<SearchCandidate> getSearchCandidates() {
        if (settings.isSet(GRAPH)) {
            return GraphHyperparameterSelector.getSearchCandidates(columnCount);
        }
        if (settings.isSet(FORMATION)) {
            return List.of(
                    STRONG_REGULARIZATION,
                    WEAK_REGULARIZATION,
                    EXTRA_NOISE,
                    ALTERNATIVE_SCALING,
                    HIGH_LINEAR_LEARNING_RATE,
                    FEWER_ITERATIONS);
        }
        List<SearchCandidate> candidates = new ArrayList<>(List.of(
                SMALL_SCALE,
                LARGE_SCALE,
                GAUSSIAN_KERNEL,
                STRONG_REGULARIZATION,
                EXTRA_NOISE,
                ALTERNATIVE_SCALING,
                HIGH_LINEAR_LEARNING_RATE));
        if (!isLarge()) {
            candidates.add(SINGLE_STEP);
        }
        if (isSmall()) {
            candidates.addAll(
                    List.of(GLOBAL_SCALE, FROZEN_LINEAR_MAP, WEAK_REGULARIZATION, EXTRA_STEPS, FEWER_ITERATIONS));
        }
        if (columnCount >= DIMENSION_REDUCTION_COLUMNS && !settings.get(INVERTIBLE)) {
            candidates.add(isSmall() ? FROZEN_PCA : REDUCED_DIMENSION);
        }
        return List.copyOf(candidates);
    }

    public FlowHyperparameters selectHyperparameters(Set<SearchCandidate> candidates, Fidelity fidelity) {
        if (settings.isSet(GRAPH)) {
            return new GraphHyperparameterSelector(settings, rowCount, target)
                    .selectHyperparameters(candidates, fidelity);
        }
        boolean isClassification = target instanceof Target.Labels;
        Scaling scaling = settings.get(
                SCALING, candidates.contains(ALTERNATIVE_SCALING) ? scalings.getLast() : scalings.getFirst());
        boolean reducesDimension = (candidates.contains(FROZEN_PCA) || candidates.contains(REDUCED_DIMENSION))
                && !settings.isSet(DIMENSION);
        boolean freezesLinearMap = candidates.contains(FROZEN_PCA) || candidates.contains(FROZEN_LINEAR_MAP);
        int controlMultiplier =
                candidates.contains(SINGLE_STEP) || (reducesDimension && candidates.contains(REDUCED_DIMENSION))
                        ? 2
                        : 1;
        // Without a duplicate of the input coordinates, two shear steps are needed to update every coordinate once.
        boolean needsDoubleSteps = settings.get(INVERTIBLE) && settings.isSet(DUMMY_DIMENSIONS);
        return new FlowHyperparameters(
                scaling,
                settings.get(KERNEL, candidates.contains(GAUSSIAN_KERNEL) ? Radial.GAUSSIAN : Radial.MATERN1),
                settings.get(SCALE, selectScale(candidates)),
                settings.get(STEPS, (needsDoubleSteps ? 2 : 1) * selectStepCount(candidates)),
                settings.get(CONTROLS, controlMultiplier * selectControlCount(fidelity)),
                settings.get(CONTROL_CHOICE, Controls.KMEANS_PLUS_PLUS),
                settings.get(DUMMY_DIMENSIONS, selectDummyDimensions()),
                reducesDimension,
                settings.get(
                        LINEAR_RATE,
                        freezesLinearMap ? 0 : candidates.contains(HIGH_LINEAR_LEARNING_RATE) ? 0.07 : 0.02),
                settings.get(WARP, scaling == Scaling.PER_COLUMN && !freezesLinearMap),
                settings.get(BATCH_SIZE, selectBatchSize(fidelity)),
                selectIterationCount(fidelity)
                        / (candidates.contains(FEWER_ITERATIONS) && !settings.isSet(ITERATIONS) ? 3 : 1),
                settings.get(LEARNING_RATE, selectLearningRate(fidelity)),
                settings.get(
                        ENERGY_WEIGHT,
                        candidates.contains(STRONG_REGULARIZATION)
                                ? 0.3
                                : candidates.contains(WEAK_REGULARIZATION) ? 0.002 : 0.02),
                settings.get(RIDGE, 0.01),
                settings.get(DECAY, isSmall() ? 0.5 : 0.1),
                settings.get(NOISE, selectNoise(candidates.contains(EXTRA_NOISE))),
                settings.get(SMOOTHING, isClassification ? 0.03 : 0),
                FlowStructure.of(settings));
    }

    /**
     * In a longer run, the final loss depends more on gradient noise and less on the distance that the steps can cover.
     */
    private double selectLearningRate(Fidelity fidelity) {
        if (isSmall()) {
            return 0.6;
        }
        return fidelity == Fidelity.FULL ? 1.5 * Math.clamp(Math.sqrt(20_000.0 / rowCount), 0.5, 1) : 1.5;
    }

    private double selectScale(Set<SearchCandidate> candidates) {
        double factor = candidates.contains(SMALL_SCALE)
                ? 0.35
                : candidates.contains(LARGE_SCALE) ? 1.8 : candidates.contains(GLOBAL_SCALE) ? 5 : 0.8;
        return factor * (isLarge() ? 0.5 : 1) * (candidates.contains(GAUSSIAN_KERNEL) ? 0.36 : 0.27);
    }

    private int selectStepCount(Set<SearchCandidate> candidates) {
        if (candidates.contains(GLOBAL_SCALE) || candidates.contains(EXTRA_STEPS)) {
            return 4;
        }
        return candidates.contains(SINGLE_STEP) ? 1 : isLarge() ? 3 : 2;
    }

    /**
     * In high dimensions, a random perturbation has a small component toward any one neighbor, so its norm must be
     * larger.
     */
    private double selectNoise(boolean increased) {
        double defaultNoise =
                !(target instanceof Target.Labels) || isLarge() ? 0 : columnCount > HIGH_NOISE_COLUMNS ? 0.2 : 0.03;
        return increased ? defaultNoise + 0.1 : defaultNoise;
    }

    /**
     * The class count minus 1 is sufficient. Beyond 14, a dummy dimension improves little and costs as much as an
     * input.
     */
    private int selectDummyDimensions() {
        return Math.clamp(target.outputCount() - (target instanceof Target.Labels ? 1 : 0), 2, 14);
    }

    /**
     * The per-step cost of the control points grows with the dimension, and a larger batch amortizes it. Few columns
     * need more iterations.
     */
    private int selectBatchSize(Fidelity fidelity) {
        return isSmall()
                ? 64
                : (columnCount + selectDummyDimensions() < 20 ? 144 : 288) * (fidelity == Fidelity.MEDIUM ? 1 : 2);
    }

    private int selectControlCount(Fidelity fidelity) {
        if (fidelity != Fidelity.FULL) {
            return isSmall() ? 64 : isLarge() ? 384 : 192;
        }
        return isSmall() ? 144 : 96 * Math.clamp(Math.round(Math.sqrt((double) rowCount) / 16), 4, 11);
    }

    private int selectIterationCount(Fidelity fidelity) {
        int fullIterations = settings.get(
                ITERATIONS,
                isSmall() ? 2400 : (int) (6400 * Math.sqrt((double) rowCount) / selectBatchSize(Fidelity.FULL)));
        if (fidelity == Fidelity.FULL || (isSmall() && settings.isSet(ITERATIONS))) {
            return fullIterations;
        }
        int mediumIterations = isSmall() ? 800 : (isLarge() ? 220_000 : 110_000) / selectBatchSize(fidelity);
        int lowIterations = (int) (240 * Math.clamp((double) DIMENSION_REDUCTION_COLUMNS / columnCount, 0.5, 1));
        return Math.min(fullIterations, fidelity == Fidelity.LOW ? lowIterations : mediumIterations);
    }
}
