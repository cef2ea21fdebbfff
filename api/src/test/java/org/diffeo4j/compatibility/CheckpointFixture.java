package org.diffeo4j.compatibility;

import static org.diffeo4j.compatibility.FixtureData.TARGET;
import static org.diffeo4j.compatibility.FixtureData.createFeatures;
import static org.diffeo4j.compatibility.FixtureData.createLabels;
import static org.diffeo4j.compatibility.FixtureData.createMixedTable;
import static org.diffeo4j.compatibility.FixtureData.createTargets;

import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.DiffeoRegressor;
import org.diffeo4j.FlowBuilder;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.options.Controls;
import org.diffeo4j.options.Formation;
import org.diffeo4j.options.Graph;
import org.diffeo4j.options.Scaling;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;

/** Checkpoints of format 1. Each constant names its files in {@code format-1/checkpoints}. */
enum CheckpointFixture {
    DEFAULT_CLASSIFIER,
    DEFAULT_REGRESSOR,
    LINEAR_HEAD_REGRESSOR,
    EXPLICIT_SETTINGS,
    BALANCED_WITH_VALIDATION,
    TIME_COLUMN,
    RESTARTED,
    FORMATION,
    GRAPH,
    CUSTOM_GRAPH,
    EQUIVARIANT,
    INVERTIBLE,
    WARM_START_CLASSIFIER,
    WARM_START_REGRESSOR,
    // These are named after their values of content.choice.with. Together they contain every value.
    SEARCH_GAUSSIAN_SUPPLE_BRIEF,
    SEARCH_FINE_STIFF_NOISY,
    SEARCH_WIDE_SUPPLE_NOISY,
    SEARCH_BROAD,
    SEARCH_DEEP_BRIEF,
    SEARCH_RIGID_RESCALED,
    SEARCH_FINE_PRINCIPAL,
    SEARCH_SHALLOW,
    SEARCH_COMPACT_EAGER;

    /** The progress at which each run was stopped. Few steps remain, so rounding differences between CPUs stay small. */
    static final double STOP_FRACTION = 0.9;

    private static final Formation ALL_BLOCK_TYPES = Formation.of()
            .linear(3)
            .flow(Radial.MATERN2, 0.5, 1)
            .randomFeatures(Radial.GAUSSIAN, 0.5, 4, 1)
            .resNet(4, 1)
            .resNet(1);

