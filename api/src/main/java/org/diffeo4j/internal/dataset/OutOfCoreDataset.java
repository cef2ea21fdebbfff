package org.diffeo4j.internal.dataset;

import java.util.function.Function;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.loss.Target;

/**
 * The rows of a fit that are too many to keep in memory.
 *
 * @param trainingRowCount the number of rows with positive weight
 * @param sample the features of a uniform sample of the rows
 * @param reader reads the rows at the given indices
 */
public record OutOfCoreDataset(long rowCount, long trainingRowCount, Table sample, Function<long[], Chunk> reader) {
    /** A subset of the rows, scaled like their {@link TrainingSet}. Rows with weight 0 are excluded from training. */
    public record Chunk(Table table, Target target, double[] weights) {}
}
