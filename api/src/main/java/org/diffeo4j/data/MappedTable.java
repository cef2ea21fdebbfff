package org.diffeo4j.data;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.diffeo4j.simd.Precision;
import org.jspecify.annotations.Nullable;

/**
 * An off-heap table, backed by a memory-mapped file or a caller's segment. Cells are stored in row-major order and
 * native byte order, with NaN for a missing value. It is thread-safe if its segment is accessible by all threads.
 */
public final class MappedTable implements RowStore, AutoCloseable {
    private final MemorySegment segment;
    private final Precision precision;
    private final List<Input> columns;
    private final long rowCount;
    private final @Nullable Arena arena;

    /** The cells of a text column are indices into its categories. */
    private MappedTable(MemorySegment segment, Precision precision, List<Input> columns, @Nullable Arena arena) {
        this.segment = segment;
        this.precision = precision;
        this.columns = columns;
        this.arena = arena;
        rowCount = segment.byteSize() / ((long) columns.size() * precision.bytes());
    }

    /**
     * Views a whole segment as numeric columns, without copying it. The caller remains responsible for freeing it.
     *
     * @throws IllegalArgumentException if {@code columnNames} is empty or has duplicates, or the segment's size is not
     *     a multiple of the row size
     */
    public static MappedTable wrap(MemorySegment segment, Precision precision, List<String> columnNames) {
        return new MappedTable(
                segment, precision, createNumericColumns(columnNames, precision, segment.byteSize()), null);
    }

    /**
     * Maps, read-only, a headerless file of numeric columns, such as one written by NumPy's {@code tofile}.
     *
     * @throws IllegalArgumentException if {@code columnNames} is empty or has duplicates, or the file's size is not a
     *     multiple of the row size
     * @throws IOException if the file cannot be opened or mapped
     */
    public static MappedTable map(Path file, Precision precision, List<String> columnNames) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            return map(channel, precision, createNumericColumns(columnNames, precision, channel.size()));
        }
    }

    /**
     * Reads {@code source} once into a temporary file, at 8 bytes per cell, and maps it. The file is deleted when the
     * table is closed or the process exits.
     *
     * @param directory an existing, writable directory for the temporary file
     * @throws IllegalArgumentException if the source supplies no chunk, its chunks differ in column names or types, or
     *     a text column has more than 1,000,000 distinct values
     * @throws IOException if the file cannot be created or written
     * @throws java.util.concurrent.CancellationException if the thread is interrupted while writing the file
     */
    public static MappedTable copyOf(RowSource source, Path directory) throws IOException {
        try (SpillWriter writer = new SpillWriter(directory)) {
            source.forEachChunk(writer::append);
            return map(writer.flushAndGetChannel(), Precision.FLOAT64, writer.getColumns());
        } catch (UncheckedIOException exception) {
            throw exception.getCause();
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // close() closes the arena.
    private static MappedTable map(FileChannel channel, Precision precision, List<Input> columns) throws IOException {
        Arena arena = Arena.ofShared();
        try {
            MemorySegment segment = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
            return new MappedTable(segment, precision, columns, arena);
        } catch (IOException | RuntimeException exception) {
            arena.close();
            throw exception;
        }
    }

    private static List<Input> createNumericColumns(List<String> columnNames, Precision precision, long byteSize) {
        if (columnNames.isEmpty() || columnNames.stream().distinct().count() < columnNames.size()) {
            throw new IllegalArgumentException(
                    "columnNames must be non-empty and distinct, but had %d names, of which %d were distinct"
                            .formatted(
                                    columnNames.size(),
                                    columnNames.stream().distinct().count()));
        }
        long rowBytes = (long) columnNames.size() * precision.bytes();
        if (byteSize % rowBytes != 0) {
            throw new IllegalArgumentException(
                    "the size must be a multiple of the row size, but was %d bytes for rows of %d %s cells; check columnNames and precision"
                            .formatted(byteSize, columnNames.size(), precision));
        }
        return columnNames.stream()
                .map(name -> new Input(name, Input.Kind.NUMBER, List.of()))
                .toList();
    }

    @Override
    public long rowCount() {
        return rowCount;
    }

    /**
     * {@inheritDoc}
     *
     * @throws IllegalArgumentException if a selected cell is infinite
     * @throws IllegalStateException if a row is read after the backing memory was freed or unmapped
     */
    @Override
    public Table select(long[] rowIndices) {
        double[][] values = new double[columns.size()][rowIndices.length];
        for (int i = 0; i < rowIndices.length; i++) {
            readRow(Objects.checkIndex(rowIndices[i], rowCount), values, i);
        }
        return Table.of(IntStream.range(0, values.length)
                .mapToObj(k -> decodeColumn(columns.get(k), values[k]))
                .toList());
    }

    /** Unmaps the file, if there is one; closing again has no effect. No fit may still be reading the table. */
    @Override
    public void close() {
        if (arena != null && arena.scope().isAlive()) {
            arena.close();
        }
    }

    private void readRow(long row, double[][] values, int targetIndex) {
        long firstCellIndex = row * values.length;
        for (int k = 0; k < values.length; k++) {
            double value = precision == Precision.FLOAT32
                    ? segment.getAtIndex(JAVA_FLOAT_UNALIGNED, firstCellIndex + k)
                    : segment.getAtIndex(JAVA_DOUBLE_UNALIGNED, firstCellIndex + k);
            if (Double.isInfinite(value)) {
                throw new IllegalArgumentException("row %d, column \"%s\": %s is not a finite number"
                        .formatted(row, columns.get(k).name(), value));
            }
            values[k][targetIndex] = value;
        }
    }

    private static Column decodeColumn(Input input, double[] values) {
        if (input.kind() == Input.Kind.NUMBER) {
            return new Column.Numbers(input.name(), values);
        }
        @Nullable String[] text = new String[values.length];
        for (int i = 0; i < text.length; i++) {
            text[i] = Double.isNaN(values[i]) ? null : input.categories().get((int) values[i]);
        }
        return new Column.Text(input.name(), text);
    }
}
