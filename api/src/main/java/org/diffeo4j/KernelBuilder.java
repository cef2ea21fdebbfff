package org.diffeo4j;

import static org.diffeo4j.internal.settings.SettingCatalog.CRITERION;
import static org.diffeo4j.internal.settings.SettingCatalog.EXACT;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL_EXPRESSION;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL_PROFILE;
import static org.diffeo4j.internal.settings.SettingCatalog.NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.PRIORS;
import static org.diffeo4j.internal.settings.SettingCatalog.STANDARDIZE_TARGETS;

import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.kernel.Prior;
import org.diffeo4j.simd.Radial;

/**
 * The settings common to standard and warped Gaussian processes. Setters follow the contract of {@link FitBuilder}.
 *
 * @param <B> the concrete builder type
 */
public abstract sealed class KernelBuilder<B extends KernelBuilder<B>> extends LearnerBuilder<B>
        permits GaussianProcess.Builder, WarpedGaussianProcess.Builder {

    KernelBuilder() {}

    /**
     * Sets the initial kernel; {@link Kernel#fixed} excludes it from learning. It receives the inputs in their original
     * units, unless {@link #scaling} is set. Replaces an earlier {@link #kernel(Radial)} setting. By default the kernel
     * is a Matérn kernel, or a sum of two, with one learned scale per input.
     */
    public B kernel(Kernel initialKernel) {
        settings = settings.without(KERNEL_PROFILE);
        return set(KERNEL_EXPRESSION, initialKernel.expression);
    }

    /**
     * Sets only the kernel's profile. As in the default kernel, the inputs are scaled and each has a learned length
     * scale. Replaces an earlier {@link #kernel(Kernel)} setting.
     */
    public B kernel(Radial profile) {
        settings = settings.without(KERNEL_EXPRESSION);
        return set(KERNEL_PROFILE, profile);
    }

    /**
     * Fixes the noise variance, which equals the ridge penalty. By default it is learned.
     *
     * @param variance a finite, non-negative variance, in the units described at {@link #standardiseTargets}; with 0
     *     the model interpolates
     */
    public B nugget(double variance) {
        return set(NUGGET, variance);
    }

    /** Sets the objective of kernel learning. The default is {@link Criterion#EMPIRICAL_BAYES}. */
    public B criterion(Criterion criterion) {
        return set(CRITERION, criterion);
    }

    /**
     * Sets the prior of every learned parameter with the given name.
     *
     * @param parameter a name such as {@code scale}, {@code variance} or {@code nugget}; {@code build} rejects a name
     *     that no learned parameter has
     */
    public B prior(String parameter, Prior prior) {
        return set(PRIORS, settings.getWithEntry(PRIORS, parameter, prior));
    }

    /**
     * Sets whether each target is standardized to mean 0 and variance 1. If true, the default, kernel values and the
     * nugget are fractions of the target's variance. If false, they are in the target's squared units, and the prior
     * mean is 0.
     */
    public B standardiseTargets(boolean standardise) {
        return set(STANDARDIZE_TARGETS, standardise);
    }

    /**
     * Forces exact inference (true) or control points (false). By default inference is exact for up to 10,000 rows, if
     * the heap is large enough. Exact inference conflicts with {@link #controls}; it takes 8N² bytes for N rows, and N
     * must not exceed 46,340.
     */
    public B exact(boolean exact) {
        return set(EXACT, exact);
    }
}
