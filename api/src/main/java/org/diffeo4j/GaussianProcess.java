package org.diffeo4j;

import org.diffeo4j.internal.settings.LearnerType;
import org.diffeo4j.internal.settings.Settings;

/**
 * Gaussian process regression with a learned kernel and predictive uncertainty. The contract of
 * {@link DiffeoClassifier} applies. It computes in float64, and multiple targets share one kernel.
 *
 * {@snippet :
 * GaussianProcessModel model = GaussianProcess.builder().build().fit(x, y);
 * double[] mean = model.predict(test), sd = model.standardDeviation(test);
 * }
 *
 * <p>By default, inference is exact for up to 10,000 rows if the heap is large enough. Otherwise it is approximated
 * with control points, which {@link GaussianProcessModel#isExact} reports.
 */
public final class GaussianProcess extends ProcessLearner {
    private GaussianProcess(Settings settings) {
        super(settings);
    }

    /** Returns a new builder with default settings. */
    public static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link GaussianProcess}. */
    public static final class Builder extends KernelBuilder<Builder> {
        private Builder() {}

        /**
         * Returns a learner with a copy of the current settings.
         *
         * @throws IllegalArgumentException if settings conflict, or a prior names no learned parameter
         */
        public GaussianProcess build() {
            return new GaussianProcess(buildKernelSettings(LearnerType.GAUSSIAN_PROCESS));
        }
    }
}
