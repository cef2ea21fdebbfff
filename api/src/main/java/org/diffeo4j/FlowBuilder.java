package org.diffeo4j;

import static org.diffeo4j.internal.settings.SettingCatalog.AFFINE;
import static org.diffeo4j.internal.settings.SettingCatalog.CHECKPOINT;
import static org.diffeo4j.internal.settings.SettingCatalog.CHECKPOINT_INTERVAL;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROL_CHOICE;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROL_ROWS;
import static org.diffeo4j.internal.settings.SettingCatalog.DATE_COLUMNS;
import static org.diffeo4j.internal.settings.SettingCatalog.DECAY;
import static org.diffeo4j.internal.settings.SettingCatalog.DIMENSION;
import static org.diffeo4j.internal.settings.SettingCatalog.DUMMY_DIMENSIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.ENERGY_WEIGHT;
import static org.diffeo4j.internal.settings.SettingCatalog.EQUIVARIANT;
import static org.diffeo4j.internal.settings.SettingCatalog.FORMATION;
import static org.diffeo4j.internal.settings.SettingCatalog.GRAPH;
import static org.diffeo4j.internal.settings.SettingCatalog.INVERTIBLE;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.LEARNING_RATE;
import static org.diffeo4j.internal.settings.SettingCatalog.LINEAR_RATE;
import static org.diffeo4j.internal.settings.SettingCatalog.MEMBERS;
import static org.diffeo4j.internal.settings.SettingCatalog.NOISE;
import static org.diffeo4j.internal.settings.SettingCatalog.POOLING;
import static org.diffeo4j.internal.settings.SettingCatalog.PRECISION;
import static org.diffeo4j.internal.settings.SettingCatalog.RIDGE;
import static org.diffeo4j.internal.settings.SettingCatalog.SCALE;
import static org.diffeo4j.internal.settings.SettingCatalog.STEPS;
import static org.diffeo4j.internal.settings.SettingCatalog.WARM_START;
import static org.diffeo4j.internal.settings.SettingCatalog.WARP;

import java.nio.file.Path;
import java.time.Duration;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.settings.SettingRules;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.Trainer;
import org.diffeo4j.internal.train.ensemble.EnsembleTrainer;
import org.diffeo4j.internal.train.ensemble.EnsembleUpdater;
import org.diffeo4j.internal.train.flow.FlowTrainer;
import org.diffeo4j.internal.train.flow.WarmStartTrainer;
import org.diffeo4j.internal.train.gp.KernelHeadTrainer;
import org.diffeo4j.options.Controls;
import org.diffeo4j.options.Formation;
import org.diffeo4j.options.Graph;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;

/**
 * The settings common to the flow learners. All are optional: a setting with no documented default is selected from the
 * data, and {@link Model#settings} reports the values used. Lengths are in units of the median distance between encoded
 * rows. Setters follow the contract of {@link FitBuilder}.
 *
 * <p>Of the settings declared here, the paper's method accepts only {@link #precision}, {@link #kernel}, {@link #scale},
 * {@link #steps}, {@link #dummyDimensions}, {@link #energyWeight}, {@link #ridge}, {@link #invertible} and
 * {@link #graph}. A warm start rejects the settings that determine the layers: the scaling, kernel, scale, steps, control
 * points, dimensions, warp, affine steps, graph and formation. If its model has a kernel head, it also rejects the
 * settings of minibatch training.
 *
 * @param <B> the concrete builder type
 */
