package org.diffeo4j.perf.data;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import de.siegmar.fastcsv.writer.CsvWriter;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.jspecify.annotations.Nullable;

/** Reads and writes the benchmarks' CSV files, which have a header and comma delimiters, and may be gzip-compressed. */
public final class CsvFiles {
    private static final Set<String> MISSING_TOKENS = Set.of("", "NA");

    private CsvFiles() {}

    /** Returns the concatenated rows of {@code files}. A column is text if any cell is not a number. */
    public static Table readTable(Path... files) throws IOException {
        List<NamedCsvRecord> records = new ArrayList<>();
        for (Path file : files) {
            records.addAll(readRecords(file));
        }
        return Table.of(records.getFirst().getHeader().stream()
                .map(name -> parseColumn(name, records))
                .toList());
    }

    public static List<NamedCsvRecord> readRecords(Path file) throws IOException {
        try (CsvReader<NamedCsvRecord> reader = CsvReader.builder().ofNamedCsvRecord(openStream(file))) {
            List<NamedCsvRecord> records = reader.stream().toList();
            if (records.isEmpty()) {
                throw new IOException(file + " has no rows");
            }
            return records;
        }
    }

    /** Writes a table of numbers and text, and returns the file. */
    public static Path writeTable(Table table, Path file) throws IOException {
        try (CsvWriter out = CsvWriter.builder().build(file)) {
            out.writeRecord(table.columns().stream().map(Column::name).toList());
            for (int row = 0; row < table.rows(); row++) {
                int rowIndex = row;
                out.writeRecord(table.columns().stream()
                        .map(column -> formatCell(column, rowIndex))
                        .toList());
            }
        }
        return file;
    }

    static InputStream openStream(Path file) throws IOException {
        InputStream in = Files.newInputStream(file);
        return new BufferedInputStream(file.toString().endsWith(".gz") ? new GZIPInputStream(in) : in);
    }

    private static Column parseColumn(String name, List<NamedCsvRecord> records) {
        @Nullable String[] cells = new String[records.size()];
        for (int row = 0; row < cells.length; row++) {
            String cell = records.get(row).getField(name);
            cells[row] = MISSING_TOKENS.contains(cell) ? null : cell;
        }
        try {
            double[] numbers = new double[cells.length];
            Arrays.setAll(numbers, row -> parseNumber(cells[row]));
            return new Column.Numbers(name, numbers);
        } catch (NumberFormatException exception) {
            return new Column.Text(name, cells);
        }
    }

    private static String formatCell(Column column, int row) {
        return switch (column) {
            case Column.Numbers numbers ->
                Double.isNaN(numbers.values()[row]) ? "" : Double.toString(numbers.values()[row]);
            case Column.Text text -> Objects.requireNonNullElse(text.values()[row], "");
        };
    }

    private static double parseNumber(@Nullable String cell) {
        return cell == null ? Double.NaN : Double.parseDouble(cell);
    }
}
