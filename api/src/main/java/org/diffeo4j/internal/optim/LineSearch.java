package org.diffeo4j.internal.optim;

import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Armijo's backtracking search, with quadratic interpolation. */
public final class LineSearch {
    private static final int MAX_TRIALS = 20;
    private static final double SUFFICIENT_DECREASE = 1e-4;

    /**
     * An accepted step. {@code nextStepLength} minimizes the interpolating parabola, and initializes the next search.
     */
    public record Result(double stepLength, double value, double nextStepLength) {}

    private LineSearch() {}

    /**
     * Returns the first step that satisfies the Armijo condition, which is the last one evaluated; or null if none
     * does.
     */
    public static @Nullable Result findStepLength(
            double value, double slope, double initialStepLength, DoubleUnaryOperator lineFunction) {
        double stepLength = initialStepLength;
        for (int trial = 0; trial < MAX_TRIALS && slope < 0; trial++) {
            double trialValue = lineFunction.applyAsDouble(stepLength),
                    quadraticTerm = trialValue - value - slope * stepLength;
            double ratio = quadraticTerm > 0
                    ? -slope * stepLength / (2 * quadraticTerm)
                    : Double.isNaN(trialValue) ? 0 : Double.POSITIVE_INFINITY;
            if (trialValue <= value + SUFFICIENT_DECREASE * slope * stepLength) {
                return new Result(stepLength, trialValue, stepLength * Math.min(ratio, 3));
            }
            stepLength *= Math.clamp(ratio, 0.1, 0.5);
        }
        return null;
    }
}
