package org.diffeo4j.internal.train.flow;

import org.diffeo4j.blas.Factorizations;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;

/** Post-processes and verifies a chain that was trained to be invertible. */
final class InvertibilityEnforcer {
    /** The minimum singular value of a linear map, relative to the largest. Its effect on predictions is negligible. */
    private static final double MIN_RELATIVE_SINGULAR_VALUE = 1e-3;

    private InvertibilityEnforcer() {}

    /** Returns the chain with the near-zero singular values of its linear maps raised to the minimum. */
    static Chain enforceInvertibility(Chain trainedChain) {
        Chain chain = new Chain(
                trainedChain.body().stream()
                        .map(layer -> layer instanceof Affine map ? clampSingularValues(map) : layer)
                        .toList(),
                trainedChain.kernel(),
                trainedChain.head());
        chain.findNonInvertibleReason().ifPresent(reason -> {
            throw new IllegalArgumentException("the trained model is not invertible: " + reason + "; lower the decay");
        });
        return chain;
    }

    private static Affine clampSingularValues(Affine map) {
        try (Workspace workspace = Workspace.open(Precision.FLOAT64, 1)) {
            DenseAlgebra dense = new DenseAlgebra(workspace);
            int rowCount = map.inputDimension(), columnCount = map.outputDimension();
            Matrix weights = map.weights().copyTo(workspace.matrix(rowCount, columnCount));
            Matrix eigenvectors = workspace.matrix(rowCount, rowCount),
                    rotated = workspace.matrix(rowCount, columnCount);
            dense.multiply(weights, weights.transpose(), eigenvectors);
            double minSingularValue = MIN_RELATIVE_SINGULAR_VALUE
                    * Math.sqrt(Factorizations.computeEigendecomposition(eigenvectors)[rowCount - 1]);
            // These rows are orthogonal, and their norms are the singular values.
            dense.multiply(eigenvectors, weights, rotated);
            for (int k = 0; k < rowCount; k++) {
                Matrix row = rotated.rows(k, k + 1);
                double singularValue = Math.sqrt(dense.computeDotProduct(row, row));
                dense.combineLinearly(
                        singularValue > 0 && singularValue < minSingularValue
                                ? minSingularValue / singularValue - 1
                                : 0,
                        row,
                        0,
                        row,
                        row);
            }
            dense.multiply(eigenvectors.transpose(), rotated, weights, true);
            return new Affine(
                            new Tensor(map.weights().precision(), rowCount, columnCount, weights.toArray()), map.bias())
                    .scale(1);
        }
    }
}
