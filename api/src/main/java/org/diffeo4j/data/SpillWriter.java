package org.diffeo4j.data;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;

/** Writes tables to a temporary file in the layout of a {@link MappedTable}. */
final class SpillWriter implements Closeable {
    /** Limits heap use, because the category strings are not written to the file. */
    private static final int MAX_CATEGORIES = 1_000_000;

    private static final int BUFFER_BYTES = 1 << 20;

    private final Path directory;
    private final FileChannel channel;
    private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES).order(ByteOrder.nativeOrder());
    private final List<Map<String, Integer>> categories = new ArrayList<>();
    private List<Column> schema = List.of();
    private long rowCount;

    SpillWriter(Path directory) throws IOException {
        this.directory = directory;
        try {
            // On Unix this unlinks the file immediately, so it is deleted even if the process is killed.
            channel = FileChannel.open(
                    Files.createTempFile(directory, "diffeo4j-", ".rows"), READ, WRITE, DELETE_ON_CLOSE);
        } catch (IOException exception) {
            throw new IOException(
                    "no temporary file can be created in " + directory + "; choose an existing, writable directory",
                    exception);
        }
    }

    void append(Table chunk) {
        if (schema.isEmpty()) {
            schema = chunk.select(new int[0]).columns();
            schema.forEach(_ -> categories.add(new LinkedHashMap<>()));
        }
        if (chunk.columns().size() != schema.size()) {
            throw new IllegalArgumentException("the chunk at row %d has %d columns, but the first had %d"
                    .formatted(rowCount, chunk.columns().size(), schema.size()));
        }
        double[][] values = new double[schema.size()][];
        Arrays.setAll(values, k -> encodeColumn(k, chunk.column(schema.get(k).name())));
        for (int row = 0; row < chunk.rows(); row++) {
            writeRow(values, row);
        }
        rowCount += chunk.rows();
    }

    /** Flushes the buffered rows, and returns the file's channel. */
    FileChannel flushAndGetChannel() {
        flush();
        return channel;
    }

    List<Input> getColumns() {
        if (schema.isEmpty()) {
            throw new IllegalArgumentException("there are no rows");
        }
        return IntStream.range(0, schema.size())
                .mapToObj(k -> new Input(
                        schema.get(k).name(),
                        schema.get(k) instanceof Column.Text ? Input.Kind.TEXT : Input.Kind.NUMBER,
                        List.copyOf(categories.get(k).keySet())))
                .toList();
    }

    /** Closes the channel. Existing memory mappings remain valid. */
    @Override
    public void close() throws IOException {
        channel.close();
    }

    private double[] encodeColumn(int columnIndex, Column column) {
        if (!column.getClass().equals(schema.get(columnIndex).getClass())) {
            throw new IllegalArgumentException("column \"%s\" holds text in one chunk and numbers in another, at row %d"
                    .formatted(column.name(), rowCount));
        }
        return switch (column) {
            case Column.Numbers numbers -> numbers.values();
            case Column.Text text -> encodeCategories(text, categories.get(columnIndex));
        };
    }

    private static double[] encodeCategories(Column.Text column, Map<String, Integer> categoryIndices) {
        double[] indices = new double[column.rows()];
        for (int row = 0; row < indices.length; row++) {
            String text = column.values()[row];
            indices[row] =
                    text == null ? Double.NaN : categoryIndices.computeIfAbsent(text, _ -> categoryIndices.size());
        }
        if (categoryIndices.size() > MAX_CATEGORIES) {
            throw new IllegalArgumentException(
                    "column \"%s\" has more than %d distinct values; merge categories, or exclude the column"
                            .formatted(column.name(), MAX_CATEGORIES));
        }
        return indices;
    }

    private void writeRow(double[][] values, int row) {
        for (double[] column : values) {
            if (!buffer.hasRemaining()) {
                flush();
            }
            buffer.putDouble(column[row]);
        }
    }

    /** Writes through the channel, because with a memory mapping a full disk would cause a crash, not an exception. */
    private void flush() {
        try {
            for (buffer.flip(); buffer.hasRemaining(); ) {
                channel.write(buffer);
            }
            buffer.clear();
        } catch (ClosedByInterruptException exception) {
            throw new CancellationException("reading the rows was interrupted");
        } catch (IOException exception) {
            throw new UncheckedIOException(new IOException(
                    "cannot write the rows to a temporary file in %s: %s; free 8 bytes for each cell, or choose another directory"
                            .formatted(directory, exception.getMessage()),
                    exception));
        }
    }
}
