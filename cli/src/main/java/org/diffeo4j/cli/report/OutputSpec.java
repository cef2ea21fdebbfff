package org.diffeo4j.cli.report;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.diffeo4j.Model;
import org.diffeo4j.cli.table.format.ResultWriter;
import org.diffeo4j.data.Table;

/**
 * The output columns of a command, and the functions that compute and write them for each input row.
 *
 * @param evaluator computes the numeric results of each row of a table
 * @param rowWriter writes the results of one row as one cell per column
 */
public record OutputSpec(
        List<String> columnNames, Function<Table, double[][]> evaluator, BiConsumer<double[], ResultWriter> rowWriter) {
    public static final String PREDICTION_COLUMN = "prediction";

    /** Returns one column name per target, {@code prefix_target}, or only {@code prefix} for a single target. */
    public static List<String> createTargetColumnNames(String prefix, List<String> targets) {
        return targets.size() == 1
                ? List.of(prefix)
                : targets.stream().map(name -> prefix + "_" + name).toList();
    }

    public static List<String> createMeanAndSdColumnNames(List<String> targets) {
        return Stream.concat(
                        createTargetColumnNames(PREDICTION_COLUMN, targets).stream(),
                        createTargetColumnNames("sd", targets).stream())
                .toList();
    }

    /** Returns a writer that prints only the digits that are significant in the model's precision. */
    public static BiConsumer<double[], ResultWriter> selectNumberWriter(Model model) {
        return "float32".equals(model.settings().get("precision")) ? OutputSpec::writeFloats : OutputSpec::writeDoubles;
    }

    public static void writeDoubles(double[] values, ResultWriter writer) {
        for (double value : values) {
            writer.addNumber(value);
        }
    }

    private static void writeFloats(double[] values, ResultWriter writer) {
        for (double value : values) {
            writer.addNumber((float) value);
        }
    }
}
