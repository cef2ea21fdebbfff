package org.diffeo4j.spark;

import java.io.Serializable;
import java.math.BigDecimal;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.ml.linalg.SparseVector;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Row;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.jspecify.annotations.Nullable;

/** Converts Spark rows to the library's tables. */
record RowConverter(List<FieldReader> fieldReaders) implements Serializable {
    private static final double SECONDS_PER_DAY = 86_400;

    /** Reads one field of the rows into one or more columns. */
    sealed interface FieldReader extends Serializable {
        List<String> columnNames();

        List<? extends Column> readColumns(List<Row> rows);
    }

    record NumericFieldReader(String name, int fieldIndex) implements FieldReader {
        @Override
        public List<String> columnNames() {
            return List.of(name);
        }

        @Override
        public List<Column> readColumns(List<Row> rows) {
            double[] values = new double[rows.size()];
            for (int row = 0; row < values.length; row++) {
                values[row] = rejectInfinite(name, toDouble(rows.get(row).get(fieldIndex)));
            }
            return List.of(new Column.Numbers(name, values));
        }
    }

    record TextFieldReader(String name, int fieldIndex) implements FieldReader {
        @Override
        public List<String> columnNames() {
            return List.of(name);
        }

        @Override
        public List<Column> readColumns(List<Row> rows) {
            @Nullable String[] values = new String[rows.size()];
            for (int row = 0; row < values.length; row++) {
                values[row] = toText(rows.get(row).get(fieldIndex));
            }
            return List.of(new Column.Text(name, values));
        }
    }

    /** Reads a vector field into one column per element, named by {@code columnNames}. */
    record VectorFieldReader(String fieldName, int fieldIndex, List<String> columnNames) implements FieldReader {
        @Override
        public List<Column> readColumns(List<Row> rows) {
            double[][] values = new double[columnNames.size()][rows.size()];
            for (int row = 0; row < rows.size(); row++) {
                Vector vector = readVector(rows.get(row));
                int[] indices = vector instanceof SparseVector sparse ? sparse.indices() : null;
                double[] elements = vector instanceof SparseVector sparse ? sparse.values() : vector.toArray();
                for (int k = 0; k < elements.length; k++) {
                    values[indices == null ? k : indices[k]][row] = rejectInfinite(fieldName, elements[k]);
                }
            }
            List<Column> columns = new ArrayList<>();
            columnNames.forEach(name -> columns.add(new Column.Numbers(name, values[columns.size()])));
            return columns;
        }

        private Vector readVector(Row row) {
            if (!(row.get(fieldIndex) instanceof Vector vector)) {
                throw new IllegalArgumentException("column \"" + fieldName
                        + "\" contains a null; drop such rows, or use NaN for a missing element");
            }
            if (vector.size() != columnNames.size()) {
                throw new IllegalArgumentException("column \"%s\" contains a vector of %d elements, but %d are expected"
                        .formatted(fieldName, vector.size(), columnNames.size()));
            }
            return vector;
        }
    }

    Table toTable(List<Row> rows) {
        return Table.of(fieldReaders.stream()
                .<Column>flatMap(fieldReader -> fieldReader.readColumns(rows).stream())
                .toList());
    }

    /** Splits rows into batches of at most {@code maxBatchSize} rows and about one million cells. */
    Iterator<List<Row>> splitIntoBatches(Iterator<Row> rows, int maxBatchSize) {
        int columnCount = fieldReaders.stream()
                .mapToInt(fieldReader -> fieldReader.columnNames().size())
                .sum();
        int batchSize = Math.clamp((1 << 20) / columnCount, 64, maxBatchSize);
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return rows.hasNext();
            }

            @Override
            public List<Row> next() {
                List<Row> batch = new ArrayList<>(List.of(rows.next()));
                while (batch.size() < batchSize && rows.hasNext()) {
                    batch.add(rows.next());
                }
                return batch;
            }
        };
    }

    RowConverter withFieldReader(FieldReader fieldReader) {
        return new RowConverter(
                Stream.concat(fieldReaders.stream(), Stream.of(fieldReader)).toList());
    }

    private static double rejectInfinite(String fieldName, double value) {
        if (Double.isInfinite(value)) {
            throw new IllegalArgumentException("column \"" + fieldName + "\" contains " + value
                    + "; drop such rows, or use NaN for a missing cell");
        }
        return value;
    }

    /** Dates are converted to days since 1970-01-01, as in the command-line tool. */
    private static double toDouble(@Nullable Object cell) {
        return switch (cell) {
            case null -> Double.NaN;
            case Number number -> number.doubleValue();
            case Boolean flag -> flag ? 1 : 0;
            case LocalDate date -> (double) date.toEpochDay();
            case Date date -> toDouble(date.toLocalDate());
            case Instant time -> (time.getEpochSecond() + time.getNano() * 1e-9) / SECONDS_PER_DAY;
            case Timestamp time -> toDouble(time.toInstant());
            default -> toDouble(((LocalDateTime) cell).toInstant(ZoneOffset.UTC));
        };
    }

    /** Numbers are formatted without trailing zeros, so that 7.0 matches the category 7. */
    private static @Nullable String toText(@Nullable Object cell) {
        if (cell instanceof Number number) {
            return Double.isFinite(number.doubleValue())
                    ? new BigDecimal(number.toString()).stripTrailingZeros().toPlainString()
                    : null;
        }
        return cell == null ? null : cell.toString();
    }
}
