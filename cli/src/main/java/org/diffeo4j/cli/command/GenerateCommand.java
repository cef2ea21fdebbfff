package org.diffeo4j.cli.command;

import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.cli.option.OptionConverters;
import org.diffeo4j.cli.report.OutputSpec;
import org.diffeo4j.cli.table.format.ResultWriter;
import org.diffeo4j.data.Dynamics;
import org.diffeo4j.data.Generator;
import org.diffeo4j.data.RowStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code generate} subcommand, which writes a synthetic classification dataset or a chaotic time series as CSV. */
@Command(name = "generate", description = "Write a synthetic two-class dataset or chaotic time series as CSV.")
public final class GenerateCommand extends Subcommand {
    private static final int MAX_SERIES_LENGTH = 10_000_000;

    @Parameters(
            paramLabel = "NAME",
            converter = DatasetConverter.class,
            description = "tori, rbf, spheres, segments or segment-pairs; bernoulli, henon or lorenz.")
    Enum<?> dataset;

    @Option(names = "--rows", required = true, paramLabel = "N", description = "The number of rows.")
    long rowCount;

    @Option(names = "--dim", paramLabel = "D", description = "The number of feature columns, for tori. Default: 3.")
    @Nullable
    Integer dimension;

    @Option(names = "--seed", paramLabel = "N", description = "The random seed. Default: 0.")
    long seed;

    @Override
    public void run() {
        if (rowCount < 1) {
            throw createUsageError("--rows must be at least 1, but was " + rowCount);
        }
        if (dataset instanceof Dynamics system) {
            writeOrbit(system);
        } else {
            writeClassificationRows((Generator) dataset);
        }
    }

    private void writeOrbit(Dynamics system) {
        if (dimension != null || rowCount > MAX_SERIES_LENGTH) {
            throw createUsageError(
                    dimension != null
                            ? "--dim does not apply to a time series; omit it"
                            : "--rows must be at most " + MAX_SERIES_LENGTH + " for a time series, but was "
                                    + rowCount);
        }
        double[][] orbit = system.orbit((int) rowCount, seed);
        ResultWriter writer = new ResultWriter(context.getOutput(), createHeader(orbit[0].length - 1));
        for (double[] row : orbit) {
            OutputSpec.writeDoubles(row, writer);
            writer.endRow();
        }
        writer.flush();
    }

    private void writeClassificationRows(Generator generator) {
        int featureCount = Objects.requireNonNullElse(dimension, generator.defaultDimension());
        RowStream stream = callWithUsageErrors(() -> generator.stream(featureCount, seed));
        ResultWriter writer = new ResultWriter(context.getOutput(), createHeader(featureCount));
        double[] row = new double[featureCount];
        for (long rowIndex = 0; rowIndex < rowCount; rowIndex++) {
            int label = stream.next(row);
            OutputSpec.writeDoubles(row, writer);
            writer.addText(Integer.toString(label)).endRow();
        }
        writer.flush();
    }

    private static List<String> createHeader(int featureCount) {
        return IntStream.rangeClosed(0, featureCount)
                .mapToObj(k -> k < featureCount ? "x" + k : "target")
                .toList();
    }

    static final class DatasetConverter implements ITypeConverter<Enum<?>> {
        @Override
        public Enum<?> convert(String text) {
            return OptionConverters.parseEnumConstant(
                    Stream.concat(Stream.of(Generator.values()), Stream.of(Dynamics.values()))
                            .toArray(Enum<?>[]::new),
                    text);
        }
    }
}
