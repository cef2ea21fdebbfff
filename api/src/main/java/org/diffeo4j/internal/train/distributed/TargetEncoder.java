package org.diffeo4j.internal.train.distributed;

import java.io.Serializable;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.loss.Target;

/** Extracts the targets and weights of distributed rows, scaled like their {@link TrainingSet}. */
public interface TargetEncoder extends Serializable {
    /** Reads the targets of a table. */
    @FunctionalInterface
    interface TargetReader extends Serializable {
        Target readTargets(Table rows);
    }

    TargetReader targetReader();

    /**
     * Returns the weights of a chunk that starts at {@code firstRow} of its partition. Rows with weight 0 are excluded
     * from training.
     */
    double[] computeWeights(Table chunk, int partition, long firstRow);
}
