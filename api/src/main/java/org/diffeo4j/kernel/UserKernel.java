package org.diffeo4j.kernel;

/**
 * A user-defined kernel function, for {@code Kernel.of}. It must be symmetric, positive definite and thread-safe. It
 * must not modify or retain the row and parameter arrays.
 *
 * <p>A model file stores only its name and parameters, so an instance must be passed to {@code load}.
 */
public interface UserKernel {
    /** Returns the name that identifies this kernel in a model file. It must not be that of a built-in kernel. */
    String name();

    /**
     * Evaluates the kernel.
     *
     * @param x a row
     * @param y a row of the same length
     * @param parameters the current parameter values, which are positive and finite
     * @return a finite value
     */
    double value(double[] x, double[] y, double[] parameters);

    /**
     * Returns the name and upper bound of a parameter, with the given value. Priors refer to the name. By default the
     * names are {@code parameter0}, {@code parameter1} and so on, and there is no upper bound.
     *
     * @param index the zero-based parameter index
     */
    default Hyperparameter describe(int index, double value) {
        return new Hyperparameter("parameter" + index, value);
    }

    /**
     * Computes the derivative of {@link #value} with respect to the logarithm of each parameter. The default
     * implementation uses central differences.
     *
     * @param gradient the output array, with one element per parameter
     */
    default void parameterGradient(double[] x, double[] y, double[] parameters, double[] gradient) {
        double step = 1e-5;
        double[] perturbed = parameters.clone();
        for (int k = 0; k < perturbed.length; k++) {
            perturbed[k] = parameters[k] * (1 + step);
            double forwardValue = value(x, y, perturbed);
            perturbed[k] = parameters[k] * (1 - step);
            gradient[k] = (forwardValue - value(x, y, perturbed)) / (2 * step);
            perturbed[k] = parameters[k];
        }
    }

    /**
     * Computes the derivative of {@link #value} with respect to each coordinate of {@code x}. The default
     * implementation uses central differences.
     *
     * @param gradient the output array, with one element per coordinate
     */
    default void pointGradient(double[] x, double[] y, double[] parameters, double[] gradient) {
        double[] perturbed = x.clone();
        for (int k = 0; k < perturbed.length; k++) {
            double step = 1e-6 * Math.max(Math.abs(x[k]), Math.abs(x[k] - y[k])) + Double.MIN_NORMAL;
            perturbed[k] = x[k] + step;
            double forwardValue = value(perturbed, y, parameters);
            perturbed[k] = x[k] - step;
            gradient[k] = (forwardValue - value(perturbed, y, parameters)) / (2 * step);
            perturbed[k] = x[k];
        }
    }
}
