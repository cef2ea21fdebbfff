package org.diffeo4j.internal.gp;

import java.util.Arrays;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.simd.Matrix;

/**
 * The training set of a Gaussian process.
 *
 * @param x the input points, which may belong to any workspace
 * @param y the targets, in row-major order
 */
public record Dataset(Matrix x, double[] y, double[] weights) {
    public int getRowCount() {
        return weights.length;
    }

    public int getTargetCount() {
        return y.length / getRowCount();
    }

    /** Returns the targets and weights at {@code rowIndices}, with {@code points} as their inputs. */
    public Dataset selectWithPoints(Matrix points, int[] rowIndices) {
        int targetCount = getTargetCount();
        double[] values = new double[rowIndices.length * targetCount];
        for (int i = 0; i < rowIndices.length; i++) {
            System.arraycopy(y, rowIndices[i] * targetCount, values, i * targetCount, targetCount);
        }
        return new Dataset(
                points,
                values,
                Arrays.stream(rowIndices).mapToDouble(row -> weights[row]).toArray());
    }

    /** Copies the rows at {@code rowIndices} into matrices allocated from {@code scratch}. */
    public LabeledBatch createBatch(ScratchAllocator scratch, int[] rowIndices) {
        Dataset subset = selectWithPoints(scratch.gatherRows(x, rowIndices), rowIndices);
        Matrix values =
                scratch.allocateMatrix(rowIndices.length, getTargetCount()).setAll(subset.y);
        return new LabeledBatch(subset.x, values, subset.weights, Math.ceilDiv(rowIndices.length, 2));
    }
}
