package org.diffeo4j.kernel;

/**
 * The value and gradients of a {@link Criterion} for one kernel. The arrays are not copied.
 *
 * @param value the value of the criterion; lower is better
 * @param parameterGradient the derivative with respect to the logarithm of each kernel parameter
 * @param nuggetGradient the derivative with respect to the logarithm of the nugget
 * @param pointGradient the derivatives with respect to the inputs, indexed by row and input
 * @param jitter the amount added to the diagonal to make the matrix factorable, normally 0
 */
public record KernelScore(
        double value, double[] parameterGradient, double nuggetGradient, double[][] pointGradient, double jitter) {}
