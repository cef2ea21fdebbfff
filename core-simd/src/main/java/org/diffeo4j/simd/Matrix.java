package org.diffeo4j.simd;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;

/**
 * A two-dimensional view of off-heap memory, in row-major order or the transpose of it. Views share their elements, and
 * are valid until the arena of their segment is closed.
 *
 * <p>Indices start at 0. Elements may be NaN or infinite, and values stored in a float32 matrix are rounded to float.
 */
public final class Matrix {
    static final int CACHE_LINE_BYTES = 64;

    private final MemorySegment segment;
    private final Precision precision;
    private final long offset;
    private final int rowCount;
    private final int columnCount;
    private final int stride;
    private final boolean transposed;
    private final Storage storage;
    private final long rowStep;
    private final long address;

    /** What the loops may assume about the memory adjacent to the elements. */
    enum Storage {
        /** Caller-allocated memory: every access is bounds-checked. */
        CALLER,
        /** Workspace memory: a vector load may extend past the end of a row. */
        WORKSPACE,
        /** Workspace memory in which the rest of each row's last vector is padding that may be overwritten. */
        PADDED
    }

    private Matrix(
            MemorySegment segment,
            Precision precision,
            long offset,
            int rowCount,
            int columnCount,
            int stride,
            boolean transposed,
            Storage storage) {
        this.segment = segment;
        this.precision = precision;
        this.offset = offset;
        this.rowCount = rowCount;
        this.columnCount = columnCount;
        this.stride = stride;
        this.transposed = transposed;
        this.storage = storage;
        rowStep = (transposed ? 1L : stride) * precision.bytes();
        address = segment.address() + offset;
    }

    /**
     * Allocates a contiguous matrix of zeros. If the arena is confined, operations on it are single-threaded.
     *
     * @throws IllegalArgumentException if a dimension is negative
     */
    public static Matrix allocate(Arena arena, Precision precision, int rowCount, int columnCount) {
        return wrap(
                arena.allocate(computeByteSize(precision, rowCount, columnCount), CACHE_LINE_BYTES),
                precision,
                rowCount,
                columnCount);
    }

    /**
     * Returns a contiguous copy of {@code rows}, which is 0 x 0 if the array is empty.
     *
     * @throws IllegalArgumentException if the rows differ in length
     */
    public static Matrix copyOf(Arena arena, Precision precision, double[][] rows) {
        return allocate(arena, precision, rows.length, rows.length == 0 ? 0 : rows[0].length)
                .setAll(rows);
    }

    /**
     * Views a native or mapped segment as contiguous rows in native byte order, without copying it.
     *
     * @throws IllegalArgumentException if a dimension is negative, or the segment is on the heap or too small
     */
    public static Matrix wrap(MemorySegment segment, Precision precision, int rowCount, int columnCount) {
        long byteSize = computeByteSize(precision, rowCount, columnCount);
        if (!segment.isNative()) {
            throw new IllegalArgumentException("segment must be off-heap; copy it into an arena first");
        }
        if (segment.byteSize() < byteSize) {
            throw new IllegalArgumentException("%d x %d elements of %s need %d bytes, but the segment has %d"
                    .formatted(rowCount, columnCount, precision, byteSize, segment.byteSize()));
        }
        return new Matrix(segment, precision, 0, rowCount, columnCount, columnCount, false, Storage.CALLER);
    }

    /** Views workspace memory as rows that start on a vector boundary and end with padding. */
    static Matrix wrapPadded(MemorySegment segment, Precision precision, int rowCount, int columnCount, int stride) {
        return new Matrix(segment, precision, 0, rowCount, columnCount, stride, false, Storage.PADDED);
    }

    private static long computeByteSize(Precision precision, int rowCount, int columnCount) {
        if (rowCount < 0 || columnCount < 0) {
            throw new IllegalArgumentException(
                    "dimensions must be at least 0, but were " + rowCount + " x " + columnCount);
        }
        return Math.multiplyExact((long) rowCount * columnCount, precision.bytes());
    }

    public int rows() {
        return rowCount;
    }

    public int columns() {
        return columnCount;
    }

    public Precision precision() {
        return precision;
    }

    /** Returns the backing memory, starting at this view's first element. */
    public MemorySegment segment() {
        return segment.asSlice(offset);
    }

