package org.diffeo4j.internal.train.flow;

import static org.diffeo4j.internal.settings.SettingCatalog.BATCH_SIZE;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROLS;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROL_CHOICE;
import static org.diffeo4j.internal.settings.SettingCatalog.DUMMY_DIMENSIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.ENERGY_WEIGHT;
import static org.diffeo4j.internal.settings.SettingCatalog.EQUIVARIANT;
import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.LEARNING_RATE;
import static org.diffeo4j.internal.settings.SettingCatalog.NOISE;
import static org.diffeo4j.internal.settings.SettingCatalog.RIDGE;
import static org.diffeo4j.internal.settings.SettingCatalog.SCALE;
import static org.diffeo4j.internal.settings.SettingCatalog.SMOOTHING;
import static org.diffeo4j.internal.settings.SettingCatalog.STEPS;

import java.util.List;
import java.util.Set;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.FlowStructure;
import org.diffeo4j.options.Controls;
import org.diffeo4j.options.Scaling;
import org.diffeo4j.simd.Radial;

/**
 * The counterpart of {@link HyperparameterSelector} for graph inputs. A row costs one kernel sum per vertex, so runs are fewer and
 * smaller.
 */
record GraphHyperparameterSelector(Settings settings, long rowCount, Target target) {
    /** With more vertices a search takes minutes, so it only selects the iteration count and calibrates the logits. */
    private static final int MAX_SEARCH_VERTICES = 256;

    private static final int TRIAL_ITERATIONS = 400;

    static List<SearchCandidate> getSearchCandidates(int vertexCount) {
        return vertexCount > MAX_SEARCH_VERTICES
                ? List.of()
                : List.of(SearchCandidate.SMALL_SCALE, SearchCandidate.LARGE_SCALE, SearchCandidate.SINGLE_STEP);
    }

    FlowHyperparameters selectHyperparameters(
            Set<SearchCandidate> candidates, HyperparameterSelector.Fidelity fidelity) {
        boolean equivariant = settings.get(EQUIVARIANT);
        double scaleFactor = candidates.contains(SearchCandidate.SMALL_SCALE)
                ? 0.5
                : candidates.contains(SearchCandidate.LARGE_SCALE) ? 2 : 1;
        int iterations = settings.get(ITERATIONS, (int) (1000 * Math.sqrt(Math.max(1, rowCount / 2000.0))));
        return new FlowHyperparameters(
                Scaling.UNIFORM,
                settings.get(KERNEL, Radial.MATERN1),
                settings.get(SCALE, 0.25 * scaleFactor),
                settings.get(STEPS, candidates.contains(SearchCandidate.SINGLE_STEP) ? 1 : 2),
                settings.get(CONTROLS, equivariant ? 32 : 64),
                settings.get(CONTROL_CHOICE, Controls.KMEANS_PLUS_PLUS),
                settings.get(DUMMY_DIMENSIONS, equivariant ? 7 : 1),
                false,
                0,
                false,
                settings.get(BATCH_SIZE, equivariant ? 24 : 64),
                fidelity == HyperparameterSelector.Fidelity.MEDIUM && !settings.isSet(ITERATIONS)
                        ? TRIAL_ITERATIONS
                        : iterations,
                settings.get(LEARNING_RATE, 0.6),
                settings.get(ENERGY_WEIGHT, 0.02),
                settings.get(RIDGE, 0.01),
                0,
                settings.get(NOISE, 0.0),
                settings.get(SMOOTHING, target instanceof Target.Labels ? 0.03 : 0),
                FlowStructure.of(settings));
    }
}
