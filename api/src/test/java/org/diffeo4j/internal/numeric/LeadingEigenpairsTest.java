package org.diffeo4j.internal.numeric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.SplittableRandom;
import org.diffeo4j.blas.Factorizations;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Gram;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the approximation of the leading eigenpairs of a Gram matrix. */
class LeadingEigenpairsTest {
    /** The scales range from a nearly diagonal Gram matrix to a nearly all-ones matrix. */
    @ParameterizedTest
    @CsvSource({"1, 1, 1", "3, 2, 1", "120, 12, 0.02", "120, 12, 0.3", "120, 12, 5", "120, 12, 1e4"})
    void leadingEigenpairsMatchFullDecomposition(int n, int eigenpairCount, double scale) {
        try (Workspace workspace = Workspace.open(Precision.FLOAT32, 1)) {
            Matrix points = workspace
                    .matrix(n, 3)
                    .setAll(new SplittableRandom(1).doubles(3L * n).toArray());
            Matrix gram = workspace.matrix(n, n);
            new Gram(workspace, RadialKernel.of(Radial.MATERN1, scale)).fill(points, gram);
            for (int i = 0; i < n; i++) {
                gram.set(i, i, gram.get(i, i) + 0.03);
            }

            LeadingEigenpairs spectrum = LeadingEigenpairs.estimateEigenpairs(workspace, gram, eigenpairCount);

            Matrix innerProducts = workspace.matrix(eigenpairCount, eigenpairCount);
            new DenseAlgebra(workspace)
                    .multiply(spectrum.eigenvectors(), spectrum.eigenvectors().transpose(), innerProducts);
            Matrix image = workspace.matrix(eigenpairCount, n);
            DenseAlgebra dense = new DenseAlgebra(workspace);
            dense.multiply(spectrum.eigenvectors(), gram, image);
            for (int k = 0; k < eigenpairCount; k++) {
                Matrix residual = image.rows(k, k + 1);
                dense.add(-spectrum.eigenvalues()[k], spectrum.eigenvectors().rows(k, k + 1), residual);
                assertThat(Math.sqrt(dense.computeDotProduct(residual, residual)))
                        .isLessThan(0.15 * spectrum.eigenvalues()[k]);
            }
            double[] eigenvalues = Factorizations.computeEigendecomposition(gram);
            for (int k = 0; k < eigenpairCount; k++) {
                assertThat(spectrum.eigenvalues()[k])
                        .isCloseTo(eigenvalues[n - eigenpairCount + k], withinPercentage(10));
                for (int j = 0; j < eigenpairCount; j++) {
                    assertThat(innerProducts.get(k, j) - (j == k ? 1 : 0)).isBetween(-1e-4, 1e-4);
                }
            }
        }
    }
}
