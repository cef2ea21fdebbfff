package org.diffeo4j.cli.command;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.diffeo4j.cli.table.PredictionReader;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;

/** Draws a uniform sample of rows in one pass over chunks, with a result that is independent of the chunk sizes. */
final class ReservoirSampler {
    private final int maxSize;
    private final SplittableRandom random;
    private final List<Column> reservoir = new ArrayList<>();
    private int capacity;
    private long totalRowCount;

    ReservoirSampler(int maxSize, long seed) {
        this.maxSize = maxSize;
        random = new SplittableRandom(seed);
    }

    /** Adds the inputs and targets of all rows of {@code reader}. */
    void addAllRows(PredictionReader reader, Consumer<String> logger) {
        for (PredictionReader.Chunk chunk = reader.readChunk(); chunk != null; chunk = reader.readChunk()) {
            addChunk(chunk.getColumns());
        }
        reader.getMessages().forEach(logger);
        if (totalRowCount == 0) {
            throw new IllegalArgumentException(reader.getFileName() + " has no rows; at least 1 is required");
        }
    }

    /** All chunks must have the same columns. */
    void addChunk(List<Column> chunk) {
        if (reservoir.isEmpty()) {
            reservoir.addAll(chunk);
        }
        long requiredCapacity =
                Math.min(maxSize, totalRowCount + chunk.getFirst().rows());
        if (requiredCapacity > capacity) {
            // The capacity grows geometrically, so that a short, wide file does not allocate a full-size reservoir.
            int[] indices = new int[(int) Math.min(maxSize, 2 * requiredCapacity)];
            Arrays.setAll(indices, index -> index < totalRowCount ? index : 0);
            reservoir.replaceAll(column -> column.select(indices));
            capacity = indices.length;
        }
        for (int row = 0; row < chunk.getFirst().rows(); row++, totalRowCount++) {
            long slot = totalRowCount < maxSize ? totalRowCount : random.nextLong(totalRowCount + 1);
            for (int k = 0; slot < maxSize && k < reservoir.size(); k++) {
                switch (reservoir.get(k)) {
                    case Column.Numbers numbers ->
                        numbers.values()[(int) slot] = ((Column.Numbers) chunk.get(k)).values()[row];
                    case Column.Text text -> text.values()[(int) slot] = ((Column.Text) chunk.get(k)).values()[row];
                }
            }
        }
    }

    long getTotalRowCount() {
        return totalRowCount;
    }

    Table toTable() {
        return Table.of(reservoir)
                .select(IntStream.range(0, (int) Math.min(totalRowCount, maxSize))
                        .toArray());
    }
}
