package org.diffeo4j.internal.train.gp;

import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL_EXPRESSION;
import static org.diffeo4j.internal.settings.SettingCatalog.SCALING;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;

import java.lang.foreign.Arena;
import java.util.Arrays;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.encode.EncoderFitter;
import org.diffeo4j.internal.encode.IdentityEncoding;
import org.diffeo4j.internal.gp.Dataset;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.options.Scaling;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;

/**
 * A training set encoded for the kernel learners: points and regression targets. Class labels are one-hot encoded.
 *
 * @param data all rows of the training set, including validation rows
 * @param targetMeans the value subtracted from each target
 */
record KernelTrainingData(Encoder encoder, Dataset data, double[] targetMeans) {
    static KernelTrainingData of(Workspace workspace, Arena arena, TrainingSet trainingSet, Settings settings) {
        Table table = trainingSet.features(), trainingFeatures = trainingSet.getTrainingFeatures();
        Encoder encoder;
        if (settings.isSet(KERNEL_EXPRESSION) && !settings.isSet(SCALING)) {
            encoder = IdentityEncoding.createEncoder(trainingFeatures);
        } else {
            EncoderFitter fitter = new EncoderFitter(trainingFeatures, settings.get(SEED));
            Scaling scaling =
                    settings.get(SCALING, fitter.getCandidateScalings().getFirst());
            // With compressed tails, the posterior variance would stay small at any distance from the data.
            encoder = fitter.fit(scaling).withLinearExtrapolation(trainingFeatures);
        }
        int outputCount = trainingSet.target().outputCount();
        MemoryCheck.requireAvailable(
                "the encoded table",
                (double) table.rows() * (encoder.getOutputDimension() + outputCount) * Double.BYTES,
                "use fewer rows");
        Matrix x = Matrix.allocate(arena, Precision.FLOAT64, table.rows(), encoder.getOutputDimension());
        encoder.encodeBatch(workspace, encoder.createRowReader(table), 0, x);
        double[] targetMeans = new double[outputCount];
        double[] y = switch (trainingSet.target()) {
            case Target.Values values -> values.values();
            case Target.Labels labels -> createCenteredIndicators(trainingSet, labels.strata(), targetMeans);
        };
        return new KernelTrainingData(encoder, new Dataset(x, y, trainingSet.weights()), targetMeans);
    }

    private static double[] createCenteredIndicators(TrainingSet trainingSet, int[] labels, double[] targetMeans) {
        for (int row : trainingSet.trainingRows()) {
            targetMeans[labels[row]] += trainingSet.weights()[row] / trainingSet.trainingRows().length;
        }
        double[] y = new double[Math.multiplyExact(labels.length, targetMeans.length)];
        Arrays.setAll(
                y,
                index -> (labels[index / targetMeans.length] == index % targetMeans.length ? 1 : 0)
                        - targetMeans[index % targetMeans.length]);
        return y;
    }
}
