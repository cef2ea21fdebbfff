package org.diffeo4j.cli.table;

import java.time.Instant;
import org.diffeo4j.Model;
import org.diffeo4j.cli.table.format.ResultWriter;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;

/**
 * Writes rows of a model's inputs in a format that the model reads back: dates as dates, and percentages with their
 * sign.
 */
public final class InputRowWriter {
    private static final long MILLIS_PER_DAY = 86_400_000;

    private final FormatMetadata metadata;

    public InputRowWriter(Model model) {
        metadata = new FormatMetadata(model.notes());
    }

    public boolean hasDates(String columnName) {
        return metadata.hasDates(columnName);
    }

    /** Appends the cells of one row to {@code writer}. */
    public void writeRow(Table table, int rowIndex, ResultWriter writer) {
        for (Column column : table.columns()) {
            switch (column) {
                case Column.Text text -> writer.addText(text.values()[rowIndex]);
                case Column.Numbers numbers -> writeNumber(column.name(), numbers.values()[rowIndex], writer);
            }
        }
    }

    private void writeNumber(String columnName, double value, ResultWriter writer) {
        if (metadata.hasDates(columnName) && !Double.isNaN(value)) {
            writer.addText(Instant.ofEpochMilli(Math.round(value * MILLIS_PER_DAY))
                    .toString()
                    .replace("T00:00:00Z", ""));
        } else if (metadata.hasPercentages(columnName) && !Double.isNaN(value)) {
            writer.addPercentage(value);
        } else {
            writer.addNumber(value);
        }
    }
}