    /** Returns the distance between stored rows, in elements: the leading dimension in BLAS. */
    public int stride() {
        return stride;
    }

    /** Returns whether this view's columns, rather than its rows, are contiguous. */
    public boolean isTransposed() {
        return transposed;
    }

    /** Returns the transpose as a view, without copying. */
    public Matrix transpose() {
        return new Matrix(segment, precision, offset, columnCount, rowCount, stride, !transposed, getUnpaddedStorage());
    }

    /**
     * Returns a view of the rows from {@code from}, inclusive, to {@code to}, exclusive.
     *
     * @throws IndexOutOfBoundsException unless {@code 0 <= from <= to <= rows()}
     */
    public Matrix rows(int from, int to) {
        Objects.checkFromToIndex(from, to, rowCount);
        return new Matrix(
                segment, precision, getElementOffset(from, 0), to - from, columnCount, stride, transposed, storage);
    }

    /**
     * Returns a view of the columns from {@code from}, inclusive, to {@code to}, exclusive.
     *
     * @throws IndexOutOfBoundsException unless {@code 0 <= from <= to <= columns()}
     */
    public Matrix columns(int from, int to) {
        Objects.checkFromToIndex(from, to, columnCount);
        Storage viewStorage = to - from == columnCount ? storage : getUnpaddedStorage();
        return new Matrix(
                segment, precision, getElementOffset(0, from), rowCount, to - from, stride, transposed, viewStorage);
    }

    /** Returns a view, for reading only, that repeats this matrix's single row. */
    Matrix broadcastRow(int repeatCount) {
        return new Matrix(segment, precision, offset, repeatCount, columnCount, 0, false, getUnpaddedStorage());
    }

    /** Returns the first {@code width} columns of a scratch matrix, whose other elements become padding. */
    Matrix truncateColumns(int width) {
        return new Matrix(segment, precision, offset, rowCount, width, stride, false, storage);
    }

    /** Reuses this padded matrix's memory for a smaller matrix with the minimum vector-aligned stride. */
    Matrix asTile(int height, int width) {
        Objects.checkFromToIndex(0, height, rowCount);
        Objects.checkFromToIndex(0, width, columnCount);
        return new Matrix(
                segment,
                precision,
                offset,
                height,
                width,
                SimdRuntime.roundUpToVectors(precision, width),
                false,
                storage);
    }

    /**
     * Returns one element.
     *
     * @throws IndexOutOfBoundsException if {@code row} or {@code column} is out of range
     */
    public double get(int row, int column) {
        long byteOffset = getElementOffset(Objects.checkIndex(row, rowCount), Objects.checkIndex(column, columnCount));
        return precision == Precision.FLOAT32
                ? segment.get(JAVA_FLOAT_UNALIGNED, byteOffset)
                : segment.get(JAVA_DOUBLE_UNALIGNED, byteOffset);
    }

    /**
     * Sets one element.
     *
     * @throws IndexOutOfBoundsException if {@code row} or {@code column} is out of range
     */
    public void set(int row, int column, double value) {
        long byteOffset = getElementOffset(Objects.checkIndex(row, rowCount), Objects.checkIndex(column, columnCount));
        if (precision == Precision.FLOAT32) {
            segment.set(JAVA_FLOAT_UNALIGNED, byteOffset, (float) value);
        } else {
            segment.set(JAVA_DOUBLE_UNALIGNED, byteOffset, value);
        }
    }

    /**
     * Returns a copy of the elements in row-major order.
     *
     * @throws ArithmeticException if there are more than {@link Integer#MAX_VALUE} elements
     */
    public double[] toArray() {
        double[] elements = new double[Math.multiplyExact(rowCount, columnCount)];
        if (transposed) {
            return transposeArray(transpose().toArray(), columnCount, rowCount, elements);
        }
        float[] floatRow = new float[precision == Precision.FLOAT32 ? columnCount : 0];
        for (int row = 0; row < rowCount; row++) {
            if (precision == Precision.FLOAT64) {
                MemorySegment.copy(
                        segment,
                        JAVA_DOUBLE_UNALIGNED,
                        getElementOffset(row, 0),
                        elements,
                        row * columnCount,
                        columnCount);
            } else {
                MemorySegment.copy(segment, JAVA_FLOAT_UNALIGNED, getElementOffset(row, 0), floatRow, 0, columnCount);
                for (int column = 0; column < columnCount; column++) {
                    elements[row * columnCount + column] = floatRow[column];
                }
            }
        }
        return elements;
    }

