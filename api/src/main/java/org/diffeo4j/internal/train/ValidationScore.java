package org.diffeo4j.internal.train;

import java.util.Arrays;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.loss.Loss;

/**
 * The loss of a model's outputs on validation rows.
 *
 * @param loss the weighted mean loss of the outputs after multiplication by {@code logitScale}
 * @param logitScale the factor on the logits that calibrates the probabilities (the inverse temperature); 1 for regression
 */
public record ValidationScore(double loss, double logitScale) {
    private static final double MAX_LOGIT_SCALE = 4;

    /** Scores {@code outputs}, which are in row-major order. */
    public static ValidationScore of(TrainingSet trainingSet, int[] rows, double[] outputs) {
        // As in Platt scaling, smooth the labels so that a small validation set cannot produce extreme probabilities.
        Loss loss = trainingSet.loss().withSmoothing(1.0 / (rows.length + 2));
        double low = 0, high = 0;
        if (loss.hasLogits()) {
            low = -Math.log(MAX_LOGIT_SCALE);
            high = -low;
        }
        // The loss is convex in the logit scale, so bisect on the sign of its derivative.
        while (true) {
            double middle = (low + high) / 2, logitScale = Math.exp(middle), totalLoss = 0, slope = 0;
            double[] rowOutputs = new double[trainingSet.target().outputCount()];
            for (int i = 0; i < rows.length; i++) {
                for (int k = 0; k < rowOutputs.length; k++) {
                    rowOutputs[k] = logitScale * outputs[i * rowOutputs.length + k];
                }
                double weight = trainingSet.weights()[rows[i]];
                totalLoss += weight * loss.evaluate(trainingSet.target(), rows[i], rowOutputs, 0);
                for (int k = 0; k < rowOutputs.length; k++) {
                    slope += weight * rowOutputs[k] * outputs[i * rowOutputs.length + k];
                }
            }
            if (high - low < 0.02) {
                return new ValidationScore(
                        totalLoss
                                / Arrays.stream(rows)
                                        .mapToDouble(r -> trainingSet.weights()[r])
                                        .sum(),
                        logitScale);
            }
            high = slope > 0 ? middle : high;
            low = slope > 0 ? low : middle;
        }
    }
}