    /** Runs the fit that wrote this checkpoint, after {@code configurer} has set any listener and checkpoint path. */
    Model fitModel(Consumer<FlowBuilder<?>> configurer) throws IOException {
        DiffeoClassifier.Builder classifier = DiffeoClassifier.builder();
        DiffeoRegressor.Builder regressor = DiffeoRegressor.builder();
        configurer.accept(classifier);
        configurer.accept(regressor);
        return switch (this) {
            case DEFAULT_CLASSIFIER -> fitClassifier(classifier, 30, 2, 3);
            // With fewer rows per column than a kernel head needs, the default regressor trains a flow.
            case DEFAULT_REGRESSOR -> fitRegressor(regressor, 12, 4, 3);
            case LINEAR_HEAD_REGRESSOR ->
                fitRegressor(shortenRun(regressor).linearHead(true).scaling(Scaling.UNIFORM), 40, 2, 1);
            case EXPLICIT_SETTINGS -> fitWithExplicitSettings(classifier);
            case BALANCED_WITH_VALIDATION ->
                shortenRun(classifier)
                        .balanced(true)
                        .controlChoice(Controls.BY_CLASS)
                        .scaling(Scaling.SHARED)
                        .warp(false)
                        .build()
                        .fit(createMixedTable(40, 1), TARGET, createMixedTable(20, 13));
            case TIME_COLUMN ->
                shortenRun(classifier)
                        .timeColumn("time")
                        .controlChoice(Controls.RANDOM)
                        .scaling(Scaling.SHARED)
                        .kernel(Radial.GAUSSIAN)
                        .dimension(2)
                        .build()
                        .fit(createMixedTable(40, 1), TARGET);
            case RESTARTED -> fitClassifier(shortenRun(classifier).search(false).learningRate(1e4), 40, 2, 1);
            case FORMATION -> fitClassifier(shortenRun(classifier).formation(ALL_BLOCK_TYPES), 40, 2, 1);
            case GRAPH ->
                fitClassifier(shortenRun(classifier).graph(Graph.ring()).steps(1), 40, 4, 1);
            case CUSTOM_GRAPH ->
                fitClassifier(
                        shortenRun(classifier)
                                .graph(Graph.of(new int[][] {{1}, {0, 2}, {1}}))
                                .steps(1),
                        40,
                        3,
                        1);
            case EQUIVARIANT ->
                fitClassifier(
                        shortenRun(classifier)
                                .equivariant(Graph.grid(3, 3).withRadius(1))
                                .pooling(2)
                                .dummyDimensions(1),
                        40,
                        9,
                        1);
            case INVERTIBLE -> fitClassifier(shortenRun(classifier).invertible(true), 40, 2, 1);
            case WARM_START_CLASSIFIER ->
                classifier
                        .warmStart(ClassifierModel.load(
                                FixtureFiles.readBytes(ModelFixture.MIXED_COLUMNS, ".safetensors")))
                        .iterations(60)
                        .build()
                        .fit(createMixedTable(40, 13), TARGET);
            case WARM_START_REGRESSOR ->
                fitRegressor(
                        regressor
                                .warmStart(RegressorModel.load(
                                        FixtureFiles.readBytes(ModelFixture.LINEAR_HEAD_REGRESSOR, ".safetensors")))
                                .iterations(60),
                        40,
                        2,
                        13);
            case SEARCH_GAUSSIAN_SUPPLE_BRIEF -> fitClassifier(classifier.controls(6), 30, 2, 0);
            case SEARCH_FINE_STIFF_NOISY -> fitClassifier(classifier.controls(6), 60, 3, 1);
            case SEARCH_WIDE_SUPPLE_NOISY -> fitClassifier(classifier.controls(6), 30, 2, 6);
            case SEARCH_BROAD -> fitClassifier(classifier.controls(6), 30, 2, 3);
            case SEARCH_DEEP_BRIEF -> fitClassifier(classifier.controls(6), 30, 2, 4);
            case SEARCH_RIGID_RESCALED -> fitClassifier(classifier.controls(6), 30, 2, 5);
            case SEARCH_FINE_PRINCIPAL -> fitClassifier(classifier.controls(6), 40, 32, 7);
            case SEARCH_SHALLOW -> fitClassifier(classifier.controls(6), 40, 32, 3);
            case SEARCH_COMPACT_EAGER -> fitClassifier(shortenRun(classifier), 3001, 32, 3);
        };
    }

    private static Model fitWithExplicitSettings(DiffeoClassifier.Builder classifier) {
        return classifier
                .seed(-7)
                .search(false)
                .precision(Precision.FLOAT64)
                .timeLimit(Duration.ofMinutes(90_001).plusMillis(500))
                .classWeight("yes", 2.5)
                .classWeight("no", 1e-1)
                .weightColumn("weight")
                .groupColumn("group")
                .scaling(Scaling.PER_COLUMN)
                .kernel(Radial.MATERN3)
                .scale(0.4)
                .steps(3)
                .controlRows(0, 3, 5, 8, 13)
                .dimension(3)
                .dummyDimensions(1)
                .linearRate(0.05)
                .warp(true)
                .affine(true)
                .batchSize(16)
                .iterations(60)
                .learningRate(0.5)
                .energyWeight(1e-4)
                .ridge(0.02)
                .decay(0.25)
                .noise(0.05)
                .smoothing(0.1)
                .build()
                .fit(createMixedTable(40, 1), TARGET);
    }

    private static <B extends FlowBuilder<B>> B shortenRun(B builder) {
        return builder.controls(6).iterations(60);
    }

    private static Model fitClassifier(DiffeoClassifier.Builder builder, int rowCount, int columnCount, long seed) {
        double[][] features = createFeatures(rowCount, columnCount, seed);
        return builder.build().fit(features, createLabels(features, seed));
    }

    private static Model fitRegressor(DiffeoRegressor.Builder builder, int rowCount, int columnCount, long seed) {
        double[][] features = createFeatures(rowCount, columnCount, seed);
        return builder.build().fit(features, createTargets(features, seed));
    }
}
