package org.diffeo4j.internal.loss;

import java.util.Arrays;
import org.diffeo4j.internal.util.DoubleArrays;

/**
 * The cross-entropy of logits against labels.
 *
 * @param smoothing the fraction of each label's probability mass that is distributed uniformly over all classes
 */
public record SoftmaxLoss(double smoothing) implements Loss {
    /** Replaces logits by probabilities in place, and returns their log-sum-exp. */
    public static double applySoftmax(double[] logits, int offset, int classCount) {
        double maxLogit = logits[offset], sum = 0;
        for (int k = 1; k < classCount; k++) {
            maxLogit = logits[offset + k] > maxLogit ? logits[offset + k] : maxLogit;
        }
        for (int k = 0; k < classCount; k++) {
            logits[offset + k] = Math.exp(logits[offset + k] - maxLogit);
            sum += logits[offset + k];
        }
        double inverseSum = 1 / sum;
        for (int k = 0; k < classCount; k++) {
            logits[offset + k] *= inverseSum;
        }
        return maxLogit + Math.log(sum);
    }

    @Override
    public double evaluate(Target target, int row, double[] logits, int offset) {
        int outputs = target.outputCount(), label = ((Target.Labels) target).strata()[row];
        double smoothingPerClass = smoothing / outputs, expectedLogit = (1 - smoothing) * logits[offset + label];
        for (int k = 0; k < outputs; k++) {
            expectedLogit += smoothingPerClass * logits[offset + k];
        }
        double loss = applySoftmax(logits, offset, outputs) - expectedLogit;
        for (int k = 0; k < outputs; k++) {
            logits[offset + k] -= smoothingPerClass;
        }
        logits[offset + label] -= 1 - smoothing;
        return loss;
    }

    @Override
    public double getInitialLoss(int outputCount) {
        return Math.log(outputCount);
    }

    @Override
    public double computeConstantLoss(Target target, int[] rows, double[] weights) {
        double[] classWeights = new double[target.outputCount()];
        Arrays.stream(rows).forEach(row -> classWeights[target.strata()[row]] += weights[row]);
        double totalWeight = Arrays.stream(classWeights).sum();
        return Arrays.stream(classWeights)
                .filter(weight -> weight > 0)
                .map(weight -> weight / totalWeight * Math.log(totalWeight / weight))
                .sum();
    }

    /** Returns the weighted fraction of misclassified rows. */
    @Override
    public double computeValidationError(Target target, int[] rows, double[] weights, double[] logits) {
        return Loss.computeWeightedMean(
                rows,
                weights,
                i -> DoubleArrays.argMax(target.copyOutputs(logits, i)) == target.strata()[rows[i]] ? 0 : 1);
    }

    @Override
    public boolean hasLogits() {
        return true;
    }

    @Override
    public Loss withSmoothing(double fraction) {
        return new SoftmaxLoss(fraction);
    }

    /** Half a row is added to each class, so that every logit is finite. */
    @Override
    public double[] computeConstantOutputs(Target target, int[] rows, double[] weights) {
        double[] classWeights = DoubleArrays.createFilled(target.outputCount(), 0.5);
        Arrays.stream(rows).forEach(row -> classWeights[target.strata()[row]] += weights[row]);
        double[] logits = Arrays.stream(classWeights).map(StrictMath::log).toArray();
        double mean = Arrays.stream(logits).average().orElseThrow();
        return Arrays.stream(logits).map(logit -> logit - mean).toArray();
    }

    /** The gradient is p or p - 1, and the curvature is p (1 - p). */
    @Override
    public double computeCurvature(double gradient) {
        return Math.abs(gradient) * (1 - Math.abs(gradient));
    }

    @Override
    public void computeGradient(Target target, int row, double[] logits) {
        if (logits.length > 2 || smoothing > 0) {
            evaluate(target, row, logits, 0);
            return;
        }
        // Two classes need one exponential and no logarithm.
        logits[1] = 1 / (1 + Math.exp(logits[0] - logits[1])) - target.strata()[row];
        logits[0] = -logits[1];
    }
}
