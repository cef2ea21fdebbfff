package org.diffeo4j.internal.settings;

import static org.diffeo4j.internal.settings.SettingCatalog.AFFINE;
import static org.diffeo4j.internal.settings.SettingCatalog.BATCH_SIZE;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROLS;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROL_CHOICE;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROL_ROWS;
import static org.diffeo4j.internal.settings.SettingCatalog.DECAY;
import static org.diffeo4j.internal.settings.SettingCatalog.DIMENSION;
import static org.diffeo4j.internal.settings.SettingCatalog.DUMMY_DIMENSIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.ENERGY_WEIGHT;
import static org.diffeo4j.internal.settings.SettingCatalog.EQUIVARIANT;
import static org.diffeo4j.internal.settings.SettingCatalog.EXACT;
import static org.diffeo4j.internal.settings.SettingCatalog.FORMATION;
import static org.diffeo4j.internal.settings.SettingCatalog.GRAPH;
import static org.diffeo4j.internal.settings.SettingCatalog.GROUP_COLUMN;
import static org.diffeo4j.internal.settings.SettingCatalog.HOLD_KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.INVERTIBLE;
import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL_EXPRESSION;
import static org.diffeo4j.internal.settings.SettingCatalog.LEARNING_RATE;
import static org.diffeo4j.internal.settings.SettingCatalog.LINEAR_HEAD;
import static org.diffeo4j.internal.settings.SettingCatalog.LINEAR_RATE;
import static org.diffeo4j.internal.settings.SettingCatalog.MEMBERS;
import static org.diffeo4j.internal.settings.SettingCatalog.METHOD;
import static org.diffeo4j.internal.settings.SettingCatalog.NOISE;
import static org.diffeo4j.internal.settings.SettingCatalog.NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.POOLING;
import static org.diffeo4j.internal.settings.SettingCatalog.PRECISION;
import static org.diffeo4j.internal.settings.SettingCatalog.PRIORS;
import static org.diffeo4j.internal.settings.SettingCatalog.RIDGE;
import static org.diffeo4j.internal.settings.SettingCatalog.SCALE;
import static org.diffeo4j.internal.settings.SettingCatalog.SCALING;
import static org.diffeo4j.internal.settings.SettingCatalog.SEARCH;
import static org.diffeo4j.internal.settings.SettingCatalog.SMOOTHING;
import static org.diffeo4j.internal.settings.SettingCatalog.STEPS;
import static org.diffeo4j.internal.settings.SettingCatalog.TIME_COLUMN;
import static org.diffeo4j.internal.settings.SettingCatalog.WARM_START;
import static org.diffeo4j.internal.settings.SettingCatalog.WARP;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.kernel.Hyperparameter;
import org.diffeo4j.options.Formation;
import org.diffeo4j.options.Graph;
import org.diffeo4j.options.Method;
import org.diffeo4j.options.Scaling;
import org.diffeo4j.simd.Precision;

/** Rejects combinations of settings in which one would be ignored. Each setting's own range is in its declaration. */
public final class SettingRules {
    /** The settings that determine the layers of a flow. */
    private static final List<Setting<?>> STRUCTURAL_SETTINGS = List.of(
            SCALING,
            KERNEL,
            SCALE,
            STEPS,
            CONTROLS,
            CONTROL_CHOICE,
            CONTROL_ROWS,
            DIMENSION,
            DUMMY_DIMENSIONS,
            WARP,
            EQUIVARIANT,
            GRAPH,
            FORMATION,
            AFFINE);

    /** The settings of training with a linear head. */
    private static final List<Setting<?>> TRAINING_SETTINGS = List.of(
            LINEAR_RATE,
            BATCH_SIZE,
            ITERATIONS,
            LEARNING_RATE,
            ENERGY_WEIGHT,
            RIDGE,
            DECAY,
            NOISE,
            INVERTIBLE,
            LINEAR_HEAD);

    private SettingRules() {}

    /** Returns the settings of a learner, or throws an {@link IllegalArgumentException} that names a setting. */
    public static Settings validate(Settings userSettings, LearnerType learner) {
        Settings settings = userSettings.withLearner(learner);
        if (settings.isSet(GROUP_COLUMN)) {
            settings.requireUnset(
                    "a split follows either groups or time, and groupColumn is set", List.of(TIME_COLUMN));
        }
        if (settings.get(EXACT, false)) {
            settings.requireUnset("an exact fit has no control points", List.of(CONTROLS));
        }
        if (settings.get(HOLD_KERNEL) && settings.get(NUGGET, 1.0) == 0) {
            throw new IllegalArgumentException(
                    "nugget must be positive with holdKernel, where it weights the terminal cost, but was 0");
        }
        if (learner == LearnerType.PAPER) {
            settings.requireUnsetOrEqual("the method paper has no search", SEARCH, false);
        }
        if (settings.get(MEMBERS, 1) > 1) {
            String reason = "it describes a single flow, and members is " + settings.get(MEMBERS);
            settings.requireUnset(reason, STRUCTURAL_SETTINGS);
            settings.requireUnset(reason, TRAINING_SETTINGS);
            settings.requireUnset(reason, List.of(SMOOTHING));
            settings.requireUnsetOrEqual(reason, SEARCH, true);
        }
        validateStructure(settings);
        validateFormation(settings);
        validateGraph(settings);
        validatePriors(settings);
        return settings.isSet(WARM_START) ? validateWarmStart(settings) : settings;
    }

