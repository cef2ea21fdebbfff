package org.diffeo4j.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.diffeo4j.cli.command.Subcommand;
import org.diffeo4j.cli.report.ErrorFormatter;
import org.diffeo4j.cli.table.cell.TextUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The entry point of the {@code diffeo} command, which provides the standard streams to its subcommands. */
@Command(
        name = "diffeo",
        description = "Classification, regression and forecasting with diffeomorphic flows and kernel methods.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.VersionProvider.class,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100,
        scope = ScopeType.INHERIT)
public final class Main implements Subcommand.Context {
    private static final int EXIT_FAILURE = 1;

    private final InputStream in;
    private final Writer out;
    private final PrintWriter err;
    private final ShutdownHandler shutdownHandler = new ShutdownHandler();

    Main(InputStream in, OutputStream out, OutputStream err) {
        this.in = in;
        this.out = new OutputStreamWriter(new StandardOutputStream(out), StandardCharsets.UTF_8);
        this.err = new PrintWriter(err, true, StandardCharsets.UTF_8);
    }

    public static void main(String[] args) {
        // System.out would suppress write errors.
        int status = run(args, System.in, new FileOutputStream(FileDescriptor.out), System.err);
        // System.exit initializes the JDK's logging, so a successful run returns instead.
        if (status != CommandLine.ExitCode.OK) {
            System.exit(status);
        }
    }

    /**
     * Runs a command line and returns its exit status: 0 for success, 1 for a data or runtime error, 2 for a usage
     * error.
     */
    public static int run(String[] args, InputStream in, OutputStream out, OutputStream err) {
        Main main = new Main(in, out, err);
        return main.execute(CommandRegistry.createParser(main, args), args);
    }

    int execute(CommandLine commandLine, String... args) {
        // Help text is buffered, because picocli's PrintWriter would also suppress write errors.
        StringWriter helpBuffer = new StringWriter();
        commandLine
                .setOut(new PrintWriter(helpBuffer))
                .setErr(err)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false);
        try {
            ParseResult parseResult = commandLine.parseArgs(args);
            if (!parseResult.hasSubcommand()
                    && !parseResult.isUsageHelpRequested()
                    && !parseResult.isVersionHelpRequested()) {
                throw new ParameterException(commandLine, "missing subcommand");
            }
            int status = commandLine.getExecutionStrategy().execute(parseResult);
            out.write(helpBuffer.toString());
            out.flush();
            return status;
        } catch (ParameterException e) {
            printMessage("diffeo: " + e.getMessage());
            CommandLine.UnmatchedArgumentException.printSuggestions(e, err);
            err.println("See '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
            return CommandLine.ExitCode.USAGE;
        } catch (IOException | RuntimeException | VirtualMachineError | LinkageError e) {
            err.println("diffeo: " + ErrorFormatter.formatError(e));
            if (Boolean.getBoolean(ErrorFormatter.TRACE_PROPERTY)) {
                e.printStackTrace(err);
            }
            return EXIT_FAILURE;
        } finally {
            shutdownHandler.markCompleted();
        }
    }

    @Override
    public void enableInterruptOnSignal() {
        shutdownHandler.installHook();
    }

    @Override
    public InputStream getInput() {
        return in;
    }

    @Override
    public Writer getOutput() {
        return out;
    }

    @Override
    public PrintWriter getErrorOutput() {
        return err;
    }

    @Override
    public void printMessage(String message) {
        err.println(TextUtils.replaceControlCharacters(message));
    }

    static final class VersionProvider implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"diffeo " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
