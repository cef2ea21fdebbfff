package org.diffeo4j.internal.stage;

import org.diffeo4j.simd.Matrix;

/**
 * The cost of a head as a function of a flow's final points, with the head's weights eliminated by solving for them.
 */
public interface TerminalCost {
    /** Returns the initial values of the cost's parameters, if it has any. */
    default double[] getInitialParameters() {
        return new double[0];
    }

    /** Returns the cost, and sets its gradients with respect to {@code costParameters} and {@code finalPoints}. */
    double evaluate(double[] costParameters, double[] gradient, Matrix finalPoints, Matrix pointGradient);
}
