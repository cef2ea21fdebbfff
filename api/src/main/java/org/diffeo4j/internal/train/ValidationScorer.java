package org.diffeo4j.internal.train;

import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;

import java.util.stream.IntStream;
import org.diffeo4j.internal.dataset.EncodedRows;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.settings.MemoryLimits;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.util.TrainingPhase;
import org.diffeo4j.simd.Workspace;

/** Evaluates a chain on a training set's validation rows, or on an evenly spaced subset if there are many. */
public final class ValidationScorer {
    private final TrainingSet trainingSet;
    private final EncodedRows data;
    private final Settings settings;
    private final int[] validationRows;

    public ValidationScorer(TrainingSet trainingSet, EncodedRows data, Settings settings) {
        this.trainingSet = trainingSet;
        this.data = data;
        this.settings = settings;
        int[] allValidationRows = trainingSet.validationRows();
        int rowCount = Math.min(allValidationRows.length, MemoryLimits.MAX_VALIDATION_ROWS);
        validationRows = IntStream.range(0, rowCount)
                .map(i -> allValidationRows[(int) ((long) i * allValidationRows.length / rowCount)])
                .toArray();
    }

    public int getRowCount() {
        return validationRows.length;
    }

    /** Returns the weighted misclassification rate, or the RMSE of standardized targets. */
    public double computeError(Chain chain) {
        return trainingSet
                .loss()
                .computeValidationError(
                        trainingSet.target(), validationRows, trainingSet.weights(), computeOutputs(chain));
    }

    public ValidationScore computeScore(Chain chain) {
        return ValidationScore.of(trainingSet, validationRows, computeOutputs(chain));
    }

    private double[] computeOutputs(Chain chain) {
        // A workspace frees memory only when closed, so the run's workspace would grow with every evaluation.
        try (TrainingPhase _ = TrainingPhase.beginPhase("validation");
                Workspace temporaryWorkspace = TrainingContext.openWorkspace(settings, settings.get(THREADS))) {
            return chain.createBatchMap(temporaryWorkspace)
                    .apply(data.copyRows(temporaryWorkspace, validationRows))
                    .toArray();
        }
    }
}
