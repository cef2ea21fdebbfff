package org.diffeo4j.internal.train.ensemble;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.diffeo4j.internal.dataset.Fold;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.loss.Loss;
import org.diffeo4j.internal.train.ValidationScore;

/** Scores outputs on the validation rows of some folds, one fold after another. */
final class OutOfFoldScorer {
    /** The spacing, in natural logarithms, of the three logit scales whose losses locate the best temperature. */
    private static final double SCALE_STEP = 0.25;

    private final TrainingSet trainingSet;
    private final int[] rows;
    private final double totalWeight;

    /** As in Platt scaling, smoothing keeps a few validation rows from proving a model certain. */
    private final Loss smoothedLoss;

    OutOfFoldScorer(TrainingSet trainingSet, List<Fold> folds) {
        this.trainingSet = trainingSet;
        rows = folds.stream()
                .flatMapToInt(fold -> Arrays.stream(fold.validationRows()))
                .toArray();
        totalWeight = Arrays.stream(rows)
                .mapToDouble(row -> trainingSet.weights()[row])
                .sum();
        smoothedLoss = trainingSet.loss().withSmoothing(1.0 / (rows.length + 2));
    }

    int[] getRows() {
        return rows;
    }

    /** Returns the mean loss, with no smoothing. */
    double computeLoss(double[] outputs) {
        return sumLosses(trainingSet.loss(), rows, outputs, 1);
    }

    double computeCalibratedLoss(double[] outputs) {
        return sumLosses(trainingSet.loss(), rows, outputs, computeLogitScale(outputs));
    }

    /** Returns the factor on the outputs that calibrates them: 1 unless they are logits. */
    double computeLogitScale(double[] outputs) {
        return ValidationScore.of(trainingSet, rows, outputs).logitScale();
    }

    /** Returns one fold's part of the loss at each logit scale. The parts of all folds add up. */
    double[] computeLossProfile(int[] foldRows, double[] outputs) {
        return (smoothedLoss.hasLogits() ? DoubleStream.of(-SCALE_STEP, 0, SCALE_STEP) : DoubleStream.of(0))
                .map(logScale -> sumLosses(smoothedLoss, foldRows, outputs, StrictMath.exp(logScale)))
                .toArray();
    }

    /** Returns the loss at the best logit scale: the minimum of the parabola through a profile, within three steps. */
    static double minimizeProfile(double[] profile) {
        if (profile.length == 1) {
            return profile[0];
        }
        double slope = (profile[2] - profile[0]) / 2, curvature = profile[0] - 2 * profile[1] + profile[2];
        double step = curvature > 0 ? Math.clamp(-slope / curvature, -3, 3) : -Math.signum(slope);
        return Math.max(profile[1] / 2, profile[1] + slope * step + curvature * step * step / 2);
    }

    private double sumLosses(Loss loss, int[] scoredRows, double[] outputs, double scale) {
        double[] rowOutputs = new double[trainingSet.target().outputCount()];
        double sum = 0;
        for (int i = 0; i < scoredRows.length; i++) {
            for (int k = 0; k < rowOutputs.length; k++) {
                rowOutputs[k] = scale * outputs[i * rowOutputs.length + k];
            }
            sum += trainingSet.weights()[scoredRows[i]]
                    * loss.evaluate(trainingSet.target(), scoredRows[i], rowOutputs, 0);
        }
        return sum / totalWeight;
    }
}
