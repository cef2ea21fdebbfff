package org.diffeo4j.cli.command;

import static org.diffeo4j.internal.settings.SettingCatalog.LINEAR_HEAD;
import static org.diffeo4j.internal.settings.SettingCatalog.TIME_LIMIT;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.DiffeoRegressor;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.blas.OpenBlas;
import org.diffeo4j.cli.option.MethodName;
import org.diffeo4j.cli.option.ResumeOptions;
import org.diffeo4j.cli.option.SettingOptions;
import org.diffeo4j.cli.option.TrainingOptions;
import org.diffeo4j.cli.report.ClassifierReport;
import org.diffeo4j.cli.report.EvaluationReport;
import org.diffeo4j.cli.report.KernelHeadMessages;
import org.diffeo4j.cli.report.ProgressDisplay;
import org.diffeo4j.cli.report.RegressorReport;
import org.diffeo4j.cli.report.TrainingLog;
import org.diffeo4j.cli.report.TrainingSummary;
import org.diffeo4j.cli.table.LabeledDataReader;
import org.diffeo4j.cli.table.Task;
import org.diffeo4j.cli.table.TrainingData;
import org.diffeo4j.cli.table.TrainingReader;
import org.diffeo4j.data.Input;
import org.diffeo4j.data.RowSource;
import org.diffeo4j.data.RowStore;
import org.diffeo4j.options.ProgressListener;
import org.jspecify.annotations.Nullable;

/** Holds the parsed training data, and fits or cross-validates the learner that its task and the options select. */
final class TrainingSession implements AutoCloseable {
    private final Subcommand command;
    private final TrainingOptions options;
    private final ResumeOptions resumeOptions;
    private final TrainingData data;

    private TrainingSession(
            Subcommand command, TrainingOptions options, ResumeOptions resumeOptions, TrainingData data) {
        this.command = command;
        this.options = options;
        this.resumeOptions = resumeOptions;
        this.data = data;
    }

    /** Validates the options, reads the training file, and prints a summary of the inferred columns and task. */
    static TrainingSession open(
            Subcommand command, TrainingOptions options, ResumeOptions resumeOptions, String dataArgument)
            throws IOException {
        options.resolveTask(command.spec.commandLine());
        if (options.method.hasKernelHead()) {
            KernelHeadMessages.suppressInfoLogging();
        }
        Model warmStartModel = resumeOptions.getWarmStartModel();
        if (warmStartModel != null) {
            options.validateWarmStart(warmStartModel, command.spec.commandLine());
        }
        // A large file is slow to read, so the settings are validated first, for a task that accepts them.
        boolean regression = options.task == null
                ? warmStartModel instanceof RegressorModel || SettingOptions.isSpecified(options.spec, LINEAR_HEAD)
                : options.task == Task.REGRESS;
        command.callWithUsageErrors(() -> regression
                ? options.createRegressor(resumeOptions, options.getAuxiliaryColumns(), List.of(), _ -> true)
                : options.createClassifier(resumeOptions, options.getAuxiliaryColumns(), List.of(), _ -> true));
        // A load failure is ignored here, because the fit reports it.
        CompletableFuture<Void> blasLoading =
                CompletableFuture.runAsync(OpenBlas::load).exceptionally(_ -> null);
        try {
            TrainingData data = warmStartModel == null
                    ? TrainingReader.read(
                            command.resolveDataFile(dataArgument),
                            options.targets,
                            options.task,
                            options.getAuxiliaryColumns(),
                            options.tableOptions,
                            command.context::printMessage)
                    : LabeledDataReader.readTrainingData(
                            warmStartModel,
                            command.resolveDataFile(dataArgument),
                            options.getAuxiliaryInputs(),
                            options.tableOptions.getFormatOptions(),
                            command.context::printMessage);
            data.summary().forEach(command.context::printMessage);
            // The reader's error for a table without features names the relevant options.
            data.requireFeatures();
            return new TrainingSession(command, options, resumeOptions, data);
        } finally {
            // The process must not exit while a native library is initializing.
            blasLoading.join();
        }
    }

    /** Reads a validation file with the columns and formats of the training file. */
    RowSource readValidationRows(String dataArgument) {
        List<Input> inputs = new ArrayList<>(data.toInputs(data.featureNames()));
        if (options.weightColumn != null) {
            inputs.addAll(data.toInputs(List.of(data.extraNames().getFirst())));
        }
        return LabeledDataReader.createRowSource(
                command.resolveDataFile(dataArgument),
                inputs,
                data.notes(),
                data.toInputs(data.targetNames()),
                options.tableOptions.getFormatOptions(),
                command.context::printMessage);
    }

    Model fit(@Nullable RowSource validationRows, TrainingLog log) {
        RowStore trainingRows = data.rows();
        List<String> targets = data.targetNames();
        try (ProgressDisplay display = ProgressDisplay.open(command.context.getErrorOutput(), 1)) {
            ProgressListener listener = log.wrapListener(display);
            Model model = switch (data.task()) {
                case CLASSIFY ->
                    validationRows == null
                            ? createClassifier(listener).fit(trainingRows, targets.getFirst())
                            : createClassifier(listener).fit(trainingRows, targets.getFirst(), validationRows);
                case REGRESS ->
                    validationRows == null
                            ? createRegressor(listener).fit(trainingRows, targets)
                            : createRegressor(listener).fit(trainingRows, targets, validationRows);
            };
            KernelHeadMessages.reportApproximations(model, command.context::printMessage);
            TrainingSummary.describeModel(model).forEach(command.context::printMessage);
            if (SettingOptions.isSpecified(options.spec, TIME_LIMIT)
                    && "0".equals(model.settings().get("iterations"))
                    && options.method != MethodName.FLOW) {
                throw new IllegalArgumentException(
                        "the time limit passed before the first step of training, so no model was written; increase --time-limit");
            }
            return model.withNotes(data.notes());
        }
    }

    EvaluationReport crossValidate(int foldCount) {
        List<String> targets = data.targetNames();
        try (ProgressDisplay progress = ProgressDisplay.open(command.context.getErrorOutput(), foldCount)) {
            return switch (data.task()) {
                case CLASSIFY ->
                    new ClassifierReport(
                            createClassifier(progress).crossValidate(data.toTable(), targets.getFirst(), foldCount));
                case REGRESS ->
                    new RegressorReport(
                            createRegressor(progress).crossValidate(data.toTable(), targets, foldCount), targets);
            };
        }
    }

    @Override
    public void close() {
        data.close();
    }

    private DiffeoClassifier createClassifier(ProgressListener listener) {
        return command.callWithUsageErrors(
                () -> options.createClassifier(resumeOptions, data.extraNames(), data.getDateFeatures(), listener));
    }

    private DiffeoRegressor createRegressor(ProgressListener listener) {
        return command.callWithUsageErrors(
                () -> options.createRegressor(resumeOptions, data.extraNames(), data.getDateFeatures(), listener));
    }
}