    /** Returns a copy of the elements, as one array per row. */
    public double[][] toRows() {
        double[][] result = new double[rowCount][];
        // Copy in blocks of rows, because the whole matrix may not fit in one array.
        for (int from = 0, to; from < rowCount; from = to) {
            to = from + Math.min(64, rowCount - from);
            double[] elements = rows(from, to).toArray();
            for (int row = from; row < to; row++) {
                result[row] = Arrays.copyOfRange(elements, (row - from) * columnCount, (row - from + 1) * columnCount);
            }
        }
        return result;
    }

    /**
     * Copies the elements from a row-major array, and returns this matrix.
     *
     * @throws IllegalArgumentException if the array's length is not {@code rows() * columns()}
     */
    public Matrix setAll(double[] elements) {
        if (elements.length != (long) rowCount * columnCount) {
            throw new IllegalArgumentException("elements must have length %d for a %s matrix, but had %d"
                    .formatted((long) rowCount * columnCount, this, elements.length));
        }
        if (transposed) {
            transpose().setAll(transposeArray(elements, rowCount, columnCount, new double[elements.length]));
            return this;
        }
        float[] floatRow = new float[precision == Precision.FLOAT32 ? columnCount : 0];
        for (int row = 0; row < rowCount; row++) {
            if (precision == Precision.FLOAT64) {
                MemorySegment.copy(
                        elements,
                        row * columnCount,
                        segment,
                        JAVA_DOUBLE_UNALIGNED,
                        getElementOffset(row, 0),
                        columnCount);
            } else {
                for (int column = 0; column < columnCount; column++) {
                    floatRow[column] = (float) elements[row * columnCount + column];
                }
                MemorySegment.copy(floatRow, 0, segment, JAVA_FLOAT_UNALIGNED, getElementOffset(row, 0), columnCount);
            }
        }
        return this;
    }

    /**
     * Copies the elements from one array per row, and returns this matrix.
     *
     * @throws IllegalArgumentException if {@code values} does not have this matrix's shape
     */
    public Matrix setAll(double[][] values) {
        if (values.length != rowCount) {
            throw new IllegalArgumentException("values must have " + rowCount + " rows, but had " + values.length);
        }
        for (int row = 0; row < rowCount; row++) {
            if (values[row].length != columnCount) {
                throw new IllegalArgumentException(
                        "row %d has %d columns, not %d".formatted(row, values[row].length, columnCount));
            }
            rows(row, row + 1).setAll(values[row]);
        }
        return this;
    }

    @Override
    public String toString() {
        return rowCount + " x " + columnCount + " " + precision;
    }

    /** Returns the whole segment, in which the first element is at {@link #getOffset()}. */
    MemorySegment getBaseSegment() {
        return segment;
    }

    long getOffset() {
        return offset;
    }

    long getAddress() {
        return address;
    }

    Storage getStorage() {
        return storage;
    }

    /** Returns the distance between consecutive rows, in bytes. */
    long getRowStep() {
        return rowStep;
    }

    /** Returns the distance between consecutive columns, in bytes. */
    long getColumnStep() {
        return (transposed ? stride : 1L) * precision.bytes();
    }

    /** Sets a padded matrix to zero. */
    void clear() {
        segment.asSlice(offset, rowCount * getRowStep()).fill((byte) 0);
    }

    void requireShape(String name, int height, int width) {
        if (rowCount != height || columnCount != width) {
            throw new IllegalArgumentException(
                    "%s must be %d x %d, but was %d x %d".formatted(name, height, width, rowCount, columnCount));
        }
    }

    private static double[] transposeArray(double[] source, int height, int width, double[] target) {
        for (int i = 0; i < height; i++) {
            for (int j = 0; j < width; j++) {
                target[j * height + i] = source[i * width + j];
            }
        }
        return target;
    }

    private Storage getUnpaddedStorage() {
        return storage == Storage.CALLER ? Storage.CALLER : Storage.WORKSPACE;
    }

    private long getElementOffset(int row, int column) {
        return offset + (transposed ? (long) column * stride + row : (long) row * stride + column) * precision.bytes();
    }
}
