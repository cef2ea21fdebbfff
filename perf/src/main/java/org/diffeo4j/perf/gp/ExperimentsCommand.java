package org.diffeo4j.perf.gp;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.diffeo4j.perf.support.Figure;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Reproduces the experiments of Owhadi's talk on learning adapted kernels. */
@Command(name = "talk", description = "Reproduces the experiments of Owhadi's talk on learning adapted kernels.")
public final class ExperimentsCommand implements Callable<Integer> {
    enum Experiment {
        CONSISTENCY,
        DYNAMICS,
        HOMOGENISATION
    }

    @Parameters(
            paramLabel = "EXPERIMENT",
            showDefaultValue = Visibility.NEVER,
            description = "consistency, dynamics or homogenisation. The default is all three.")
    List<Experiment> experiments = new ArrayList<>();

    @Option(names = "--charts", paramLabel = "DIR", description = "Writes a PNG chart of each to this directory.")
    @Nullable
    Path chartDirectory;

    @Override
    public Integer call() throws IOException {
        if (chartDirectory != null) {
            Files.createDirectories(chartDirectory);
        }
        for (Experiment experiment : experiments.isEmpty() ? List.of(Experiment.values()) : experiments) {
            Figure figure = switch (experiment) {
                case CONSISTENCY -> ConsistencyExperiment.run();
                case DYNAMICS -> DynamicsExperiment.run();
                case HOMOGENISATION -> HomogenizationExperiment.run();
            };
            if (chartDirectory != null) {
                figure.write(chartDirectory.resolve(experiment.name().toLowerCase(Locale.ROOT) + ".png"));
            }
        }
        return 0;
    }
}
