package org.diffeo4j.simd;

/** A matrix with one row per control, stored twice: row-major, and in transposed blocks with one control per lane. */
final class PackedMatrix {
    private final Loops loops;
    private final Buffer rowBuffer;
    private final Buffer columnBuffer;
    private Matrix rows;
    private Matrix columns;

    PackedMatrix(Workspace workspace) {
        loops = workspace.getLoops();
        rowBuffer = workspace.buffer();
        columnBuffer = workspace.buffer();
        rows = rowBuffer.asMatrix(0, 0);
        columns = rows;
    }

    void resize(Tiling tiling, int dimension) {
        rows = rowBuffer.asMatrix(tiling.controlCount(), dimension);
        columns =
                columnBuffer.asMatrix(Math.multiplyExact(tiling.getControlBlockCount(), dimension), tiling.tileWidth());
    }

    Matrix getRows(int from, int to) {
        return rows.rows(from, to);
    }

    /**
     * Returns the transpose of {@link #getRows(int, int)}, for a range that starts at a block boundary and ends within
     * that block.
     */
    Matrix getColumns(int from, int to) {
        int firstRow = from / columns.columns() * rows.columns();
        return columns.rows(firstRow, firstRow + rows.columns()).columns(0, to - from);
    }

    void fillRows(Matrix source, int from, int to) {
        loops.copy(source.rows(from, to), getRows(from, to));
    }

    void fillColumns(int from, int to) {
        loops.copy(getRows(from, to).transpose(), getColumns(from, to));
    }
}
