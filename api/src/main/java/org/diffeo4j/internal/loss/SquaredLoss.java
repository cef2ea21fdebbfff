package org.diffeo4j.internal.loss;

import java.util.stream.IntStream;

/** The squared Euclidean distance from the targets, which are in row-major order. */
public record SquaredLoss() implements Loss {
    @Override
    public double evaluate(Target target, int row, double[] predictions, int offset) {
        double[] targets = ((Target.Values) target).values();
        int outputs = target.outputCount();
        double loss = 0;
        for (int k = 0; k < outputs; k++) {
            double residual = predictions[offset + k] - targets[row * outputs + k];
            loss += residual * residual;
            predictions[offset + k] = 2 * residual;
        }
        return loss;
    }

    @Override
    public double getInitialLoss(int outputCount) {
        return outputCount;
    }

    /** Returns the weighted root mean square error of the standardized targets. */
    @Override
    public double computeValidationError(Target target, int[] rows, double[] weights, double[] predictions) {
        return Math.sqrt(Loss.computeWeightedMean(
                rows,
                weights,
                i -> evaluate(target, rows[i], target.copyOutputs(predictions, i), 0) / target.outputCount()));
    }

    @Override
    public double[] computeConstantOutputs(Target target, int[] rows, double[] weights) {
        double[] values = ((Target.Values) target).values();
        return IntStream.range(0, target.outputCount())
                .mapToDouble(k ->
                        Loss.computeWeightedMean(rows, weights, i -> values[rows[i] * target.outputCount() + k]))
                .toArray();
    }

    @Override
    public double computeCurvature(double gradient) {
        return 2;
    }
}
