package org.diffeo4j.internal.settings;

import static org.diffeo4j.internal.settings.LearnerType.FLOW_CLASSIFIER;
import static org.diffeo4j.internal.settings.LearnerType.FLOW_REGRESSOR;
import static org.diffeo4j.internal.settings.LearnerType.FORECASTER;
import static org.diffeo4j.internal.settings.LearnerType.GAUSSIAN_PROCESS;
import static org.diffeo4j.internal.settings.LearnerType.KERNEL_FLOW;
import static org.diffeo4j.internal.settings.LearnerType.PAPER;
import static org.diffeo4j.internal.settings.LearnerType.REGISTRATION;
import static org.diffeo4j.internal.settings.LearnerType.WARPED_GAUSSIAN_PROCESS;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.util.SizeLimits;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.kernel.Prior;
import org.diffeo4j.options.Controls;
import org.diffeo4j.options.Formation;
import org.diffeo4j.options.Graph;
import org.diffeo4j.options.Method;
import org.diffeo4j.options.ProgressListener;
import org.diffeo4j.options.Scaling;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.SimdRuntime;

/**
 * Every setting, in the order of the command's help. Keys are stored in files, and so never change. Two declarations
 * share a key where their learners differ and so do their ranges.
 */
public final class SettingCatalog {
    private static final List<Setting<?>> DECLARATIONS = new ArrayList<>();

    private static final Set<LearnerType> ALL_LEARNERS = EnumSet.allOf(LearnerType.class);
    private static final Set<LearnerType> TABLE_LEARNERS = EnumSet.range(FLOW_CLASSIFIER, KERNEL_FLOW);
    private static final Set<LearnerType> FLOWS = EnumSet.of(FLOW_CLASSIFIER, FLOW_REGRESSOR);
    private static final Set<LearnerType> FLOWS_AND_PAPER = union(FLOWS, PAPER);
    private static final Set<LearnerType> CLASSIFIERS = EnumSet.of(FLOW_CLASSIFIER, PAPER);
    private static final Set<LearnerType> PROCESSES = EnumSet.of(GAUSSIAN_PROCESS, WARPED_GAUSSIAN_PROCESS);
    private static final Set<LearnerType> WARPED = EnumSet.of(WARPED_GAUSSIAN_PROCESS);
    private static final Set<LearnerType> MINIBATCH_LEARNERS =
            union(PROCESSES, FLOW_CLASSIFIER, FLOW_REGRESSOR, KERNEL_FLOW);

    // Every learner.
    public static final Setting<Long> SEED = declare("seed", Long.class, ALL_LEARNERS)
            .withDefault(0L)
            .withDescription("The random seed. One seed gives one model. Default: 0.");
    public static final Setting<Integer> THREADS = declareInteger("threads", 1, Integer.MAX_VALUE, ALL_LEARNERS)
            .withDefault(SimdRuntime.getMaxThreadCount())
            .withoutEffectOnModel()
            .withDescription("The maximum number of threads. Default: all cores.");
    public static final Setting<Duration> TIME_LIMIT = declare("time-limit", Duration.class, ALL_LEARNERS)
            .withDescription("Return the best model found in this time, such as 30s or 5m.");
    public static final Setting<ProgressListener> LISTENER = declare("listener", ProgressListener.class, ALL_LEARNERS)
            .withDefault(_ -> true)
            .withoutEffectOnModel();

    // Learners of tables.
    public static final Setting<String> WEIGHT_COLUMN = declare("weight-column", String.class, TABLE_LEARNERS);
    public static final Setting<String> GROUP_COLUMN = declare("group-column", String.class, TABLE_LEARNERS);
    public static final Setting<String> TIME_COLUMN = declare("time-column", String.class, TABLE_LEARNERS);
    public static final Setting<Path> TEMPORARY_DIRECTORY =
            declare("temporary-folder", Path.class, TABLE_LEARNERS).withoutEffectOnModel();
    public static final Setting<Boolean> SEARCH = declare("search", Boolean.class, TABLE_LEARNERS)
            .withDefault(true)
            .withDescription("Whether short runs on validation rows select the other settings: true or false.");
    public static final Setting<Scaling> SCALING = declare("scaling", Scaling.class, TABLE_LEARNERS)
            .withDescription("per-column, shared for columns of one unit, or uniform.");
    public static final Setting<Integer> CONTROLS = declareInteger(
                    "controls", 1, SizeLimits.MAX_CONTROLS, union(MINIBATCH_LEARNERS, REGISTRATION))
            .withDescription("The maximum number of control points.");
    public static final Setting<Integer> BATCH_SIZE = declareInteger("batch-size", 1, 1 << 20, MINIBATCH_LEARNERS)
            .withDescription("The number of rows in a minibatch.");
    public static final Setting<Integer> ITERATIONS = declareInteger(
                    "iterations", 1, Integer.MAX_VALUE, union(TABLE_LEARNERS, REGISTRATION))
            .withDescription("For flow, the number of minibatches; otherwise the iteration limit.");

