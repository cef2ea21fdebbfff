package org.diffeo4j.internal.store;

import java.util.Arrays;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;

/**
 * An on-heap, row-major matrix. It references the array without copying it.
 *
 * @param precision the precision to which a model file rounds the values
 */
public record Tensor(Precision precision, int rowCount, int columnCount, double[] values) {
    public Tensor {
        if (rowCount < 0 || columnCount < 0 || (long) rowCount * columnCount != values.length) {
            throw new IllegalArgumentException(
                    "values must have one element per position of a %d x %d tensor, but had %d values"
                            .formatted(rowCount, columnCount, values.length));
        }
    }

    public static Tensor of(Matrix matrix) {
        return new Tensor(matrix.precision(), matrix.rows(), matrix.columns(), matrix.toArray());
    }

    /** Returns a copy allocated in {@code workspace}, in the workspace's precision. */
    public Matrix toMatrix(Workspace workspace) {
        return copyTo(workspace.matrix(rowCount, columnCount));
    }

    /** Returns a copy of each row. */
    public double[][] toRows() {
        double[][] copies = new double[rowCount][];
        Arrays.setAll(copies, i -> Arrays.copyOfRange(values, i * columnCount, (i + 1) * columnCount));
        return copies;
    }

    /** Overwrites a matrix of the same shape, in either precision, and returns it. */
    public Matrix copyTo(Matrix matrix) {
        if (matrix.rows() != rowCount || matrix.columns() != columnCount) {
            throw new IllegalArgumentException("matrix must have the shape of the %d x %d tensor, but was %s"
                    .formatted(rowCount, columnCount, matrix));
        }
        return matrix.setAll(values);
    }
}
