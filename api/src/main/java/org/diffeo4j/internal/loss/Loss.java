package org.diffeo4j.internal.loss;

import java.io.Serializable;
import java.util.function.IntToDoubleFunction;

/** The cost of a chain's outputs for one row. It is an immutable value that holds no data. */
public interface Loss extends Serializable {
    /** Returns the cost of a row whose outputs start at {@code offset}, and replaces those outputs with the gradient. */
    double evaluate(Target target, int row, double[] outputs, int offset);

    /** Replaces a row's outputs with the gradient, like {@link #evaluate}, which a loss may do faster without the cost. */
    default void computeGradient(Target target, int row, double[] outputs) {
        evaluate(target, row, outputs, 0);
    }

    /** Returns the approximate mean loss of an untrained model, against which divergence is detected. */
    double getInitialLoss(int outputCount);

    /** Returns the mean loss, on these rows, of the best model that ignores its inputs. */
    default double computeConstantLoss(Target target, int[] rows, double[] weights) {
        return getInitialLoss(target.outputCount());
    }

    /** Returns the reported metric, from the outputs of these rows in row-major order. */
    double computeValidationError(Target target, int[] rows, double[] weights, double[] outputs);

    /** Returns the outputs of the best model that ignores its inputs, on these rows. */
    double[] computeConstantOutputs(Target target, int[] rows, double[] weights);

    /** Returns the second derivative of a row's cost in one output, given the first derivative. */
    double computeCurvature(double gradient);

    /** Returns whether the outputs are logits, which a temperature calibrates. */
    default boolean hasLogits() {
        return false;
    }

    /** Returns this loss with label smoothing, which only a loss on labels has. */
    default Loss withSmoothing(double fraction) {
        return this;
    }

    /** Returns the weighted mean of a value that is given by the index into {@code rows}. */
    static double computeWeightedMean(int[] rows, double[] weights, IntToDoubleFunction value) {
        double sum = 0, totalWeight = 0;
        for (int i = 0; i < rows.length; i++) {
            sum += weights[rows[i]] * value.applyAsDouble(i);
            totalWeight += weights[rows[i]];
        }
        return sum / totalWeight;
    }
}
