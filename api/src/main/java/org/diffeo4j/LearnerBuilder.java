package org.diffeo4j;

import static org.diffeo4j.internal.settings.SettingCatalog.BATCH_SIZE;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROLS;
import static org.diffeo4j.internal.settings.SettingCatalog.GROUP_COLUMN;
import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.MEMORY_LIMITS;
import static org.diffeo4j.internal.settings.SettingCatalog.SCALING;
import static org.diffeo4j.internal.settings.SettingCatalog.SEARCH;
import static org.diffeo4j.internal.settings.SettingCatalog.TEMPORARY_DIRECTORY;
import static org.diffeo4j.internal.settings.SettingCatalog.TIME_COLUMN;
import static org.diffeo4j.internal.settings.SettingCatalog.WEIGHT_COLUMN;

import java.nio.file.Path;
import org.diffeo4j.internal.settings.LearnerType;
import org.diffeo4j.internal.settings.MemoryLimits;
import org.diffeo4j.internal.settings.SettingRules;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.options.Scaling;

/**
 * The settings common to all learners of tables. A setting with no documented default is selected from the data.
 * Setters follow the contract of {@link FitBuilder}.
 *
 * <p>The weight, group and time columns are unset by default, and are not model inputs. A fit rejects training data in
 * which such a column is absent or has a missing value.
 *
 * @param <B> the concrete builder type
 */
public abstract sealed class LearnerBuilder<B extends LearnerBuilder<B>> extends FitBuilder<B>
        permits FlowBuilder, KernelBuilder, KernelFlow.Builder {

    LearnerBuilder() {}

    /**
     * Sets whether short runs, evaluated on validation rows, select the unset hyperparameters and calibrate the
     * probabilities. The default is true. If false, heuristics set them, which is several times faster on small data.
     * For a Gaussian process, the search selects the structure of the kernel. The paper's method and a warm start of a
     * kernel head have no search, and reject true.
     */
    public B search(boolean search) {
        return set(SEARCH, search);
    }

    /** Sets the numeric column of non-negative row weights. Only ratios matter, and 0 excludes a row. */
    public B weightColumn(String name) {
        return set(WEIGHT_COLUMN, name);
    }

    /**
     * Sets the column of group keys, such as patient IDs. Rows with equal keys are on the same side of every split.
     * Conflicts with {@link #timeColumn}.
     */
    public B groupColumn(String name) {
        return set(GROUP_COLUMN, name);
    }

    /**
     * Sets the numeric column of times. In every split, the validation rows are then later than the training rows.
     * Conflicts with {@link #groupColumn}.
     */
    public B timeColumn(String name) {
        return set(TIME_COLUMN, name);
    }

    /** Sets the directory for the temporary copy of a streamed row source. The default is {@code java.io.tmpdir}. */
    public B temporaryFolder(Path directory) {
        return set(TEMPORARY_DIRECTORY, directory);
    }

    /** Sets how numeric columns are scaled relative to each other. */
    public B scaling(Scaling scaling) {
        return set(SCALING, scaling);
    }

    /**
     * Sets the maximum number of control points n, in [1, 4096]. Conflicts with {@link FlowBuilder#controlRows}, with
     * {@link KernelBuilder#exact exact(true)} and with the paper's method.
     */
    public B controls(int count) {
        return set(CONTROLS, count);
    }

    /** Sets the number of rows per minibatch, in [1, 1,048,576]. Conflicts with the paper's method. */
    public B batchSize(int rowCount) {
        return set(BATCH_SIZE, rowCount);
    }

    /**
     * Sets the number of minibatch updates, at least 1. For the paper's method, and for each stage of kernel learning,
     * it is the maximum number of iterations.
     */
    public B iterations(int iterations) {
        return set(ITERATIONS, iterations);
    }

    /** Returns the validated settings of a learner with a kernel head. */
    Settings buildKernelSettings(LearnerType learner) {
        return SettingRules.validate(settings, learner).with(MEMORY_LIMITS, MemoryLimits.KERNEL_METHODS);
    }
}
