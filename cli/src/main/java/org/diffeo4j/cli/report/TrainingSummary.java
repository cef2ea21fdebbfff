package org.diffeo4j.cli.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.Model;

/** The lines with which {@code train} ends: how good the model is, and what it left out. */
public final class TrainingSummary {
    private TrainingSummary() {}

    public static List<String> describeModel(Model model) {
        Map<String, String> settings = model.settings();
        List<String> lines = new ArrayList<>();
        if (settings.containsKey("excluded-rows")) {
            lines.add("rows excluded for a target far outside all others: " + settings.get("excluded-rows"));
        }
        if (settings.containsKey("out-of-fold-loss")) {
            String metric = model instanceof ClassifierModel
                    ? "log loss"
                    : model.targets().size() == 1 ? "RMSE" : "RMSE of the standardized targets";
            String baselines = settings.containsKey("linear-loss")
                    ? "; a linear model has " + settings.get("linear-loss") + ", and a constant "
                            + settings.get("constant-loss")
                    : "";
            lines.add("out-of-fold " + metric + " " + settings.get("out-of-fold-loss") + " on "
                    + settings.get("out-of-fold-rows") + " rows" + baselines);
        }
        return lines;
    }
}
