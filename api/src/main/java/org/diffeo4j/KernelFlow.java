package org.diffeo4j;

import static org.diffeo4j.internal.settings.SettingCatalog.BATCH_SIZE;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL;

import java.util.List;
import org.diffeo4j.data.RowSource;
import org.diffeo4j.internal.settings.LearnerType;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.gp.GaussianProcessTrainer;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.internal.util.SizeLimits;
import org.diffeo4j.simd.Radial;

/**
 * Non-parametric Kernel Flows (Owhadi and Yoo). Each step moves the rows to reduce the change in the kernel interpolant
 * when half of a random batch is removed. Kernel ridge regression is then fitted to the transformed rows. The contract
 * of {@link DiffeoClassifier} applies, and it computes in float64.
 *
 * {@snippet :
 * ClassifierModel model = KernelFlow.builder().build().fit(x, labels);
 * }
 *
 * <p>Validation rows select the number of steps, which may be 0, and calibrate the probabilities. With
 * {@code search(false)} there are no validation rows, and all {@code iterations} steps are retained.
 */
public final class KernelFlow {
    private final Settings settings;

    private KernelFlow(Settings settings) {
        this.settings = settings;
    }

    /** Returns a new builder with default settings. */
    public static Builder builder() {
        return new Builder();
    }

    /** Fits a classifier, as {@link DiffeoClassifier#fit(double[][], int[])} does. */
    public ClassifierModel fit(double[][] x, int[] labels) {
        return classifier().fit(x, labels);
    }

    /** Fits a regressor, as {@link DiffeoRegressor#fit(double[][], double[])} does. */
    public RegressorModel fit(double[][] x, double[] y) {
        return regressor().fit(x, y);
    }

    /** Fits a label column. All other columns are inputs, except the weight, group and time columns. */
    public ClassifierModel fitClassifier(RowSource rows, String target) {
        return classifier().fit(rows, target);
    }

    /** Fits 1 to 1,000 distinct numeric target columns, as {@link DiffeoRegressor#fit(RowSource, List)} does. */
    public RegressorModel fitRegressor(RowSource rows, String... targets) {
        return regressor().fit(rows, List.of(targets));
    }

    /** Returns a classifier view of this learner, with all {@code fit} overloads and cross-validation. */
    public DiffeoClassifier classifier() {
        return new DiffeoClassifier(settings, GaussianProcessTrainer::fit, null);
    }

    /** Returns a regressor view of this learner, with all {@code fit} overloads and cross-validation. */
    public DiffeoRegressor regressor() {
        return new DiffeoRegressor(settings, GaussianProcessTrainer::fit, null);
    }

    /**
     * Builds a {@link KernelFlow}. Here {@code iterations} is the maximum number of flow steps (default 300),
     * {@code batchSize} must be in [2, 4096] (default 256), and {@code controls} applies to the final regression.
     */
    public static final class Builder extends LearnerBuilder<Builder> {
        private Builder() {}

        /** Sets the kernel profile. The default is {@link Radial#MATERN2}; {@link Radial#MATERN0} is rejected. */
        public Builder kernel(Radial profile) {
            return set(KERNEL, profile);
        }

        /**
         * Returns a learner with a copy of the current settings.
         *
         * @throws IllegalArgumentException if settings conflict, or the batch size is not in [2, 4096]
         */
        public KernelFlow build() {
            ArgumentChecks.requireInRange("batchSize", settings.get(BATCH_SIZE, 2), 2, SizeLimits.MAX_CONTROLS);
            return new KernelFlow(buildKernelSettings(LearnerType.KERNEL_FLOW));
        }
    }
}
