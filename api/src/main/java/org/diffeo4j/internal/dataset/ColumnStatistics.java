package org.diffeo4j.internal.dataset;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.diffeo4j.data.Table;
import org.jspecify.annotations.Nullable;

/** The statistics collected by the first pass over a distributed dataset. */
public record ColumnStatistics(DatasetScanner scanner, RareValueRows rareValueRows) implements Serializable {
    /**
     * Returns the index of a partition's first row. Indices are not contiguous, because partition sizes are unknown.
     */
    public static long getBaseRowIndex(int partition) {
        return (long) partition << 40;
    }

    public static ColumnStatistics of(
            int partition, Iterator<Table> chunks, TrainingSchema schema, @Nullable String labelColumn) {
        ColumnStatistics statistics =
                new ColumnStatistics(new DatasetScanner(labelColumn, getBaseRowIndex(partition)), new RareValueRows());
        try {
            chunks.forEachRemaining(chunk -> {
                long firstRow = statistics.scanner.getNextRowIndex();
                statistics.rareValueRows.scanChunk(chunk, statistics.scanner.scanChunk(chunk, schema), firstRow);
            });
        } catch (IllegalArgumentException exception) {
            throw new IllegalArgumentException("partition " + partition + ", " + exception.getMessage(), exception);
        }
        return statistics;
    }

    public static ColumnStatistics mergeStatistics(List<ColumnStatistics> partitionStatistics) {
        ColumnStatistics merged = partitionStatistics.getFirst();
        for (ColumnStatistics next : partitionStatistics.subList(1, partitionStatistics.size())) {
            merged.scanner.mergeFrom(next.scanner);
            merged.rareValueRows.mergeFrom(next.rareValueRows);
        }
        return merged;
    }
}