    // Flows.
    public static final Setting<Method> METHOD =
            declare("method", Method.class, CLASSIFIERS).withDefault(Method.FLOW);
    public static final Setting<Integer> MEMBERS = declareInteger("members", 1, 32, FLOWS)
            .withDescription("The members of each preset of the ensemble, one for each fold. 1 trains a single flow.");
    public static final Setting<String[]> DATE_COLUMNS =
            declare("date-columns", String[].class, FLOWS).withoutEffectOnModel();
    public static final Setting<Precision> PRECISION = declare("precision", Precision.class, FLOWS_AND_PAPER)
            .withDefault(Precision.FLOAT32)
            .withDescription("float32 (the default) or float64.");
    public static final Setting<Radial> KERNEL = declare(
                    "kernel", Radial.class, union(FLOWS_AND_PAPER, KERNEL_FLOW, REGISTRATION))
            .withExcludedValue(Radial.MATERN0)
            .withDescription("matern1 to matern4, or gaussian; for a Gaussian process, matern0 too.");
    public static final Setting<Double> SCALE = declareReal("scale", 1e-6, 1e6, FLOWS_AND_PAPER)
            .withDescription("The kernel's scale, in median distances between rows.");
    public static final Setting<Integer> STEPS = declareInteger(
                    "steps", 1, SizeLimits.MAX_STEPS, union(FLOWS_AND_PAPER, WARPED_GAUSSIAN_PROCESS, REGISTRATION))
            .withDescription("The number of Euler steps of a flow.");
    public static final Setting<Controls> CONTROL_CHOICE =
            declare("control-choice", Controls.class, FLOWS).withDescription("random, by-class or kmeans-plus-plus.");
    public static final Setting<int[]> CONTROL_ROWS = declare("control-rows", int[].class, FLOWS)
            .withRange(1, SizeLimits.MAX_CONTROLS)
            .withDescription("Initialize the control points at these rows, counted from 0.");
    public static final Setting<Integer> DIMENSION = declareInteger("dimension", 1, SizeLimits.MAX_DIMENSION, FLOWS)
            .withDescription("The maximum output dimension of the linear map.");
    public static final Setting<Integer> DUMMY_DIMENSIONS = declareInteger(
                    "dummy-dimensions", 0, SizeLimits.MAX_DIMENSION, FLOWS_AND_PAPER)
            .withDescription("The number of added coordinates.");
    public static final Setting<Double> LINEAR_RATE = declareReal("linear-rate", 0, 100, FLOWS)
            .withDescription("The learning rate of the linear map; 0 freezes it.");
    public static final Setting<Boolean> WARP = declare("warp", Boolean.class, FLOWS)
            .withDescription("Whether each column has a learned monotone curve: true or false.");
    public static final Setting<Double> LEARNING_RATE = declareReal("learning-rate", 1e-6, 1e6, FLOWS)
            .withDescription("A factor on the optimizer's learning rates, about 1.");
    public static final Setting<Double> ENERGY_WEIGHT = declareReal("energy-weight", 0, 1e9, FLOWS_AND_PAPER)
            .withDescription("The weight of the flow's energy. A larger one is smoother.");
    public static final Setting<Double> RIDGE = declareReal("ridge", 0, 1e9, FLOWS_AND_PAPER)
            .withDescription("The weight of the head's squared coefficients.");
    public static final Setting<Double> DECAY =
            declareReal("decay", 0, 1e9, FLOWS).withDescription("The weight of the linear map's squared coefficients.");
    public static final Setting<Double> NOISE =
            declareReal("noise", 0, 100, FLOWS).withDescription("The length of the random shift of each training row.");
    public static final Setting<Boolean> INVERTIBLE = declareFlag("invertible", FLOWS_AND_PAPER)
            .withDescription("Train a one-to-one flow, so that transform has an inverse.");
    public static final Setting<Boolean> AFFINE =
            declareFlag("affine", FLOWS).withDescription("Add a learned affine field to each step of the flow.");
    public static final Setting<Formation> FORMATION = declare("formation", Formation.class, FLOWS)
            .withDescription("A custom chain, such as 'linear(12).flow(matern1,0.4,2).resNet(64,2)'.");
    public static final Setting<Graph> GRAPH = declare("graph", Graph.class, FLOWS_AND_PAPER);
    public static final Setting<Boolean> EQUIVARIANT = declareFlag("equivariant", FLOWS);
    public static final Setting<Integer> POOLING = declareInteger("pooling", 1, 1000, FLOWS)
            .withDescription("For --equivariant: the head's regions along each side.");
    public static final Setting<Boolean> LINEAR_HEAD = declareFlag("linear-head", EnumSet.of(FLOW_REGRESSOR))
            .withoutEffectOnModel()
            .withDescription("For regression: train a single flow with a linear head.");
    public static final Setting<FitResult> WARM_START = declare("warm-start", FitResult.class, FLOWS);
    public static final Setting<Path> CHECKPOINT =
            declare("checkpoint", Path.class, FLOWS).withoutEffectOnModel();
    public static final Setting<Duration> CHECKPOINT_INTERVAL = declare("checkpoint-every", Duration.class, FLOWS)
            .withDefault(Duration.ofSeconds(30))
            .withoutEffectOnModel();

