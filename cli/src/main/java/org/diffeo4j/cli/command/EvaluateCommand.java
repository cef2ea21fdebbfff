package org.diffeo4j.cli.command;

import static org.diffeo4j.internal.settings.SettingCatalog.CONTROL_ROWS;
import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.cli.option.ResumeOptions;
import org.diffeo4j.cli.option.SettingOptions;
import org.diffeo4j.cli.option.TrainingOptions;
import org.diffeo4j.cli.report.ClassifierReport;
import org.diffeo4j.cli.report.EvaluationReport;
import org.diffeo4j.cli.report.RegressorReport;
import org.diffeo4j.cli.table.LabeledDataReader;
import org.diffeo4j.cli.table.format.FormatOptions;
import org.diffeo4j.data.RowSource;
import org.diffeo4j.internal.settings.LearnerType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code evaluate} subcommand, which scores a saved model or cross-validates training options. */
@Command(
        name = "evaluate",
        customSynopsis = {
            "diffeo evaluate FILE DATA [--json]",
            "   or: diffeo evaluate DATA --folds K [--json] [TRAINING OPTIONS]"
        },
        description = "Evaluate a model on a table, or cross-validate training options.")
public final class EvaluateCommand extends Subcommand {
    private static final int MAX_FOLDS = 100;

    @Parameters(
            arity = "1..2",
            paramLabel = "[FILE] DATA",
            hideParamSyntax = true,
            description = "A model file, and a table or - for standard input.")
    List<String> files;

    @Option(names = "--json", description = "Write one JSON object.")
    boolean jsonOutput;

    @Option(names = "--folds", paramLabel = "K", description = "Run K-fold cross-validation on DATA.")
    @Nullable
    Integer foldCount;

    @Mixin
    TrainingOptions options;

    @Override
    public List<LearnerType> getLearners() {
        return TrainingOptions.LEARNERS;
    }

    @Override
    public void run() throws IOException {
        if (files.size() != (foldCount == null ? 2 : 1)) {
            throw createUsageError("expected a model and a table, or a table and --folds, but got " + files);
        }
        EvaluationReport report = foldCount == null ? evaluateModel() : crossValidate(foldCount);
        context.getOutput().write(jsonOutput ? report.toJson() : report.toText());
    }

    private EvaluationReport crossValidate(int foldCount) throws IOException {
        if (foldCount < 2 || foldCount > MAX_FOLDS) {
            throw createUsageError("--folds must be from 2 to " + MAX_FOLDS + ", but was " + foldCount);
        }
        if (SettingOptions.isSpecified(spec, CONTROL_ROWS)) {
            throw createUsageError(
                    "--control-rows cannot be combined with --folds, because row indices differ between folds; use --controls");
        }
        try (TrainingSession session = TrainingSession.open(this, options, new ResumeOptions(), files.getFirst())) {
            return session.crossValidate(foldCount);
        }
    }

    private EvaluationReport evaluateModel() throws IOException {
        rejectTrainingOptions();
        return switch (loadModel(
                Path.of(files.getFirst()),
                spec.findOption(THREADS.getOptionName()).<Integer>getValue())) {
            case ClassifierModel model -> new ClassifierReport(model.evaluate(readLabeledRows(model)));
            case RegressorModel model -> new RegressorReport(model.evaluate(readLabeledRows(model)), model.targets());
        };
    }

    private RowSource readLabeledRows(Model model) {
        return LabeledDataReader.createRowSource(
                resolveDataFile(files.getLast()),
                model,
                options.tableOptions.getFormatOptions(),
                context::printMessage);
    }

    /** Training options would otherwise be silently ignored for a saved model. */
    private void rejectTrainingOptions() {
        CommandSpec formatSpec = CommandSpec.forAnnotatedObject(new FormatOptions());
        for (OptionSpec option : spec.commandLine().getParseResult().matchedOptions()) {
            String name = option.longestName();
            if (!List.of("--json", "--threads").contains(name) && formatSpec.findOption(name) == null) {
                throw createUsageError(name + " is a training option and does not apply to a saved model; omit it,"
                        + " or cross-validate with --folds and no model");
            }
        }
    }
}
