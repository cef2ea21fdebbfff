package org.diffeo4j.internal.optim;

import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/**
 * A trainable matrix and its gradient.
 *
 * @param learningRate the approximate change of an element in one step of a stochastic optimizer
 */
public record Parameter(Matrix value, Matrix gradient, double learningRate) {
    public static Parameter createZeros(Workspace workspace, int rowCount, int columnCount, double learningRate) {
        return new Parameter(
                workspace.matrix(rowCount, columnCount), workspace.matrix(rowCount, columnCount), learningRate);
    }
}
