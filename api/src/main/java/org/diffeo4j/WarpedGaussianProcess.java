package org.diffeo4j;

import static org.diffeo4j.internal.settings.SettingCatalog.FLOW_CONTROLS;
import static org.diffeo4j.internal.settings.SettingCatalog.FLOW_ENERGY_WEIGHT;
import static org.diffeo4j.internal.settings.SettingCatalog.FLOW_KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.FLOW_NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.FLOW_SCALE;
import static org.diffeo4j.internal.settings.SettingCatalog.HEAD_NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.HOLD_KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.SHOOTING;
import static org.diffeo4j.internal.settings.SettingCatalog.STEPS;

import org.diffeo4j.internal.settings.LearnerType;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.stage.Hamiltonian;
import org.diffeo4j.simd.Radial;

/**
 * Owhadi's mechanical regression f∘φ: a Gaussian process f on a learned warp φ of the input space. It suits
 * non-stationary targets, whose smoothness varies across that space. It is initialized from a {@link GaussianProcess},
 * whose contract applies.
 *
 * {@snippet :
 * GaussianProcessModel model = WarpedGaussianProcess.builder().build().fit(x, y);
 * Kernel learned = model.warpedKernel();
 * }
 *
 * <p>By default it learns up to four types of warp, each on a separate copy of the coordinates, and averages their
 * kernels. With {@code search(false)} it learns one.
 */
public final class WarpedGaussianProcess extends ProcessLearner {
    private WarpedGaussianProcess(Settings settings) {
        super(settings);
    }

    /** Returns a new builder with default settings. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Builds a {@link WarpedGaussianProcess}. The inherited settings apply to the process; the nugget is Owhadi's λ.
     */
    public static final class Builder extends KernelBuilder<Builder> {

        private Builder() {}

        /**
         * Sets the profile of the flow kernel Γ. The default is {@link Radial#MATERN2}; {@link Radial#MATERN0} is
         * rejected.
         */
        public Builder flowKernel(Radial profile) {
            return set(FLOW_KERNEL, profile);
        }

        /**
         * Sets the length scale of Γ, and makes the warp a single flow. By default it is derived from the data.
         *
         * @param scale the scale in the input units of the process's kernel, in [1e-100, 1e100]
         */
        public Builder flowScale(double scale) {
            return set(FLOW_SCALE, scale);
        }

        /** Sets the number of flow steps, in [1, 1000]. The default is 4. */
        public Builder steps(int count) {
            return set(STEPS, count);
        }

        /**
         * Sets the maximum number of rows with momenta, in [1, 4096]. The default is 256; with a {@link #flowNugget},
         * it is all rows of a table of up to 1,000.
         */
        public Builder flowControls(int count) {
            return set(FLOW_CONTROLS, count);
        }

        /**
         * Sets ν in the penalty ν/2 ∫ |v|² dt, in [0, 1e100]. A larger value gives a smaller deformation. By default it
         * is derived from the data.
         */
        public Builder energyWeight(double weight) {
            return set(FLOW_ENERGY_WEIGHT, weight);
        }

        /**
         * Sets r, in [0, 1e9]. The flow's control points have velocity (Γ + r I) p, so they can move without deforming
         * the space. The default is 0.
         */
        public Builder flowNugget(double r) {
            return set(FLOW_NUGGET, r);
        }

        /**
         * Sets ρ, in [0, 1e100]. It is added to a fixed nugget, and is the lower bound of a learned nugget. The default
         * is 0.
         */
        public Builder headNugget(double rho) {
            return set(HEAD_NUGGET, rho);
        }

        /**
         * Sets whether geodesic shooting is used: only the initial momenta are learned, and Hamilton's equations
         * determine the rest. The default is false. It requires a Matérn flow kernel of order 2 or higher, or the
         * Gaussian.
         */
        public Builder shooting(boolean geodesic) {
            return set(SHOOTING, geodesic);
        }

        /**
         * Sets whether the kernel of the unwarped process is frozen while the warp is learned. If true, the warp
         * minimizes Owhadi's objective, whose terminal cost is λ yᵀ(K + (λ + ρ) I)⁻¹y, so the nugget must not be 0. The
         * default is false: kernel and warp are learned jointly, by the {@link #criterion}.
         */
        public Builder holdKernel(boolean enabled) {
            return set(HOLD_KERNEL, enabled);
        }

        /**
         * Returns a learner with a copy of the current settings.
         *
         * @throws IllegalArgumentException if settings conflict, a prior names no learned parameter, the nugget is 0
         *     with {@link #holdKernel}, or {@link #shooting} is combined with {@link Radial#MATERN1}
         */
        public WarpedGaussianProcess build() {
            Hamiltonian.requireShootingSupport(settings, settings.get(FLOW_KERNEL));
            return new WarpedGaussianProcess(buildKernelSettings(LearnerType.WARPED_GAUSSIAN_PROCESS));
        }
    }
}
