package org.diffeo4j.cli.command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.cli.report.TextTable;
import org.diffeo4j.cli.table.InputRowWriter;
import org.diffeo4j.cli.table.PredictionReader;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.diffeo4j.cli.table.format.FormatOptions;
import org.diffeo4j.data.Input;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code inspect} subcommand, which prints a model's task, inputs and settings, or its feature importances. */
@Command(name = "inspect", description = "Show a model's columns and training settings.")
public final class InspectCommand extends Subcommand {
    /** A mean over a sample of this size is within about 1% of the mean over all rows. */
    private static final int IMPORTANCE_SAMPLE_SIZE = 20_000;

    @Parameters(paramLabel = "FILE", description = MODEL_HELP)
    Path modelFile;

    @Option(
            names = "--importance",
            paramLabel = "DATA",
            description = "Rank the inputs by feature importance, computed on this table.")
    @Nullable
    String importanceData;

    @Mixin
    FormatOptions formatOptions;

    @Override
    public void run() throws IOException {
        Model model = Model.load(modelFile);
        if (importanceData != null) {
            context.getOutput().write(formatImportance(model, importanceData).toString());
            return;
        }
        TextTable taskSummary = switch (model) {
            case ClassifierModel classifier ->
                formatTask("classify", model).addRow("classes", String.join(", ", classifier.classes()));
            case RegressorModel _ -> formatTask("regress", model);
        };
        context.getOutput().write(taskSummary + "\n" + formatInputs(model) + "\n" + formatSettings(model));
    }

    private TextTable formatImportance(Model model, String file) throws IOException {
        ReservoirSampler sampler = new ReservoirSampler(IMPORTANCE_SAMPLE_SIZE, 0);
        try (PredictionReader reader = PredictionReader.open(
                resolveDataFile(file), model.inputs(), model.notes(), List.of(), null, formatOptions)) {
            sampler.addAllRows(reader, context::printMessage);
        }
        TextTable table = new TextTable().addRow("input", "importance");
        model.importance(sampler.toTable()).entrySet().stream()
                .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
                .forEach(entry -> table.addRow(entry.getKey(), entry.getValue()));
        return table;
    }

    private static TextTable formatTask(String task, Model model) {
        return new TextTable().addRow("task", task).addRow("target", String.join(", ", model.targets()));
    }

    private static TextTable formatInputs(Model model) {
        InputRowWriter formatter = new InputRowWriter(model);
        TextTable table = new TextTable().addRow("input", "holds");
        for (Input input : model.inputs()) {
            table.addRow(
                    input.name(),
                    switch (input.kind()) {
                        case NUMBER -> formatter.hasDates(input.name()) ? "dates" : "numbers";
                        case TEXT ->
                            "categories (" + input.categories().size() + "): "
                                    + TextUtils.formatList(input.categories());
                    });
        }
        return table;
    }

    private static TextTable formatSettings(Model model) {
        TextTable table = new TextTable().addRow("setting", "value");
        model.settings().forEach(table::addRow);
        return table;
    }
}
