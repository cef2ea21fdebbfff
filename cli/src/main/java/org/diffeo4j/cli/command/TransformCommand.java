package org.diffeo4j.cli.command;

import java.io.IOException;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.Model;
import org.diffeo4j.Traced;
import org.diffeo4j.cli.report.OutputSpec;
import org.diffeo4j.cli.report.TextTable;
import org.diffeo4j.cli.table.InputColumns;
import org.diffeo4j.cli.table.InputRowWriter;
import org.diffeo4j.cli.table.LabeledDataReader;
import org.diffeo4j.cli.table.format.ResultWriter;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Input;
import org.diffeo4j.data.RowSource;
import org.diffeo4j.data.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * The {@code transform} subcommand, which writes transformed rows, their preimages, Jacobians, log-determinants or
 * class samples.
 */
@Command(name = "transform", description = "Apply the flow or its inverse to each row, and write CSV.")
public final class TransformCommand extends StreamingCommand {
    /** A point farther than this from the image of its reconstructed row has no exact preimage. */
    private static final double RECONSTRUCTION_TOLERANCE = 1e-4;

    /** Maps each option that selects an output mode to the options that the mode accepts. */
    private static final Map<String, List<String>> OPTIONS_BY_MODE = Map.of(
            "--inverse", List.of("--time", "--id"),
            "--sample", List.of("--rows", "--seed"),
            "--jacobian", List.of("--id"),
            "--log-determinant", List.of("--id"));

    @Option(names = "--time", paramLabel = "T", description = "Stop the flow at this time, from 0 to 1. Default: 1.")
    double time = 1;

    @Option(names = "--inverse", description = "Map the columns z0, z1, ... back to the original columns.")
    boolean inverse;

    @Option(names = "--jacobian", description = "Write the derivative of each coordinate with respect to each input.")
    boolean jacobian;

    @Option(names = "--log-determinant", description = "Write the log-determinant of the Jacobian at each row.")
    boolean logDeterminant;

    @Option(
            names = "--sample",
            paramLabel = "CLASS",
            description = "Generate rows of this class, distributed like those in DATA.")
    @Nullable
    String sampledClass;

    @Option(names = "--rows", paramLabel = "N", description = "For --sample: the number of rows. Default: 100.")
    int sampleSize = 100;

    @Option(names = "--seed", paramLabel = "N", description = "For --sample: the random seed. Default: 0.")
    long seed;

    private final DoubleSummaryStatistics distanceStatistics = new DoubleSummaryStatistics();

    @Override
    public void run() throws IOException {
        validateOptions();
        if (sampledClass != null) {
            writeSamples(loadModel(modelFile, threadCount), sampledClass);
        } else if (inverse) {
            writeInverse(loadModel(modelFile, threadCount));
        } else {
            super.run();
        }
    }

    @Override
    OutputSpec createOutputSpec(Model model) {
        if (logDeterminant) {
            return new OutputSpec(
                    List.of("log_determinant"),
                    table -> Arrays.stream(model.logDeterminant(table))
                            .mapToObj(value -> new double[] {value})
                            .toArray(double[][]::new),
                    OutputSpec::writeDoubles);
        }
        if (jacobian) {
            return new OutputSpec(
                    streamCoordinateNames(model)
                            .flatMap(z -> getInputNames(model).stream().map(name -> "d" + z + "_" + name))
                            .toList(),
                    table -> Arrays.stream(model.jacobian(table))
                            .map(matrix -> Arrays.stream(matrix)
                                    .flatMapToDouble(Arrays::stream)
                                    .toArray())
                            .toArray(double[][]::new),
                    OutputSpec::writeDoubles);
        }
        // The output of an invertible model is written as doubles, because the inverse needs full precision.
        return new OutputSpec(
                streamCoordinateNames(model).toList(),
                table -> model.transform(table, time),
                model.isInvertible() ? OutputSpec::writeDoubles : OutputSpec.selectNumberWriter(model));
    }

