package org.diffeo4j.perf.latency;

import de.siegmar.fastcsv.reader.NamedCsvRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.perf.data.PublicTable;

/** Unscaled feature rows and their labels. */
record LabeledRows(List<String> columnNames, double[][] x, List<String> labels) {
    static LabeledRows read(Path file) throws IOException {
        List<NamedCsvRecord> records = CsvFiles.readRecords(file);
        List<String> columnNames = records.getFirst().getHeader().stream()
                .filter(name -> !name.equals(PublicTable.TARGET))
                .toList();
        return new LabeledRows(
                columnNames,
                records.stream()
                        .map(record -> columnNames.stream()
                                .map(record::getField)
                                .mapToDouble(Double::parseDouble)
                                .toArray())
                        .toArray(double[][]::new),
                records.stream()
                        .map(record -> record.getField(PublicTable.TARGET))
                        .toList());
    }

    List<String> getClasses() {
        return labels.stream().distinct().sorted().toList();
    }

    /** Returns each label's index in {@link #getClasses}. */
    double[] getClassIndices() {
        return labels.stream().mapToDouble(getClasses()::indexOf).toArray();
    }
}
