package org.diffeo4j.cli.option;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.DiffeoRegressor;
import org.diffeo4j.FlowBuilder;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Command-line options that continue training from a checkpoint or from a fitted model. */
public final class ResumeOptions {
    @Option(names = "--resume", description = "Resume from the checkpoint of the same command, if one exists.")
    boolean resume;

    @Option(
            names = "--checkpoint",
            paramLabel = "FILE",
            description = "The checkpoint file. Default: the model path plus .checkpoint.")
    @Nullable
    Path checkpointFile;

    @Option(names = "--checkpoint-every", paramLabel = "TIME", description = "The checkpoint interval. Default: 30s.")
    @Nullable
    Duration checkpointInterval;

    @Option(names = "--warm-start", paramLabel = "FILE", description = "Continue training this model on new rows.")
    public @Nullable Path warmStartFile;

    private @Nullable Model warmStartModel;

    /**
     * Resolves and validates the checkpoint path, and loads the warm-start model. Only {@code --method flow} supports
     * either.
     */
    public void resolveFiles(
            CommandLine commandLine,
            FileArgumentValidator fileValidator,
            Path modelFile,
            boolean isFlowMethod,
            Consumer<String> logger)
            throws IOException {
        if (!isFlowMethod) {
            if (resume || checkpointFile != null || checkpointInterval != null || warmStartFile != null) {
                throw new ParameterException(
                        commandLine,
                        "--resume, --checkpoint, --checkpoint-every and --warm-start require --method flow");
            }
            return;
        }
        Path file = checkpointFile == null ? Path.of(modelFile + ".checkpoint") : checkpointFile;
        fileValidator.addOutput(file, "checkpoint");
        if (Files.exists(file) && !resume) {
            throw new ParameterException(
                    commandLine,
                    file + " exists and may contain an unfinished run; pass --resume to continue from it,"
                            + " or delete it to restart");
        }
        if (resume) {
            logger.accept(
                    Files.exists(file) ? "resuming from " + file : file + " does not exist; training from scratch");
        }
        checkpointFile = file;
        warmStartModel = warmStartFile == null ? null : Model.load(warmStartFile);
    }

    /** Returns the model loaded from {@code --warm-start}, or null. */
    public @Nullable Model getWarmStartModel() {
        return warmStartModel;
    }

    DiffeoClassifier.Builder applyTo(DiffeoClassifier.Builder builder) {
        return configureCheckpoint(
                warmStartModel instanceof ClassifierModel model ? builder.warmStart(model) : builder);
    }

    DiffeoRegressor.Builder applyTo(DiffeoRegressor.Builder builder) {
        return configureCheckpoint(warmStartModel instanceof RegressorModel model ? builder.warmStart(model) : builder);
    }

    /** Returns a suffix for the error message of an unfinished run, which is empty if no checkpoint exists. */
    public String getResumeHint() {
        return checkpointFile != null && Files.exists(checkpointFile)
                ? "; repeat the command with --resume to continue from " + checkpointFile
                : "";
    }

    /** Deletes the checkpoint file. Call this only after the model is saved. */
    public void deleteCheckpoint() throws IOException {
        if (checkpointFile != null && Files.exists(checkpointFile)) {
            Files.delete(checkpointFile);
        }
    }

    private <B extends FlowBuilder<B>> B configureCheckpoint(B builder) {
        SettingOptions.setIfPresent(checkpointFile, builder::checkpoint);
        SettingOptions.setIfPresent(checkpointInterval, builder::checkpointEvery);
        return builder;
    }
}
