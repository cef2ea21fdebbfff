package org.diffeo4j.simd;

import java.util.Arrays;
import java.util.Objects;

/**
 * A sparse linear map between the rows of matrices: a list of terms, each of which adds a multiple of a source row to a
 * target row. Embedding lookups are its product, and their gradients are its transpose. Terms run in order, so with one
 * matrix as both source and target it can also compute prefix sums. Not thread-safe.
 */
public final class SparseRowMap {
    private final Workspace workspace;
    private final int sourceRowCount;
    private final int targetRowCount;
    private int[] sourceRows = new int[16];
    private int[] targetRows = new int[16];
    private double[] weights = new double[16];
    private int termCount;

    /** Creates a map with no terms. It runs on the calling thread, on matrices of {@code workspace}. */
    public SparseRowMap(Workspace workspace, int sourceRowCount, int targetRowCount) {
        this.workspace = workspace;
        this.sourceRowCount = sourceRowCount;
        this.targetRowCount = targetRowCount;
    }

    /**
     * Appends a term.
     *
     * @throws IndexOutOfBoundsException if a row is outside the counts given to the constructor
     */
    public void addTerm(int sourceRow, int targetRow, double weight) {
        if (termCount == weights.length) {
            grow();
        }
        sourceRows[termCount] = Objects.checkIndex(sourceRow, sourceRowCount);
        targetRows[termCount] = Objects.checkIndex(targetRow, targetRowCount);
        weights[termCount++] = weight;
    }

    /**
     * Appends the linear interpolation of a table at {@code count} positions. Position i is {@code positions[i]}, and
     * its value is added to target row i. A position past the table reads its last row, and a negative one adds nothing.
     */
    public void addInterpolation(int firstTableRow, int tableRowCount, float[] positions, int count) {
        Objects.checkFromIndexSize(firstTableRow, tableRowCount, sourceRowCount);
        Objects.checkIndex(0, tableRowCount);
        Objects.checkFromIndexSize(0, count, targetRowCount);
        while (termCount + 2 * count > weights.length) {
            grow();
        }
        int term = termCount, lastRow = tableRowCount - 1;
        for (int i = 0; i < count; i++) {
            float position = positions[i];
            if (position < 0) {
                continue;
            }
            int row = Math.min((int) position, lastRow);
            double fraction = row == lastRow ? 0 : position - row;
            sourceRows[term] = firstTableRow + row;
            targetRows[term] = i;
            weights[term++] = 1 - fraction;
            sourceRows[term] = firstTableRow + Math.min(row + 1, lastRow);
            targetRows[term] = i;
            weights[term] = fraction;
            term += fraction > 0 ? 1 : 0;
        }
        termCount = term;
    }

    public void setWeight(int term, double weight) {
        weights[Objects.checkIndex(term, termCount)] = weight;
    }

    /** Removes all terms. */
    public void clear() {
        termCount = 0;
    }

    /** Adds each term's source row, times its weight, to its target row. */
    public void apply(Matrix source, Matrix target) {
        validate(source, target);
        workspace.getLoops().accumulateRows(source, sourceRows, target, targetRows, weights, 0, termCount, 1);
    }

    /** The adjoint of {@link #apply}: in reverse order, adds each target row, times the weight, to the source row. */
    public void applyTranspose(Matrix targetGradient, Matrix sourceGradient) {
        validate(sourceGradient, targetGradient);
        workspace
                .getLoops()
                .accumulateRows(targetGradient, targetRows, sourceGradient, sourceRows, weights, termCount - 1, -1, -1);
    }

    /** Sets each term's element of {@code out} to the gradient in its weight: the dot product of its two rows. */
    public void computeWeightGradient(Matrix source, Matrix targetGradient, double[] out) {
        validate(source, targetGradient);
        workspace.getLoops().computeRowDotProducts(source, sourceRows, targetGradient, targetRows, termCount, out);
    }

    private void grow() {
        sourceRows = Arrays.copyOf(sourceRows, 2 * weights.length);
        targetRows = Arrays.copyOf(targetRows, 2 * weights.length);
        weights = Arrays.copyOf(weights, 2 * weights.length);
    }

    private void validate(Matrix source, Matrix target) {
        workspace.requireOpen();
        source.requireShape("the source", sourceRowCount, target.columns());
        target.requireShape("the target", targetRowCount, source.columns());
        if (!isPadded(source) || !isPadded(target)) {
            throw new IllegalArgumentException(
                    "the source and the target must be whole rows of this workspace's matrices");
        }
    }

    private boolean isPadded(Matrix matrix) {
        return workspace.isOwnerOf(matrix) && matrix.getStorage() == Matrix.Storage.PADDED;
    }
}