    private void validateOptions() {
        if (!(time >= 0 && time <= 1)) {
            throw createUsageError("--time must be from 0 to 1, but was " + time);
        }
        if (sampleSize < 1) {
            throw createUsageError("--rows must be at least 1, but was " + sampleSize);
        }
        List<String> matchedOptions = spec.commandLine().getParseResult().matchedOptions().stream()
                .map(option -> option.longestName())
                .filter(name -> OPTIONS_BY_MODE.containsKey(name)
                        || OPTIONS_BY_MODE.values().stream().anyMatch(allowedOptions -> allowedOptions.contains(name)))
                .toList();
        String mode = matchedOptions.stream()
                .filter(OPTIONS_BY_MODE::containsKey)
                .findFirst()
                .orElse("the default transform mode");
        for (String name : matchedOptions) {
            if (!name.equals(mode)
                    && !OPTIONS_BY_MODE
                            .getOrDefault(mode, List.of("--time", "--id"))
                            .contains(name)) {
                throw createUsageError(name + " cannot be combined with " + mode + "; omit it");
            }
        }
    }

    private void writeInverse(Model model) throws IOException {
        // Throws for a non-invertible model before the file is read.
        model.trace(new double[0][]);
        List<Input> inputs =
                InputColumns.createNumericInputs(streamCoordinateNames(model).toList());
        InputRowWriter formatter = new InputRowWriter(model);
        streamRows(inputs, Map.of(), getInputNames(model), chunk -> {
            Table originalRows = recordDistances(model.trace(toPoints(chunk), time));
            return (row, writer) -> formatter.writeRow(originalRows, row, writer);
        });
        if (distanceStatistics.getMax() > RECONSTRUCTION_TOLERANCE) {
            context.printMessage("some points have no exact preimage at time " + time
                    + ", so approximate rows were written; " + formatDistanceSummary());
        }
    }

    private void writeSamples(Model model, String label) throws IOException {
        if (!(model instanceof ClassifierModel classifier)) {
            throw createUsageError("--sample requires a classifier, but the model is a regressor");
        }
        RowSource examples = LabeledDataReader.createRowSource(
                resolveDataFile(dataArgument), model, formatOptions, context::printMessage);
        Table sampledRows = recordDistances(classifier.sample(examples, label, sampleSize, seed));
        ResultWriter writer = new ResultWriter(
                context.getOutput(),
                Stream.concat(getInputNames(model).stream(), model.targets().stream())
                        .toList());
        InputRowWriter formatter = new InputRowWriter(model);
        for (int row = 0; row < sampledRows.rows(); row++) {
            formatter.writeRow(sampledRows, row, writer);
            writer.addText(label).endRow();
        }
        writer.flush();
        context.printMessage(formatDistanceSummary());
    }

    private double[][] toPoints(Table chunk) {
        double[][] points = new double[chunk.rows()][chunk.columns().size()];
        int columnIndex = 0;
        for (Column column : chunk.columns()) {
            for (int row = 0; row < points.length; row++) {
                if (column.isMissing(row)) {
                    throw new IllegalArgumentException(
                            "row %d, column \"%s\": the value is missing, but --inverse requires every coordinate"
                                    .formatted(distanceStatistics.getCount() + row + 1, column.name()));
                }
                points[row][columnIndex] = ((Column.Numbers) column).values()[row];
            }
            columnIndex++;
        }
        return points;
    }

    private Table recordDistances(Traced traced) {
        Arrays.stream(traced.distances()).forEach(distanceStatistics);
        return traced.rows();
    }

    private String formatDistanceSummary() {
        return "dropping the dummy dimensions moved the points by "
                + TextTable.formatNumber(distanceStatistics.getAverage()) + " on average, and at most "
                + TextTable.formatNumber(distanceStatistics.getMax());
    }

    private static Stream<String> streamCoordinateNames(Model model) {
        return IntStream.range(0, model.dimension()).mapToObj(axis -> "z" + axis);
    }
}
