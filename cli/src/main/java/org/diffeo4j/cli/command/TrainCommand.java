package org.diffeo4j.cli.command;

import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.diffeo4j.Model;
import org.diffeo4j.cli.option.FileArgumentValidator;
import org.diffeo4j.cli.option.MethodName;
import org.diffeo4j.cli.option.ResumeOptions;
import org.diffeo4j.cli.option.TrainingOptions;
import org.diffeo4j.cli.report.ErrorFormatter;
import org.diffeo4j.cli.report.TextTable;
import org.diffeo4j.cli.report.TrainingLog;
import org.diffeo4j.data.RowSource;
import org.diffeo4j.internal.settings.LearnerType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code train} subcommand, which fits a model to a table and saves it. */
@Command(
        name = "train",
        description = {
            "Fit a model to a table.",
            "Omitted hyperparameters are selected from the data; inspect shows their values."
        })
public final class TrainCommand extends Subcommand {
    @Parameters(paramLabel = "DATA", description = DATA_HELP)
    String dataArgument;

    @Option(names = "--model", required = true, paramLabel = "FILE", description = "The output model file.")
    Path modelFile;

    @Option(
            names = "--validation",
            paramLabel = "FILE",
            description = "Validate on this table instead of a holdout split of DATA.")
    @Nullable
    String validationArgument;

    @Option(names = "--log", paramLabel = "FILE", description = TrainingLog.OPTION_HELP)
    @Nullable
    Path logFile;

    @Mixin
    TrainingOptions options;

    @Mixin
    ResumeOptions resumeOptions;

    @Override
    public List<LearnerType> getLearners() {
        return TrainingOptions.LEARNERS;
    }

    @Override
    public void run() throws IOException {
        FileArgumentValidator fileValidator = new FileArgumentValidator(spec.commandLine())
                .addInputTable(dataArgument)
                .addInputTable(validationArgument)
                .addOutput(modelFile, "model")
                // Registered after the model file, so that only the new model may overwrite the warm-start model.
                .addInput(resumeOptions.warmStartFile, "the warm-start model")
                .addOutput(logFile, "log");
        resumeOptions.resolveFiles(
                spec.commandLine(), fileValidator, modelFile, options.method == MethodName.FLOW, context::printMessage);
        long startNanos = System.nanoTime();
        try (TrainingSession session = TrainingSession.open(this, options, resumeOptions, dataArgument);
                TrainingLog log = new TrainingLog(logFile)) {
            RowSource validationRows =
                    validationArgument == null ? null : session.readValidationRows(validationArgument);
            context.enableInterruptOnSignal();
            saveModel(session.fit(validationRows, log));
        } catch (CancellationException exception) {
            throw new IllegalStateException(
                    "interrupted, and no model was written" + resumeOptions.getResumeHint(), exception);
        }
        resumeOptions.deleteCheckpoint();
        context.printMessage("saved " + modelFile + " after " + TextTable.formatElapsedSeconds(startNanos));
    }

    private void saveModel(Model model) throws IOException {
        try {
            model.save(modelFile);
        } catch (IOException exception) {
            String reason = exception instanceof ClosedByInterruptException
                    ? "interrupted"
                    : ErrorFormatter.formatError(exception);
            throw FileArgumentValidator.createWriteException(
                    "model",
                    modelFile,
                    reason + "; any existing model file is unchanged" + resumeOptions.getResumeHint());
        }
    }
}
