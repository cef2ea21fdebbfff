package org.diffeo4j.simd;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static org.diffeo4j.simd.MatrixAddressing.SEGMENTS;
import static org.diffeo4j.simd.MatrixAddressing.getRowOffset;
import static org.diffeo4j.simd.MatrixAddressing.maskOffset;

import java.lang.foreign.MemorySegment;

/**
 * Immutable, equal-length lists of coordinate indices into a row, such as the neighborhood of each pixel. Gathering
 * copies each patch to a separate row, so that one {@link KernelSum} processes all patches.
 */
public final class PatchIndices {
    private final int dimension;
    private final int width;
    private final int[] coordinates;

    /**
     * Creates patches from a copy of their concatenated coordinate indices.
     *
     * @param dimension the length of a row
     * @param width the number of coordinates per patch, at least 1
     * @param coordinates indices in [0, {@code dimension}), which may repeat; its length must be a positive multiple of
     *     {@code width}
     * @throws IllegalArgumentException if an argument is out of range
     */
    public PatchIndices(int dimension, int width, int[] coordinates) {
        if (width < 1 || coordinates.length == 0 || coordinates.length % width != 0) {
            throw new IllegalArgumentException(
                    "width must be at least 1 and coordinates.length a positive multiple of it, but they were " + width
                            + " and " + coordinates.length);
        }
        this.dimension = dimension;
        this.width = width;
        this.coordinates = coordinates.clone();
        for (int coordinate : this.coordinates) {
            if (coordinate < 0 || coordinate >= dimension) {
                throw new IllegalArgumentException(
                        "a coordinate must be between 0 and " + (dimension - 1) + ", but was " + coordinate);
            }
        }
    }

    public int getDimension() {
        return dimension;
    }

    public int getWidth() {
        return width;
    }

    public int getPatchCount() {
        return coordinates.length / width;
    }

    /** Returns a copy of the concatenated coordinate indices. */
    public int[] getCoordinates() {
        return coordinates.clone();
    }

    /** Copies one patch of {@code row} to the first {@link #getWidth()} elements of {@code out}. */
    public void gather(double[] row, int patchIndex, double[] out) {
        for (int k = 0; k < width; k++) {
            out[k] = row[coordinates[patchIndex * width + k]];
        }
    }

    /** Adds the first {@link #getWidth()} elements of {@code values} to one patch of {@code row}. */
    public void scatter(double[] values, int patchIndex, double[] row) {
        for (int k = 0; k < width; k++) {
            row[coordinates[patchIndex * width + k]] += values[k];
        }
    }

    /**
     * Returns a matrix in {@code buffer} whose row {@code i * getPatchCount() + j} is patch j of row i.
     *
     * @throws IllegalArgumentException if {@code rows} is transposed or does not have {@link #getDimension()} columns, or
     *     if {@code rows} or {@code buffer} does not belong to the workspace
     */
    public Matrix gather(Workspace workspace, Matrix rows, Buffer buffer) {
        Matrix patches = buffer.asMatrix(Math.multiplyExact(rows.rows(), getPatchCount()), width);
        gatherOrScatter(workspace, rows, patches, true);
        return patches;
    }

    /**
     * Adds each patch to the coordinates that it would be gathered from: the adjoint of gathering.
     *
     * @throws IllegalArgumentException if a matrix has the wrong shape, is transposed or does not belong to the
     *     workspace
     */
    public void scatter(Workspace workspace, Matrix patches, Matrix rows) {
        gatherOrScatter(workspace, rows, patches, false);
    }

    private void gatherOrScatter(Workspace workspace, Matrix rows, Matrix patches, boolean gather) {
        rows.requireShape("rows", rows.rows(), dimension);
        patches.requireShape("patches", Math.multiplyExact(rows.rows(), getPatchCount()), width);
        if (!workspace.isOwnerOf(rows)
                || !workspace.isOwnerOf(patches)
                || rows.isTransposed()
                || patches.isTransposed()) {
            throw new IllegalArgumentException(
                    "rows and patches must belong to the workspace and must not be transposed");
        }
        boolean isFloat32 = workspace.precision() == Precision.FLOAT32;
        int patchCount = getPatchCount();
        workspace.forRows(rows.rows(), 30L * coordinates.length, (from, to) -> {
            for (int i = from; i < to; i++) {
                if (gather) {
                    gatherRow(rows, i, patches, patchCount, isFloat32);
                } else {
                    scatterRow(rows, i, patches, patchCount, isFloat32);
                }
            }
        });
    }

    private void gatherRow(Matrix rows, int i, Matrix patches, int patchCount, boolean isFloat32) {
        MemorySegment source = SEGMENTS.of(rows), target = SEGMENTS.of(patches);
        long rowOffset = getRowOffset(rows, i), elementBytes = isFloat32 ? Float.BYTES : Double.BYTES;
        for (int patchIndex = 0, k = 0; patchIndex < patchCount; patchIndex++) {
            long patchOffset = getRowOffset(patches, i * patchCount + patchIndex);
            for (int end = k + width; k < end; k++, patchOffset += elementBytes) {
                long elementOffset = maskOffset(rowOffset + coordinates[k] * elementBytes);
                if (isFloat32) {
                    target.set(
                            JAVA_FLOAT_UNALIGNED,
                            maskOffset(patchOffset),
                            source.get(JAVA_FLOAT_UNALIGNED, elementOffset));
                } else {
                    target.set(
                            JAVA_DOUBLE_UNALIGNED,
                            maskOffset(patchOffset),
                            source.get(JAVA_DOUBLE_UNALIGNED, elementOffset));
                }
            }
        }
    }

    private void scatterRow(Matrix rows, int i, Matrix patches, int patchCount, boolean isFloat32) {
        MemorySegment source = SEGMENTS.of(patches), target = SEGMENTS.of(rows);
        long rowOffset = getRowOffset(rows, i), elementBytes = isFloat32 ? Float.BYTES : Double.BYTES;
        for (int patchIndex = 0, k = 0; patchIndex < patchCount; patchIndex++) {
            long patchOffset = getRowOffset(patches, i * patchCount + patchIndex);
            for (int end = k + width; k < end; k++, patchOffset += elementBytes) {
                long elementOffset = maskOffset(rowOffset + coordinates[k] * elementBytes);
                if (isFloat32) {
                    float term = source.get(JAVA_FLOAT_UNALIGNED, maskOffset(patchOffset));
                    target.set(
                            JAVA_FLOAT_UNALIGNED,
                            elementOffset,
                            target.get(JAVA_FLOAT_UNALIGNED, elementOffset) + term);
                } else {
                    double term = source.get(JAVA_DOUBLE_UNALIGNED, maskOffset(patchOffset));
                    target.set(
                            JAVA_DOUBLE_UNALIGNED,
                            elementOffset,
                            target.get(JAVA_DOUBLE_UNALIGNED, elementOffset) + term);
                }
            }
        }
    }
}