    // Classifiers.
    public static final Setting<Map<String, Double>> CLASS_WEIGHTS = declareMap("class-weights", CLASSIFIERS);
    public static final Setting<Boolean> BALANCED = declareFlag("balanced", CLASSIFIERS)
            .withDescription("For classification: give every class the same total weight.");
    public static final Setting<Double> SMOOTHING = declareReal("smoothing", 0, 0.9, EnumSet.of(FLOW_CLASSIFIER))
            .withDescription("For classification: the label smoothing fraction.");

    // Gaussian processes.
    public static final Setting<Radial> KERNEL_PROFILE = declare("kernel", Radial.class, PROCESSES);
    public static final Setting<KernelExpression> KERNEL_EXPRESSION =
            declare("kernel", KernelExpression.class, union(PROCESSES, FORECASTER));
    public static final Setting<Criterion> CRITERION = declare(
                    "criterion", Criterion.class, union(PROCESSES, FORECASTER))
            .withDefault(Criterion.EMPIRICAL_BAYES)
            .withDescription("For Gaussian processes: empirical-bayes (the default), kernel-flows or leave-one-out.");
    public static final Setting<Double> NUGGET = declareReal(
                    "nugget", 0, Double.MAX_VALUE, union(PROCESSES, FORECASTER))
            .withDescription("For Gaussian processes: fix the noise, as a fraction of the target's variance.");
    public static final Setting<Map<String, Prior>> PRIORS = declareMap("prior", PROCESSES);
    public static final Setting<Boolean> STANDARDIZE_TARGETS =
            declare("standardise-targets", Boolean.class, PROCESSES).withDefault(true);
    public static final Setting<Boolean> EXACT = declare("exact", Boolean.class, PROCESSES)
            .withDescription("For Gaussian processes: false uses control points. Default: from the row count.");

    // Warped Gaussian processes.
    public static final Setting<Radial> FLOW_KERNEL = declare("flow-kernel", Radial.class, WARPED)
            .withExcludedValue(Radial.MATERN0)
            .withDefault(Radial.MATERN2);
    public static final Setting<Double> FLOW_SCALE =
            declareReal("flow-scale", 1e-100, 1e100, WARPED).withOptionName("--scale");
    public static final Setting<Integer> FLOW_CONTROLS =
            declareInteger("flow-controls", 1, SizeLimits.MAX_CONTROLS, WARPED);
    public static final Setting<Double> FLOW_ENERGY_WEIGHT = declareReal("energy-weight", 0, 1e100, WARPED);
    public static final Setting<Double> FLOW_NUGGET = declareReal("flow-nugget", 0, 1e9, WARPED)
            .withDefault(0.0)
            .withDescription("For warped-gp: the nugget r of the flow's kernel.");
    public static final Setting<Double> HEAD_NUGGET = declareReal("head-nugget", 0, 1e100, WARPED)
            .withDefault(0.0)
            .withDescription("For warped-gp: the minimum noise, as a fraction of the target's variance.");
    public static final Setting<Boolean> HOLD_KERNEL = declareFlag("hold-kernel", WARPED);
    public static final Setting<Boolean> SHOOTING = declareFlag("shooting", union(WARPED, REGISTRATION))
            .withDescription("For warped-gp and register: learn the initial momenta of a geodesic.");

