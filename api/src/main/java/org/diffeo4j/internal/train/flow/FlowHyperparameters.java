package org.diffeo4j.internal.train.flow;

import static org.diffeo4j.internal.settings.SettingCatalog.BATCH_SIZE;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROL_CHOICE;
import static org.diffeo4j.internal.settings.SettingCatalog.DECAY;
import static org.diffeo4j.internal.settings.SettingCatalog.DUMMY_DIMENSIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.ENERGY_WEIGHT;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.LINEAR_RATE;
import static org.diffeo4j.internal.settings.SettingCatalog.NOISE;
import static org.diffeo4j.internal.settings.SettingCatalog.RIDGE;
import static org.diffeo4j.internal.settings.SettingCatalog.SCALE;
import static org.diffeo4j.internal.settings.SettingCatalog.SCALING;
import static org.diffeo4j.internal.settings.SettingCatalog.SMOOTHING;
import static org.diffeo4j.internal.settings.SettingCatalog.STEPS;
import static org.diffeo4j.internal.settings.SettingCatalog.WARP;

import org.diffeo4j.internal.dataset.EncodedRows;
import org.diffeo4j.internal.train.FlowStructure;
import org.diffeo4j.internal.train.Provenance;
import org.diffeo4j.options.Controls;
import org.diffeo4j.options.Scaling;
import org.diffeo4j.simd.Radial;

/**
 * The hyperparameters of one run of the {@code flow} method. {@code FlowBuilder} documents them.
 *
 * @param reducesDimension whether the linear map is initialized to about a quarter of the principal components
 * @param linearLearningRate the learning rate of the linear map, or 0 if it is frozen
 */
public record FlowHyperparameters(
        Scaling scaling,
        Radial kernel,
        double scale,
        int stepCount,
        int controlCount,
        Controls controlSelection,
        int dummyDimensions,
        boolean reducesDimension,
        double linearLearningRate,
        boolean warp,
        int batchSize,
        int iterations,
        double learningRate,
        double energyWeight,
        double ridge,
        double decay,
        double noise,
        double smoothing,
        FlowStructure structure) {
    private static final int MAX_VECTOR_LANES = 16;

    /** Returns the number of coordinates that the linear map retains. */
    int getProjectedDimension(EncodedRows data) {
        int fullDimension = data.directions().columnCount(), extraColumnCount = dummyDimensions + 1;
        // The adjoint has one more column, and a partial SIMD vector costs as much as a full one.
        int vectorCount = Math.max(
                Math.round((fullDimension / 4f + extraColumnCount) / MAX_VECTOR_LANES),
                extraColumnCount / MAX_VECTOR_LANES + 1);
        return reducesDimension
                ? Math.min(fullDimension, vectorCount * MAX_VECTOR_LANES - extraColumnCount)
                : fullDimension;
    }

    /** Returns the number of coordinates added to {@link #getProjectedDimension}, or to each vertex of a graph. */
    int getAddedDimensionCount(EncodedRows data) {
        return structure.duplicatesInput() ? getProjectedDimension(data) + 2 * dummyDimensions : dummyDimensions;
    }

    Provenance recordSettings(Provenance provenance) {
        structure.recordSettings(provenance);
        return provenance
                .put(SCALING, scaling)
                .put(KERNEL, kernel)
                .put(SCALE, scale)
                .put(STEPS, stepCount)
                .put(CONTROL_CHOICE, controlSelection)
                .put(DUMMY_DIMENSIONS, dummyDimensions)
                .put(LINEAR_RATE, linearLearningRate)
                .put(WARP, warp)
                .put(BATCH_SIZE, batchSize)
                .put(ENERGY_WEIGHT, energyWeight)
                .put(RIDGE, ridge)
                .put(DECAY, decay)
                .put(NOISE, noise)
                .put(SMOOTHING, smoothing);
    }
}
