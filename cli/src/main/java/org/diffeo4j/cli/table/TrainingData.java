package org.diffeo4j.cli.table;

import java.util.List;
import java.util.Map;
import org.diffeo4j.cli.table.cell.TableLimits;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.diffeo4j.data.Input;
import org.diffeo4j.data.MappedTable;
import org.diffeo4j.data.RowStore;
import org.diffeo4j.data.Table;

/**
 * The parsed contents of a training file. Closing it deletes the temporary file that backs a large table.
 *
 * @param rows the features, the targets and the extra columns. A target is text for classification and numeric
 *     otherwise, and has no missing cell.
 * @param categories the values of each text column, by column name
 * @param extraNames the extra columns' names as written in the file, in the requested order
 * @param summary user messages that describe the inferred task and column types
 * @param notes the file's format metadata, to be saved with the model and passed to {@link PredictionReader}
 */
public record TrainingData(
        RowStore rows,
        Map<String, List<String>> categories,
        List<String> featureNames,
        List<String> targetNames,
        List<String> extraNames,
        Task task,
        List<String> summary,
        Map<String, String> notes)
        implements AutoCloseable {
    /**
     * Returns all the rows on the heap.
     *
     * @throws IllegalArgumentException if they exceed the maximum heap size
     */
    public Table toTable() {
        if (!(rows instanceof Table)) {
            TableLimits.requireHeapCapacity(
                    rows.rowCount(), featureNames.size() + targetNames.size() + extraNames.size());
        }
        return rows.toTable();
    }

    /**
     * Throws if there is no feature. This is separate from reading, so that the summary of excluded columns can be
     * printed first.
     */
    public void requireFeatures() {
        if (featureNames.isEmpty()) {
            throw new IllegalArgumentException("no column is left to predict " + TextUtils.formatList(targetNames)
                    + " from; check the --separator, or --keep a column that was left out");
        }
    }

    /** Returns the types and categories of the named columns, so that another file can be read with the same schema. */
    public List<Input> toInputs(List<String> names) {
        return names.stream()
                .map(name -> new Input(
                        name,
                        categories.containsKey(name) ? Input.Kind.TEXT : Input.Kind.NUMBER,
                        categories.getOrDefault(name, List.of())))
                .toList();
    }

    @Override
    public void close() {
        if (rows instanceof MappedTable mappedTable) {
            mappedTable.close();
        }
    }

    /** Returns the features that were read as dates. */
    public List<String> getDateFeatures() {
        return featureNames.stream()
                .filter(name -> notes.containsKey(FormatMetadata.DATE_PREFIX + name))
                .toList();
    }
}