    // Landmark registration.
    public static final Setting<Double> TOLERANCE = declareReal("tolerance", 0, 1e100, EnumSet.of(REGISTRATION))
            .withDescription("The allowed root mean square distance; 0 is exact. Default: 0.001 of the spread.");
    public static final Setting<Double> LANDMARK_SCALE = declareReal("scale", 1e-100, 1e100, EnumSet.of(REGISTRATION))
            .withDescription("One flow of this scale. Default: coarse to fine.");
    public static final Setting<Boolean> ALIGN = declare("align", Boolean.class, EnumSet.of(REGISTRATION))
            .withDefault(true)
            .withDescription("Whether to match the centers and spreads first. Default: true.");

    // Forecasting.
    public static final Setting<Integer> DELAY = declareInteger(
                    "delay", 1, SizeLimits.MAX_DELAY, EnumSet.of(FORECASTER))
            .withDescription("The number of lagged values. Default: from the data.");
    public static final Setting<Double> PERIOD = declareReal("period", 2, 1e9, EnumSet.of(FORECASTER))
            .withZeroAllowed()
            .withDescription("The rows in a season, or 0 for none. Default: from the data.");
    public static final Setting<Boolean> DIFFERENCED = declare("differenced", Boolean.class, EnumSet.of(FORECASTER))
            .withDescription("Whether to predict differences instead of levels. Default: from the data.");

    // Set by the library.
    public static final Setting<LearnerType> LEARNER =
            declare("learner", LearnerType.class, ALL_LEARNERS).withoutEffectOnModel();
    public static final Setting<MemoryLimits> MEMORY_LIMITS =
            declare("budget", MemoryLimits.class, TABLE_LEARNERS).withDefault(MemoryLimits.DEFAULT);

    /** The standard deviation of a regression's one target, in whose units its errors are reported. */
    public static final Setting<Double> TARGET_UNIT = declareReal("target-unit", 0, Double.POSITIVE_INFINITY, FLOWS)
            .withDefault(1.0)
            .withoutEffectOnModel();

    /** The number of rows that were excluded for an extreme target. */
    public static final Setting<Long> EXCLUDED_ROW_COUNT = declare("excluded-rows", Long.class, FLOWS);

    private SettingCatalog() {}

    /** Returns the declarations that apply to any of these learners. */
    public static List<Setting<?>> getDeclarations(LearnerType... learners) {
        return DECLARATIONS.stream()
                .filter(setting -> Arrays.stream(learners).anyMatch(setting::appliesTo))
                .toList();
    }

    private static Setting<Integer> declareInteger(String key, int min, int max, Set<LearnerType> learners) {
        return declare(key, Integer.class, learners).withRange(min, max);
    }

    private static Setting<Double> declareReal(String key, double min, double max, Set<LearnerType> learners) {
        return declare(key, Double.class, learners).withRealRange(min, max);
    }

    private static Setting<Boolean> declareFlag(String key, Set<LearnerType> learners) {
        return declare(key, Boolean.class, learners).withDefault(false);
    }

    private static <V> Setting<Map<String, V>> declareMap(String key, Set<LearnerType> learners) {
        return register(new Setting<Map<String, V>>(key, Map.class, learners).withDefault(Map.of()));
    }

    private static <T> Setting<T> declare(String key, Class<T> type, Set<LearnerType> learners) {
        return register(new Setting<>(key, type, learners));
    }

    private static <T> Setting<T> register(Setting<T> setting) {
        DECLARATIONS.add(setting);
        return setting;
    }

    private static Set<LearnerType> union(Set<LearnerType> learners, LearnerType... others) {
        Set<LearnerType> all = EnumSet.copyOf(learners);
        Collections.addAll(all, others);
        return all;
    }
}
