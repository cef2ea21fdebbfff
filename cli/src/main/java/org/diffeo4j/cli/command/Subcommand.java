package org.diffeo4j.cli.command;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.diffeo4j.Model;
import org.diffeo4j.cli.report.ErrorFormatter;
import org.diffeo4j.cli.table.format.DataFile;
import org.diffeo4j.internal.settings.LearnerType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/**
 * Base class of the subcommands, which report errors by throwing an exception that {@code Main} maps to a message and
 * an exit status.
 */
public abstract class Subcommand implements Callable<Integer> {
    static final String MODEL_HELP = "A model file.";
    static final String DATA_HELP = "A table, or - for standard input.";

    /** The standard streams and signal handling that the parent command provides. */
    public interface Context {
        InputStream getInput();
        /** Returns the writer for results, which is flushed when the command succeeds. */
        Writer getOutput();
        /** Returns the writer for progress and diagnostics. */
        PrintWriter getErrorOutput();
        /** Prints a line to standard error, with control characters replaced by spaces. */
        void printMessage(String message);
        /** Makes SIGINT and SIGTERM interrupt the calling thread, and delays JVM exit until the command completes. */
        void enableInterruptOnSignal();
    }

    @ParentCommand
    Context context;

    @Spec
    CommandSpec spec;

    public abstract void run() throws IOException;

    /** Returns the learners whose settings are options of this command. */
    public List<LearnerType> getLearners() {
        return List.of();
    }

    @Override
    public final Integer call() throws IOException {
        run();
        return ExitCode.OK;
    }

    final DataFile resolveDataFile(String argument) {
        return DataFile.of(argument, context.getInput());
    }

    final Model loadModel(Path modelFile, @Nullable Integer threadCount) throws IOException {
        Model model = Model.load(modelFile);
        return threadCount == null ? model : callWithUsageErrors(() -> model.withThreads(threadCount));
    }

    final ParameterException createUsageError(String message) {
        return new ParameterException(spec.commandLine(), message);
    }

    /**
     * Runs an action that depends only on the options, and reports its IllegalArgumentException as a usage error
     * instead of a data error.
     */
    final <T> T callWithUsageErrors(Supplier<T> action) {
        try {
            return action.get();
        } catch (IllegalArgumentException exception) {
            throw createUsageError(ErrorFormatter.formatError(exception));
        }
    }
}
