package org.diffeo4j.kernel;

/**
 * A positive parameter of a kernel. It is optimized in log space, and gradients are with respect to its logarithm.
 *
 * @param name the parameter's role, such as {@code scale} or {@code variance}; names need not be unique
 * @param value a finite value in (0, {@code most}]
 * @param most the maximum value for which the kernel is positive definite, or positive infinity
 */
public record Hyperparameter(String name, double value, double most) {
    /**
     * Validates the value.
     *
     * @throws IllegalArgumentException if {@code value} is NaN or out of range
     */
    public Hyperparameter {
        if (!(value > 0 && value <= most && Double.isFinite(value))) {
            throw new IllegalArgumentException("a kernel's " + name + " must be above 0 and "
                    + (Double.isFinite(most) ? "at most " + most : "finite") + ", not " + value);
        }
    }

    /** Creates a parameter without an upper bound. */
    public Hyperparameter(String name, double value) {
        this(name, value, Double.POSITIVE_INFINITY);
    }
}
