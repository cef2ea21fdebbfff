package org.diffeo4j.cli.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.diffeo4j.evaluation.ClassifierEvaluation;
import tools.jackson.core.JsonGenerator;

/** The evaluation metrics and confusion matrix of a classifier. */
public record ClassifierReport(ClassifierEvaluation evaluation) implements EvaluationReport {
    /** A confusion matrix with more labels does not fit on a screen. */
    private static final int MAX_DISPLAYED_LABELS = 30;

    @Override
    public String toText() {
        TextTable table = new TextTable()
                .addRow("rows", evaluation.rows())
                .addRow("error", evaluation.error())
                .addRow("log loss", evaluation.logLoss());
        evaluation.auc().ifPresent(auc -> table.addRow("AUC", auc));
        List<String> labels = evaluation.labels();
        List<String> unknownLabels = labels.subList(evaluation.classes().size(), labels.size());
        if (!unknownLabels.isEmpty()) {
            table.addRow("unknown labels", TextUtils.formatList(unknownLabels) + " (counted as errors)");
        }
        return labels.size() > MAX_DISPLAYED_LABELS
                ? table.addRow("confusion", "too large to show; pass --json").toString()
                : table + "\n" + formatConfusionMatrix();
    }

    private TextTable formatConfusionMatrix() {
        TextTable table = new TextTable().addRow(prependHeading("true \\ predicted", evaluation.classes()));
        long[][] counts = evaluation.confusion();
        for (int row = 0; row < counts.length; row++) {
            table.addRow(prependHeading(
                    evaluation.labels().get(row),
                    Arrays.stream(counts[row]).boxed().toList()));
        }
        return table;
    }

    private static Object[] prependHeading(String heading, List<?> cells) {
        List<Object> row = new ArrayList<>(cells);
        row.addFirst(heading);
        return row.toArray();
    }

    @Override
    public void writeJsonFields(JsonGenerator json) {
        json.writeStringProperty("task", "classify");
        json.writeNumberProperty("rows", evaluation.rows());
        json.writeNumberProperty("error", evaluation.error());
        json.writeNumberProperty("log_loss", evaluation.logLoss());
        json.writeName("auc");
        evaluation.auc().ifPresentOrElse(json::writeNumber, json::writeNull);
        writeStrings(json, "classes", evaluation.classes());
        writeStrings(json, "labels", evaluation.labels());
        json.writeArrayPropertyStart("confusion");
        for (long[] row : evaluation.confusion()) {
            json.writeArray(row, 0, row.length);
        }
        json.writeEndArray();
    }

    private static void writeStrings(JsonGenerator json, String name, List<String> strings) {
        json.writeName(name);
        json.writeArray(strings.toArray(String[]::new), 0, strings.size());
    }
}
