package org.diffeo4j.internal.gp;

import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.blas.Triangles;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.Matrix;

/**
 * A Cholesky factor stored on the heap in half the memory of a full matrix, and copied off-heap one panel at a time.
 *
 * @param panels blocks of consecutive rows, each extending to the diagonal element of its last row
 */
record PackedCholeskyFactor(List<Tensor> panels) {
    private static final int PANEL_ROWS = 128;

    PackedCholeskyFactor {
        panels = List.copyOf(panels);
        int order = 0;
        for (Tensor panel : panels) {
            if (panel.rowCount() == 0 || panel.columnCount() != (long) order + panel.rowCount()) {
                throw new IllegalArgumentException(
                        "the Cholesky panel at row %d must be non-empty and end at the diagonal, but was %d x %d"
                                .formatted(order, panel.rowCount(), panel.columnCount()));
            }
            for (int i = 0; i < panel.rowCount(); i++, order++) {
                if (!(panel.values()[i * panel.columnCount() + order] > 0)) {
                    throw new IllegalArgumentException("Cholesky diagonal element %d must be positive, but was %s"
                            .formatted(order, panel.values()[i * panel.columnCount() + order]));
                }
            }
        }
    }

    /** Copies the lower triangle of {@code lower}, zeroing the elements above the diagonal within each panel. */
    static PackedCholeskyFactor of(Matrix lower) {
        List<Tensor> panels = new ArrayList<>();
        for (int from = 0, to; from < lower.rows(); from = to) {
            to = Math.min(lower.rows(), from + PANEL_ROWS);
            Matrix panel = lower.rows(from, to).columns(0, to);
            for (int i = 0; i < panel.rows(); i++) {
                clearRowAfterColumn(panel, i, from + i);
            }
            panels.add(Tensor.of(panel));
        }
        return new PackedCholeskyFactor(panels);
    }

    int getOrder() {
        return panels.isEmpty() ? 0 : panels.getLast().columnCount();
    }

    /** Overwrites b with L⁻¹b. */
    void solveInPlace(Triangles triangles, Buffer buffer, Matrix b) {
        // Growing a buffer does not release its previous memory, so allocate the maximum size first.
        buffer.asMatrix(Math.min(PANEL_ROWS, getOrder()), getOrder());
        for (Tensor tensor : panels) {
            int to = tensor.columnCount(), from = to - tensor.rowCount();
            Matrix panel = tensor.copyTo(buffer.asMatrix(tensor.rowCount(), to));
            triangles.subtractProduct(panel.columns(0, from), b.rows(0, from), b.rows(from, to));
            triangles.solveTriangular(panel.columns(from, to), b.rows(from, to));
        }
    }

    /** Sets the elements of {@code row} after {@code column} to 0. */
    static void clearRowAfterColumn(Matrix matrix, int row, int column) {
        long elementBytes = matrix.precision().bytes();
        matrix.rows(row, row + 1)
                .segment()
                .asSlice((column + 1) * elementBytes, (matrix.columns() - column - 1) * elementBytes)
                .fill((byte) 0);
    }
}
