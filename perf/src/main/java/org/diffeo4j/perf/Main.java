package org.diffeo4j.perf;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Locale;
import org.diffeo4j.perf.accuracy.ControlsCommand;
import org.diffeo4j.perf.accuracy.GraphsCommand;
import org.diffeo4j.perf.accuracy.InvertibleCommand;
import org.diffeo4j.perf.accuracy.PaperCommand;
import org.diffeo4j.perf.accuracy.TablesCommand;
import org.diffeo4j.perf.all.AllCommand;
import org.diffeo4j.perf.all.ColdStartCommand;
import org.diffeo4j.perf.gp.ExperimentsCommand;
import org.diffeo4j.perf.gp.KernelTablesCommand;
import org.diffeo4j.perf.gp.LandmarksCommand;
import org.diffeo4j.perf.gp.LikelihoodCommand;
import org.diffeo4j.perf.gp.NuggetsCommand;
import org.diffeo4j.perf.gp.SeriesCommand;
import org.diffeo4j.perf.gp.WarpCommand;
import org.diffeo4j.perf.jmh.JmhCommand;
import org.diffeo4j.perf.kernel.CompareCommand;
import org.diffeo4j.perf.kernel.CrossoverCommand;
import org.diffeo4j.perf.kernel.KernelCommand;
import org.diffeo4j.perf.kernel.Shape;
import org.diffeo4j.perf.large.CovertypeCommand;
import org.diffeo4j.perf.large.LargeDataCommand;
import org.diffeo4j.perf.large.MnistCommand;
import org.diffeo4j.perf.large.ResumeCommand;
import org.diffeo4j.perf.latency.LatencyCommand;
import org.diffeo4j.perf.profile.EnduranceCommand;
import org.diffeo4j.perf.profile.FlameGraphCommand;
import org.diffeo4j.perf.profile.RooflineCommand;
import org.diffeo4j.perf.profile.ScalingCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;
import tools.jackson.core.JacksonException;

/**
 * The {@code perf/bench} command. The exit status is 0 on success, 1 for invalid data or an incorrect result, and 2 for
 * invalid usage.
 */
@Command(
        name = "perf/bench",
        description = "Measures the speed and accuracy of diffeo4j. Time it on an otherwise idle machine.",
        footer = "%nperf/bench spark --help lists the benchmarks on Spark.",
        showDefaultValues = true,
        scope = ScopeType.INHERIT,
        subcommands = {
            AllCommand.class,
            ColdStartCommand.class,
            KernelCommand.class,
            CompareCommand.class,
            CrossoverCommand.class,
            ScalingCommand.class,
            LatencyCommand.class,
            RooflineCommand.class,
            FlameGraphCommand.class,
            EnduranceCommand.class,
            JmhCommand.class,
            LikelihoodCommand.class,
            KernelTablesCommand.class,
            SeriesCommand.class,
            ExperimentsCommand.class,
            WarpCommand.class,
            NuggetsCommand.class,
            LandmarksCommand.class,
            PaperCommand.class,
            TablesCommand.class,
            InvertibleCommand.class,
            GraphsCommand.class,
            CovertypeCommand.class,
            MnistCommand.class,
            ControlsCommand.class,
            LargeDataCommand.class,
            ResumeCommand.class
        })
public final class Main {
    @CommandLine.Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    private Main() {}

    public static void main(String[] args) {
        // The tables are copied into the docs, so their decimal separator must not depend on the default locale.
        Locale.setDefault(Locale.ROOT);
        CommandLine commandLine = new CommandLine(new Main())
                .registerConverter(Shape.class, Shape::parse)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((exception, _, _) -> reportFailure(exception));
        System.exit(commandLine.execute(args));
    }

    private static int reportFailure(Exception exception) throws Exception {
        String message = switch (exception) {
            case NoSuchFileException _ -> exception.getMessage() + ": no such file or directory";
            case IOException _, JacksonException _, IllegalArgumentException _, IllegalStateException _ ->
                exception.getMessage();
            default -> throw exception;
        };
        System.err.println("bench: " + message);
        return 1;
    }
}
