package org.diffeo4j.kernel;

/**
 * The objective that kernel learning minimizes. K is the kernel matrix with the nugget added to its diagonal, and y has
 * one column per target.
 */
public enum Criterion {
    /** The negative log marginal likelihood (yᵀK⁻¹y + log det K + N log 2π) / 2, summed over the targets. */
    EMPIRICAL_BAYES,
    /**
     * Owhadi and Yoo's ρ = 1 - y_hᵀK_hh⁻¹y_h / yᵀK⁻¹y, the relative change in the interpolant when it is fitted to only
     * a half h of the rows. It is intended for low-noise data.
     */
    KERNEL_FLOWS,
    /** The mean squared error of leave-one-out cross-validation. */
    LEAVE_ONE_OUT
}
