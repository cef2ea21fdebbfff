package org.diffeo4j.testing;

import java.util.EnumMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.DiffeoRegressor;
import org.diffeo4j.FlowBuilder;
import org.diffeo4j.GaussianProcess;
import org.diffeo4j.KernelFlow;
import org.diffeo4j.LearnerBuilder;
import org.diffeo4j.Model;
import org.diffeo4j.WarpedGaussianProcess;
import org.diffeo4j.data.Table;
import org.diffeo4j.options.Formation;
import org.diffeo4j.options.Method;
import org.diffeo4j.simd.Radial;

/** Every learner, with a common interface and fast settings. The contract tests run on them. */
public enum LearnerFixture {
    FLOW((table, settings) ->
            applySettings(createFlowBuilder(), settings).build().fit(table, TableFixtures.TARGET)),
    // The paper's method rejects search(true), which contract tests set on every learner.
    PAPER((table, settings) ->
            applySettings(createPaperBuilder(), settings).search(false).build().fit(table, TableFixtures.TARGET)),
    REGRESSOR((table, settings) ->
            applySettings(createRegressorBuilder(), settings).build().fit(table, TableFixtures.TARGET)),
    ENSEMBLE((table, settings) -> applySettings(DiffeoClassifier.builder().members(2), settings)
            .build()
            .fit(table, TableFixtures.TARGET)),
    ENSEMBLE_REGRESSOR(
            (table, settings) -> applySettings(DiffeoRegressor.builder().members(2), settings)
                    .build()
                    .fit(table, TableFixtures.TARGET)),
    INVERTIBLE((table, settings) -> applySettings(createFlowBuilder().invertible(true), settings)
            .build()
            .fit(table, TableFixtures.TARGET)),
    FORMATION((table, settings) ->
            applySettings(createFormationBuilder(), settings).build().fit(table, TableFixtures.TARGET)),
    PROCESS((table, settings) ->
            applySettings(createProcessBuilder(), settings).build().fit(table, TableFixtures.TARGET)),
    PROCESS_ON_CONTROLS((table, settings) ->
            applySettings(createProcessBuilder().controls(30), settings).build().fit(table, TableFixtures.TARGET)),
    WARPED_PROCESS((table, settings) ->
            applySettings(createWarpedProcessBuilder(), settings).build().fit(table, TableFixtures.TARGET)),
    KERNEL_FLOW((table, settings) ->
            applySettings(createKernelFlowBuilder(), settings).build().fitClassifier(table, TableFixtures.TARGET));

    private static final Map<LearnerFixture, Model> CACHED_MODELS = new EnumMap<>(LearnerFixture.class);

    @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
    private final BiFunction<Table, Consumer<LearnerBuilder<?>>, Model> fitter;

    LearnerFixture(BiFunction<Table, Consumer<LearnerBuilder<?>>, Model> fitter) {
        this.fitter = fitter;
    }

    public static DiffeoClassifier.Builder createFlowBuilder() {
        return applyFastSettings(DiffeoClassifier.builder());
    }

    public static DiffeoClassifier.Builder createPaperBuilder() {
        return DiffeoClassifier.builder()
                .method(Method.PAPER)
                .steps(3)
                .scale(0.5)
                .iterations(15);
    }

    static DiffeoClassifier.Builder createFormationBuilder() {
        return createFlowBuilder()
                .formation(Formation.of()
                        .linear(6)
                        .flow(Radial.MATERN1, 0.3, 1)
                        .resNet(1)
                        .linear(4)
                        .randomFeatures(Radial.MATERN2, 0.5, 16, 1));
    }

    public static DiffeoRegressor.Builder createRegressorBuilder() {
        return applyFastSettings(DiffeoRegressor.builder());
    }

    public static GaussianProcess.Builder createProcessBuilder() {
        return GaussianProcess.builder().search(false).batchSize(100).iterations(10);
    }

    public static WarpedGaussianProcess.Builder createWarpedProcessBuilder() {
        return WarpedGaussianProcess.builder()
                .kernel(Radial.MATERN2)
                .batchSize(100)
                .iterations(5)
                .steps(2)
                .flowControls(16);
    }

    public static KernelFlow.Builder createKernelFlowBuilder() {
        return KernelFlow.builder().search(false).batchSize(32).iterations(10);
    }

    /** The reruns with other vector widths skip the ensembles, which are slow there and whose loops have their own tests. */
    public static Stream<LearnerFixture> selectEnsembles() {
        return Stream.of(values()).filter(learner -> learner.isEnsemble() && !Boolean.getBoolean("test.skipEnsembles"));
    }

    public boolean isEnsemble() {
        return this == ENSEMBLE || this == ENSEMBLE_REGRESSOR;
    }

    /** Sets the iteration count, except for an ensemble, whose presets have their own schedules. */
    public LearnerBuilder<?> setIterations(LearnerBuilder<?> settings, int iterationCount) {
        return isEnsemble() ? settings : settings.iterations(iterationCount);
    }

    public Model fit(Table table) {
        return isEnsemble() && table.equals(TableFixtures.TRAINING_SET)
                ? CACHED_MODELS.computeIfAbsent(this, _ -> fit(table, _ -> {}))
                : fit(table, _ -> {});
    }

    public Model fit(Table table, Consumer<LearnerBuilder<?>> settings) {

        return fitter.apply(table, settings);
    }

    /** Fits with settings that only the learners of {@link ForEachFlowLearner} have. */
    public Model fitFlow(Table table, Consumer<FlowBuilder<?>> settings) {
        return fit(table, builder -> settings.accept((FlowBuilder<?>) builder));
    }

    private static <B extends FlowBuilder<B>> B applyFastSettings(B builder) {
        return builder.search(false).controls(16).batchSize(32).iterations(250);
    }

    private static <B extends LearnerBuilder<B>> B applySettings(B builder, Consumer<LearnerBuilder<?>> settings) {
        settings.accept(builder);
        return builder;
    }
}
