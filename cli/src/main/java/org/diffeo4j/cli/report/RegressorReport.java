package org.diffeo4j.cli.report;

import java.util.List;
import org.diffeo4j.evaluation.RegressorEvaluation;
import tools.jackson.core.JsonGenerator;

/** The overall and per-target evaluation metrics of a regressor. */
public record RegressorReport(RegressorEvaluation evaluation, List<String> targetNames) implements EvaluationReport {
    @Override
    public String toText() {
        TextTable overallTable = new TextTable()
                .addRow("rows", evaluation.rows())
                .addRow("RMSE", evaluation.rmse())
                .addRow("MAE", evaluation.mae())
                .addRow("R2", evaluation.r2());
        TextTable perTargetTable = new TextTable().addRow("target", "RMSE", "MAE", "R2");
        for (int k = 0; k < targetNames.size(); k++) {
            perTargetTable.addRow(targetNames.get(k), evaluation.rmse(k), evaluation.mae(k), evaluation.r2(k));
        }
        return targetNames.size() == 1 ? overallTable.toString() : overallTable + "\n" + perTargetTable;
    }

    @Override
    public void writeJsonFields(JsonGenerator json) {
        json.writeStringProperty("task", "regress");
        json.writeNumberProperty("rows", evaluation.rows());
        writeMetrics(json, evaluation.rmse(), evaluation.mae(), evaluation.r2());
        json.writeObjectPropertyStart("targets");
        for (int k = 0; k < targetNames.size(); k++) {
            json.writeObjectPropertyStart(targetNames.get(k));
            writeMetrics(json, evaluation.rmse(k), evaluation.mae(k), evaluation.r2(k));
            json.writeEndObject();
        }
        json.writeEndObject();
    }

    private static void writeMetrics(JsonGenerator json, double rmse, double mae, double r2) {
        json.writeNumberProperty("rmse", rmse);
        json.writeNumberProperty("mae", mae);
        json.writeNumberProperty("r2", r2);
    }
}