public abstract sealed class FlowBuilder<B extends FlowBuilder<B>> extends LearnerBuilder<B>
        permits DiffeoClassifier.Builder, DiffeoRegressor.Builder {

    FlowBuilder() {}

    /**
     * Sets the floating-point precision of training and prediction. The default is {@link Precision#FLOAT32} or, for a
     * warm start, the precision of its model. A warm start of a kernel head accepts only {@link Precision#FLOAT64}.
     */
    public B precision(Precision precision) {
        return set(PRECISION, precision);
    }

    /**
     * Sets the file to which the final training run is saved, periodically and when it is interrupted or stopped. By
     * default there is none. If the file exists, the fit resumes from it and gives the same model as an uninterrupted
     * run; different rows or settings are rejected. The caller deletes the file after saving the model. A failure to
     * read or write it makes the fit throw {@link java.io.UncheckedIOException}.
     */
    public B checkpoint(Path file) {
        return set(CHECKPOINT, file);
    }

    /** Sets the positive interval between checkpoints. The default is 30 seconds; a shorter run writes none. */
    public B checkpointEvery(Duration interval) {
        return set(CHECKPOINT_INTERVAL, interval);
    }

    /** Sets the kernel profile. {@link Radial#MATERN0} is rejected, because it is not differentiable. */
    public B kernel(Radial kernel) {
        return set(KERNEL, kernel);
    }

    /** Sets the kernel's length scale, in [1e-6, 1e6]. A smaller scale gives a more local deformation. */
    public B scale(double scale) {
        return set(SCALE, scale);
    }

    /** Sets the number of Euler steps T, in [1, 1000]. */
    public B steps(int steps) {
        return set(STEPS, steps);
    }

    /** Sets how the initial control points are selected. The default is {@link Controls#KMEANS_PLUS_PLUS}. */
    public B controlChoice(Controls choice) {
        return set(CONTROL_CHOICE, choice);
    }

    /**
     * Initializes the control points at the given training rows. Conflicts with {@link #controls} and
     * {@link #controlChoice}.
     *
     * @param rowIndices 1 to 4,096 zero-based row indices; the fit rejects an index that is out of range
     */
    public B controlRows(int... rowIndices) {
        return set(CONTROL_ROWS, rowIndices.clone());
    }

    /**
     * Sets the maximum number of coordinates that the linear map retains, in [1, 4096]. The map is initialized with the
     * principal components. Conflicts with {@link #invertible}.
     */
    public B dimension(int dimension) {
        return set(DIMENSION, dimension);
    }

    /** Sets the number of extra coordinates, in [0, 4096]. They let the flow separate linked classes. */
    public B dummyDimensions(int count) {
        return set(DUMMY_DIMENSIONS, count);
    }

    /**
     * Sets the learning rate of the linear map before the flow, in [0, 100] and typically 0.02. 0 freezes it. Rejected
     * if the formation or the warm-start model has no linear map; with a {@link #graph}, only 0 is accepted.
     */
    public B linearRate(double rate) {
        return set(LINEAR_RATE, rate);
    }

    /** Sets whether each column first passes through a learned increasing function. */
    public B warp(boolean learned) {
        return set(WARP, learned);
    }

    /** Sets a multiplier for the optimizer's learning rates, in [1e-6, 1e6] and typically about 1. */
    public B learningRate(double factor) {
        return set(LEARNING_RATE, factor);
    }

    /** Sets the weight of the deformation energy, in [0, 1e9]. A larger weight gives a smoother model. */
    public B energyWeight(double weight) {
        return set(ENERGY_WEIGHT, weight);
    }

    /** Sets the weight of the L2 penalty on the head's coefficients, in [0, 1e9]. */
    public B ridge(double weight) {
        return set(RIDGE, weight);
    }

    /**
     * Sets the weight decay of the linear map, in [0, 1e9]. More decay removes uninformative directions sooner. Rejected
     * under the same conditions as {@link #linearRate}.
     */
    public B decay(double weight) {
        return set(DECAY, weight);
    }

    /** Sets the length of the random perturbation added to each training row in each minibatch, in [0, 100]. */
    public B noise(double length) {
        return set(NOISE, length);
    }

    /**
     * Sets whether the model must have an {@link Model#inverse}. The default is false. If true, the linear map has full
     * rank and each step is a shear, which is always invertible. This doubles the number of coordinates, unless
     * {@link #dummyDimensions} is set.
     */
    public B invertible(boolean invertible) {
        return set(INVERTIBLE, invertible);
    }

    /** Sets whether a learned affine step precedes each kernel step. The default is false. */
    public B affine(boolean affine) {
        return set(AFFINE, affine);
    }

    /**
     * Selects the graph kernel, with which each column's velocity depends only on its neighbors' values. All inputs
     * must be numeric and in the same unit. The model has no warp or linear map, and dummy dimensions are added per
     * column. Conflicts with {@link #affine}, {@link #dimension}, {@code warp(true)}, a positive {@link #linearRate} or
     * {@link #decay}, and any scaling other than uniform. Replaces an earlier {@link #equivariant} setting.
     */
    public B graph(Graph graph) {
        return set(GRAPH, graph).set(EQUIVARIANT, false);
    }

    /**
     * As {@link #graph}, but all cells share one kernel, so that translating a row translates its
     * {@link Model#transform}. The head reads sums over the {@link #pooling} regions. Conflicts with
     * {@link #controlRows} and {@link #controlChoice}.
     *
     * @param graph a chain, ring or grid; an adjacency list is rejected
     */
    public B equivariant(Graph graph) {
        return set(GRAPH, SettingRules.requireRegular(graph)).set(EQUIVARIANT, true);
    }

    /**
     * Sets the number of pooling regions per axis, in [1, 1000]. Requires {@link #equivariant}. With 1 region,
     * predictions are translation invariant. The default is 4, or 1 on a ring.
     */
    public B pooling(int regionCount) {
        return set(POOLING, regionCount);
    }

    /**
     * Replaces the default linear map and flow with a custom sequence of at least one block. The search then selects
     * only training hyperparameters. Conflicts with {@link #kernel}, {@link #scale}, {@link #steps},
     * {@link #dimension}, {@link #dummyDimensions}, {@link #warp}, {@link #graph}, {@link #equivariant},
     * {@link #invertible} and {@link #affine}. The settings of a linear map or of control points are rejected unless a
     * block uses them.
     */
    public B formation(Formation formation) {
        return set(FORMATION, formation);
    }

    /**
     * Sets the number of members of each preset of the ensemble, which is also the number of folds. By default it
     * depends on the row count. With 1 the model is a single flow, which predicts several times faster.
     *
     * @param count from 1 to 32; above 1, {@code build()} rejects the settings of a single flow
     */
    public B members(int count) {
        return set(MEMBERS, count);
    }

    /**
     * Names the number columns that hold days since 1970-01-01 UTC, with the time of day as a fraction. An ensemble then
     * also learns from their day of the week, hour, month and day of the month. A single flow reads only the number.
     */
    public B dateColumns(String... names) {
        return set(DATE_COLUMNS, names.clone());
    }

    B startFrom(ModelState model) {
        if (model.scorer().getChain().kernel() != null && !model.settings().containsKey("kernel-head")) {
            throw new IllegalArgumentException(
                    "the kernel head of a Gaussian process or Kernel Flow cannot be trained further; train from scratch");
        }
        if (model.registration()) {
            throw new IllegalArgumentException("a registration cannot be trained further; register from scratch");
        }
        return set(
                WARM_START,
                new FitResult(model.scorer().getEncoder(), model.scorer().getChain(), model.settings()));
    }

    /** Returns the validated settings. */
    abstract Settings buildSettings();

    Trainer selectTrainer() {
        if (!settings.isSet(WARM_START)) {
            return SettingRules.selectsEnsemble(settings) ? EnsembleTrainer::fit : FlowTrainer::fit;
        }
        Chain chain = settings.get(WARM_START).chain();
        return chain.kernel() != null
                ? KernelHeadTrainer::updateModel
                : chain.getEnsemble() != null ? EnsembleUpdater::fit : WarmStartTrainer::fit;
    }
}
