package org.diffeo4j.blas;

import java.lang.foreign.MemorySegment;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;

/** Converts matrices to BLAS arguments and validates them, because OpenBLAS only prints a warning for invalid ones. */
final class BlasOperands {
    private BlasOperands() {}

    static boolean isFloat32(Matrix matrix) {
        return matrix.precision() == Precision.FLOAT32;
    }

    static boolean isEmpty(Matrix matrix) {
        return matrix.rows() == 0 || matrix.columns() == 0;
    }

    /** BLAS requires at least 1, even for a matrix with no columns. */
    static int getLeadingDimension(Matrix matrix) {
        return Math.max(1, matrix.stride());
    }

    static MemorySegment getInputSegment(Matrix matrix) {
        if (isEmpty(matrix)) {
            return MemorySegment.NULL;
        }
        MemorySegment segment = matrix.segment();
        if ((segment.address() & (matrix.precision().bytes() - 1)) != 0) {
            throw new IllegalArgumentException("the %s matrix is not aligned to %d bytes; copy it into an arena first"
                    .formatted(matrix, matrix.precision().bytes()));
        }
        return segment;
    }

    static MemorySegment getOutputSegment(Matrix matrix) {
        MemorySegment segment = getInputSegment(matrix);
        if (segment.isReadOnly()) {
            throw new IllegalArgumentException(
                    "the " + matrix + " matrix for the result is read-only; copy it into an arena first");
        }
        return segment;
    }

    static void requireRowMajor(Matrix matrix) {
        if (matrix.isTransposed()) {
            throw new IllegalArgumentException(
                    "the " + matrix + " matrix for the result is a transposed view; pass a row-major one");
        }
    }
}
