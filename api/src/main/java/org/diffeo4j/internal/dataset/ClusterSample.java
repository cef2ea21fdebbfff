package org.diffeo4j.internal.dataset;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;

/**
 * The rows selected by a {@link HashSampler}, in serializable form.
 *
 * @param rowIndices the cluster-wide index of each row
 * @param columns a {@code double[]} or {@code String[]} for each column
 */
public record ClusterSample(long[] rowIndices, Serializable[] columns) implements Serializable {
    public static ClusterSample samplePartition(
            int partition, Iterator<Table> chunks, Table template, TrainingSchema schema, HashSampler sampler) {
        List<ClusterSample> samples = new ArrayList<>(List.of(of(template, new long[0])));
        for (long nextRow = ColumnStatistics.getBaseRowIndex(partition); chunks.hasNext(); ) {
            Table chunk = chunks.next();
            double[] weights = schema.readWeights(chunk, 0);
            long firstRow = nextRow;
            int[] sampledRows = IntStream.range(0, chunk.rows())
                    .filter(row -> weights[row] > 0 && sampler.isSampled(firstRow + row))
                    .toArray();
            if (sampledRows.length > 0) {
                samples.add(of(
                        chunk.select(sampledRows),
                        Arrays.stream(sampledRows)
                                .mapToLong(row -> firstRow + row)
                                .toArray()));
            }
            nextRow += chunk.rows();
        }
        return mergeSamples(samples);
    }

    public static ClusterSample mergeSamples(List<ClusterSample> samples) {
        Serializable[] columns = samples.getFirst().columns.clone();
        for (int k = 0; k < columns.length; k++) {
            int columnIndex = k;
            var arrays = samples.stream().map(sample -> sample.columns[columnIndex]);
            columns[k] = columns[k] instanceof double[]
                    ? arrays.flatMapToDouble(array -> Arrays.stream((double[]) array))
                            .toArray()
                    : arrays.flatMap(array -> Arrays.stream((String[]) array)).toArray(String[]::new);
        }
        return new ClusterSample(
                samples.stream()
                        .flatMapToLong(sample -> Arrays.stream(sample.rowIndices))
                        .toArray(),
                columns);
    }

    /** Returns the rows as a table with the column names of {@code template}. */
    public Table toTable(Table template) {
        Table.Builder table = Table.builder();
        List<Column> templateColumns = template.columns();
        for (int k = 0; k < columns.length; k++) {
            if (columns[k] instanceof double[] values) {
                table.numbers(templateColumns.get(k).name(), values);
            } else {
                table.text(templateColumns.get(k).name(), (String[]) columns[k]);
            }
        }
        return table.build();
    }

    private static ClusterSample of(Table table, long[] rowIndices) {
        return new ClusterSample(
                rowIndices,
                table.columns().stream()
                        .<Serializable>map(column -> switch (column) {
                            case Column.Numbers typedColumn -> typedColumn.values();
                            case Column.Text typedColumn -> typedColumn.values();
                        })
                        .toArray(Serializable[]::new));
    }
}
