package org.diffeo4j.blas;

import java.io.Serial;
import org.diffeo4j.simd.Matrix;

/** Thrown when a matrix has no Cholesky factorization in its precision. */
public final class NotPositiveDefiniteException extends ArithmeticException {
    @Serial
    private static final long serialVersionUID = 1;

    NotPositiveDefiniteException(Matrix matrix, int row) {
        super(
                "the %s matrix is not positive definite at row %d; check that its elements are finite, and add jitter to its diagonal"
                        .formatted(matrix, row));
    }
}