    /** Returns the graph of an equivariant flow, or throws if its cells cannot be shifted. */
    public static Graph requireRegular(Graph graph) {
        if (!graph.isRegular()) {
            throw new IllegalArgumentException(
                    "equivariant must be a chain, ring or grid: a list of neighbours cannot be shifted");
        }
        return graph;
    }

    /** Returns whether a flow learner trains an ensemble: whether no setting describes a single flow. */
    public static boolean selectsEnsemble(Settings settings) {
        return settings.get(SEARCH)
                && settings.get(MEMBERS, 2) > 1
                && !settings.isAnySet(STRUCTURAL_SETTINGS)
                && !settings.isAnySet(TRAINING_SETTINGS)
                && !settings.isAnySet(List.of(SMOOTHING, WARM_START));
    }

    private static void validateStructure(Settings settings) {
        if (settings.isSet(CONTROL_ROWS)) {
            settings.requireUnset(
                    "controlRows already determines the control points", List.of(CONTROLS, CONTROL_CHOICE));
        }
        if (settings.get(INVERTIBLE)) {
            settings.requireUnset("an invertible model keeps every dimension", List.of(DIMENSION));
        }
    }

    private static void validateFormation(Settings settings) {
        if (!settings.isSet(FORMATION)) {
            return;
        }
        List<Formation.Block> blocks = settings.get(FORMATION).blocks();

        settings.requireUnset(
                "a formation's blocks are the whole chain",
                List.of(
                        KERNEL,
                        SCALE,
                        STEPS,
                        DIMENSION,
                        DUMMY_DIMENSIONS,
                        WARP,
                        EQUIVARIANT,
                        GRAPH,
                        INVERTIBLE,
                        AFFINE));
        if (blocks.stream().noneMatch(block -> block instanceof Formation.Linear)) {
            settings.requireUnset("the formation has no linear block", List.of(LINEAR_RATE, DECAY));
        }
        if (blocks.stream().noneMatch(block -> block instanceof Formation.Kernel kernel && kernel.features() == 0)) {
            settings.requireUnset(
                    "the formation has no flow on control points", List.of(CONTROLS, CONTROL_CHOICE, CONTROL_ROWS));
        }
    }

    private static void validateGraph(Settings settings) {
        if (!settings.get(EQUIVARIANT)) {
            settings.requireUnset("only an equivariant flow has pooling", List.of(POOLING));
        } else {
            settings.requireUnset("an equivariant flow's controls are patches", List.of(CONTROL_ROWS, CONTROL_CHOICE));
        }
        if (settings.isSet(GRAPH)) {
            String reason = "a graph's columns are scaled alike and never mixed";
            settings.requireUnset(reason, List.of(AFFINE, DIMENSION));
            settings.requireUnsetOrEqual(reason, LINEAR_RATE, 0.0);
            settings.requireUnsetOrEqual(reason, DECAY, 0.0);
            settings.requireUnsetOrEqual(reason, WARP, false);
            settings.requireUnsetOrEqual(reason, SCALING, Scaling.UNIFORM);
            if (settings.get(METHOD) == Method.PAPER) {
                settings.requireUnsetOrEqual("the paper's graph kernel has no dummy dimensions", DUMMY_DIMENSIONS, 0);
            }
        }
    }

    private static void validatePriors(Settings settings) {
        Set<String> learned = new TreeSet<>(
                settings.isSet(KERNEL_EXPRESSION)
                        ? settings.get(KERNEL_EXPRESSION).getParameters().stream()
                                .map(Hyperparameter::name)
                                .toList()
                        : List.of("scale", "variance"));
        if (!settings.isSet(NUGGET)) {
            learned.add(NUGGET.getKey());
        }
        for (String name : settings.get(PRIORS).keySet()) {
            if (!learned.contains(name)) {
                throw new IllegalArgumentException(
                        "\"" + name + "\" has a prior, but the learned parameters are " + learned);
            }
        }
    }

    private static Settings validateWarmStart(Settings settings) {
        Chain chain = settings.get(WARM_START).chain();
        settings.requireUnset("a warm start keeps its model's structure", STRUCTURAL_SETTINGS);
        settings.requireUnset("a warm start keeps its model's structure", List.of(MEMBERS));
        if (chain.kernel() != null) {
            String reason = "the warm-start model has a kernel head";
            settings.requireUnset(reason, TRAINING_SETTINGS);
            settings.requireUnsetOrEqual(reason, PRECISION, Precision.FLOAT64);
            settings.requireUnsetOrEqual(reason, SEARCH, false);
        } else if (chain.getEnsemble() != null) {
            settings.requireUnset(
                    "the warm-start model is an ensemble", List.of(LINEAR_RATE, DECAY, INVERTIBLE, LINEAR_HEAD));
            return settings;
        } else if (chain.body().stream().noneMatch(layer -> layer instanceof Affine)) {
            settings.requireUnset("the warm-start model has no linear map", List.of(LINEAR_RATE, DECAY));
        }
        return settings.withIfUnset(PRECISION, chain.head().weights().precision());
    }
}
