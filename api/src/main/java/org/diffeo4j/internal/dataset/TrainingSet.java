package org.diffeo4j.internal.dataset;

import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.loss.Loss;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.settings.MemoryLimits;
import org.jspecify.annotations.Nullable;

/**
 * The data of one fit. The table contains all rows, or a sample if there is an out-of-core dataset.
 *
 * @param weights the row weights, whose mean over all training rows is 1
 * @param trainingRows the indices of the table rows on which the final model is trained
 * @param foldFactory returns at most the given number of folds, or none if the rows cannot be split
 * @param validationRows the indices of the table rows on which the final model is evaluated; may be empty
 * @param fingerprint a hash of the data, if the fit has a checkpoint
 */
public record TrainingSet(
        Table features,
        Target target,
        Loss loss,
        double[] weights,
        int[] trainingRows,
        IntFunction<List<Fold>> foldFactory,
        int[] validationRows,
        @Nullable OutOfCoreDataset outOfCoreDataset,
        long fingerprint,
        @Nullable Source source) {
    /**
     * The caller's data.
     *
     * @param table the rows of {@code features}, with every column
     * @param resampler returns the training set of the same data under other memory limits
     */
    public record Source(Table table, Function<MemoryLimits, TrainingSet> resampler) {}

    /** Creates a training set that is entirely in memory and has no validation rows or folds. */
    public TrainingSet(Table features, Target target, Loss loss, double[] weights, int[] trainingRows) {
        this(features, target, loss, weights, trainingRows, _ -> List.of(), new int[0], null, 0, null);
    }

    /** Returns the number of rows on which the final model is trained. */
    public long getTotalRowCount() {
        return outOfCoreDataset == null ? trainingRows.length : outOfCoreDataset.trainingRowCount();
    }

    public Table getTrainingFeatures() {
        if (outOfCoreDataset != null) {
            // Excluding the few holdout rows would not justify copying the sample.
            return outOfCoreDataset.sample();
        }
        return trainingRows.length == features.rows() ? features : features.select(trainingRows);
    }

    public TrainingSet withTarget(Target newTarget) {
        return new TrainingSet(
                features,
                newTarget,
                loss,
                weights,
                trainingRows,
                foldFactory,
                validationRows,
                outOfCoreDataset,
                fingerprint,
                source);
    }

    TrainingSet withSource(Source newSource) {
        return new TrainingSet(
                features,
                target,
                loss,
                weights,
                trainingRows,
                foldFactory,
                validationRows,
                outOfCoreDataset,
                fingerprint,
                newSource);
    }
}
