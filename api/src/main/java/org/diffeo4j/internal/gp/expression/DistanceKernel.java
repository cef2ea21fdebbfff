package org.diffeo4j.internal.gp.expression;

import java.util.Arrays;
import org.diffeo4j.kernel.UserKernel;

/**
 * A function of the squared scaled distance u² that has no SIMD implementation.
 *
 * <p>Its parameters are the shape parameters, followed by no scale, one shared scale, or one scale per input.
 */
abstract class DistanceKernel implements UserKernel {
    abstract int getShapeParameterCount();

    abstract double evaluateProfile(double squaredDistance, double[] parameters);

    /** Returns the derivative with respect to u², given the function's {@code value} there. Called only for u > 0. */
    abstract double computeDerivative(double squaredDistance, double[] parameters, double value);

    /** Writes the derivative with respect to the logarithm of each shape parameter to {@code gradient}. */
    abstract void computeShapeGradient(double squaredDistance, double[] parameters, double value, double[] gradient);

    @Override
    public final double value(double[] x, double[] y, double[] parameters) {
        return evaluateProfile(computeSquaredDistance(x, y, parameters), parameters);
    }

    @Override
    public final void parameterGradient(double[] x, double[] y, double[] parameters, double[] gradient) {
        double squaredDistance = computeSquaredDistance(x, y, parameters),
                value = evaluateProfile(squaredDistance, parameters);
        Arrays.fill(gradient, 0);
        computeShapeGradient(squaredDistance, parameters, value, gradient);
        if (squaredDistance > 0 && parameters.length > getShapeParameterCount()) {
            double derivative = computeDerivative(squaredDistance, parameters, value);
            for (int k = 0; k < x.length; k++) {
                double difference = (x[k] - y[k]) / getScale(parameters, k);
                gradient[getScaleIndex(parameters, k)] -= 2 * derivative * difference * difference;
            }
        }
    }

    @Override
    public final void pointGradient(double[] x, double[] y, double[] parameters, double[] gradient) {
        double squaredDistance = computeSquaredDistance(x, y, parameters),
                value = evaluateProfile(squaredDistance, parameters);
        double derivative =
                squaredDistance > 0 && value > 0 ? computeDerivative(squaredDistance, parameters, value) : 0;
        for (int k = 0; k < x.length; k++) {
            gradient[k] = 2 * derivative * (x[k] - y[k]) / getScale(parameters, k) / getScale(parameters, k);
        }
    }

    private double computeSquaredDistance(double[] x, double[] y, double[] parameters) {
        double squaredDistance = 0;
        for (int k = 0; k < x.length; k++) {
            double difference = (x[k] - y[k]) / getScale(parameters, k);
            squaredDistance += difference * difference;
        }
        return squaredDistance;
    }

    private double getScale(double[] parameters, int inputIndex) {
        return parameters.length == getShapeParameterCount() ? 1 : parameters[getScaleIndex(parameters, inputIndex)];
    }

    private int getScaleIndex(double[] parameters, int inputIndex) {
        return Math.min(getShapeParameterCount() + inputIndex, parameters.length - 1);
    }
}
