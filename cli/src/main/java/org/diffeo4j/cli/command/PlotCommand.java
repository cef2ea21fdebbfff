package org.diffeo4j.cli.command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.cli.option.FileArgumentValidator;
import org.diffeo4j.cli.plot.ClassColorMapping;
import org.diffeo4j.cli.plot.ColorMapping;
import org.diffeo4j.cli.plot.CurvePlot;
import org.diffeo4j.cli.plot.FlowScene;
import org.diffeo4j.cli.plot.PlotFormat;
import org.diffeo4j.cli.plot.TargetColorMapping;
import org.diffeo4j.cli.report.TrainingLog;
import org.diffeo4j.cli.table.InputColumns;
import org.diffeo4j.cli.table.PredictionReader;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.diffeo4j.cli.table.format.FormatOptions;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Input;
import org.diffeo4j.data.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code plot} subcommand, which plots a table at several times of a model's flow, or a training curve. */
@Command(
        name = "plot",
        customSynopsis = {"diffeo plot FILE DATA --out IMAGE [OPTIONS]", "   or: diffeo plot --curve LOG --out IMAGE"},
        description = "Plot a table at several times of the flow, or plot a training curve.")
public final class PlotCommand extends Subcommand {
    private static final int MAX_ROW_COUNT = 100_000, MAX_TIME_COUNT = 12;
    private static final List<Double> DEFAULT_TIMES = List.of(0.0, 0.3, 0.7, 1.0);

    @Parameters(
            arity = "0..2",
            paramLabel = "FILE DATA",
            hideParamSyntax = true,
            description = "A model file, and a table or - for standard input.")
    List<String> files = new ArrayList<>();

    @Option(
            names = "--out",
            required = true,
            paramLabel = "IMAGE",
            description = "An .svg or .png file, or a .gif for an animation.")
    Path plotFile;

    @Option(
            names = "--times",
            split = ",",
            paramLabel = "T",
            description = "The flow times to plot, from 0 to 1. Default: 0,0.3,0.7,1.")
    @Nullable
    List<Double> times;

    @Option(names = "--predicted", description = "Colour by the model's prediction. DATA then needs no target.")
    boolean colorByPrediction;

    @Option(names = "--rows", paramLabel = "N", description = "Plot a random sample of at most N rows. Default: 2000.")
    int maxRowCount = 2000;

    @Option(names = "--seed", paramLabel = "N", description = "The random seed of the sample. Default: 0.")
    long seed;

    @Option(
            names = "--curve",
            paramLabel = "LOG",
            description = "Plot the loss over time from a file written by --log.")
    @Nullable
    String logArgument;

    @Mixin
    FormatOptions formatOptions;

    @Override
    public void run() throws IOException {
        if (files.size() != (logArgument == null ? 2 : 0)) {
            throw createUsageError("expected a model and a table, or --curve without file arguments, but got " + files);
        }

        if (logArgument == null) {
            plotFlow();
        } else {
            plotTrainingCurve(logArgument);
        }
    }

    private void plotFlow() throws IOException {
        PlotFormat plotFormat = validatePlotFile(PlotFormat.values());
        List<Double> snapshotTimes = times == null ? DEFAULT_TIMES : times;
        if (maxRowCount < 2 || maxRowCount > MAX_ROW_COUNT) {
            throw createUsageError("--rows must be from 2 to " + MAX_ROW_COUNT + ", but was " + maxRowCount);
        }
        if (snapshotTimes.isEmpty()
                || snapshotTimes.size() > MAX_TIME_COUNT
                || !snapshotTimes.stream().allMatch(time -> time >= 0 && time <= 1)) {
            throw createUsageError(
                    "--times must be 1 to " + MAX_TIME_COUNT + " numbers from 0 to 1, but was " + snapshotTimes);
        }
        if (times != null && plotFormat == PlotFormat.GIF) {
            throw createUsageError(
                    "--times does not apply to a .gif animation; omit it, or write an .svg or .png file");
        }
        Model model = loadModel(Path.of(files.getFirst()), null);
        String target = model.targets().getFirst();
        // The targets of a registration model have the names of its inputs, so the file has no true values to color by.
        colorByPrediction |=
                model.inputs().stream().anyMatch(input -> input.name().equals(target));
        List<Input> targetInputs =
                colorByPrediction ? List.of() : InputColumns.getTargets(model).subList(0, 1);
        ReservoirSampler sampler = new ReservoirSampler(maxRowCount, seed);
        sampleRows(files.getLast(), model.inputs(), model.notes(), targetInputs, sampler);
        Table table = sampler.toTable();
        String caption = (table.rows() < sampler.getTotalRowCount() ? table.rows() + " of " : "")
                + TextUtils.formatCount(sampler.getTotalRowCount(), "row") + ", coloured by "
                + (colorByPrediction ? "predicted " : "") + target;
        FlowScene scene = new FlowScene(model, table, createColorMapping(model, table, target), caption);
        if (!scene.hasDisplacement()) {
            context.printMessage("the model has no flow that moves these rows, so the plot has a single snapshot");
        }
        plotFormat.write(scene.createPlots(plotFormat, snapshotTimes), plotFile);
    }

    private ColorMapping createColorMapping(Model model, Table table, String target) {
        return switch (model) {
            case ClassifierModel classifier -> {
                List<String> classes = classifier.classes();
                @Nullable
                String[] labels = colorByPrediction
                        ? classifier.predictLabels(table)
                        : ((Column.Text) table.column(target)).values();
                yield new ClassColorMapping(
                        classes,
                        Arrays.stream(labels)
                                .mapToInt(label -> label == null ? -1 : classes.indexOf(label))
                                .toArray());
            }
            case RegressorModel regressor ->
                new TargetColorMapping(
                        colorByPrediction ? "prediction" : target,
                        colorByPrediction
                                ? Arrays.stream(regressor.predictAll(table))
                                        .mapToDouble(row -> row[0])
                                        .toArray()
                                : getNumericValues(table, target));
        };
    }

    private void plotTrainingCurve(String file) throws IOException {
        PlotFormat plotFormat = validatePlotFile(PlotFormat.SVG, PlotFormat.PNG);
        for (String option : List.of("--times", "--predicted", "--rows", "--seed")) {
            if (spec.commandLine().getParseResult().hasMatchedOption(option)) {
                throw createUsageError(option + " cannot be combined with --curve; omit it");
            }
        }
        List<Input> columns = InputColumns.createNumericInputs(
                List.of(TrainingLog.SECONDS_COLUMN, TrainingLog.LOSS_COLUMN, TrainingLog.VALIDATION_ERROR_COLUMN));
        ReservoirSampler sampler = new ReservoirSampler(MAX_ROW_COUNT, 0);
        sampleRows(file, columns, Map.of(), List.of(), sampler);
        double[] seconds = getNumericValues(sampler.toTable(), TrainingLog.SECONDS_COLUMN);
        Table sortedLog = sampler.toTable()
                .select(IntStream.range(0, seconds.length)
                        .filter(row -> !Double.isNaN(seconds[row]))
                        .boxed()
                        .sorted(Comparator.comparingDouble(row -> seconds[row]))
                        .mapToInt(Integer::intValue)
                        .toArray());
        List<CurvePlot.Curve> curves = List.of(
                new CurvePlot.Curve("training loss", getNumericValues(sortedLog, TrainingLog.LOSS_COLUMN)),
                new CurvePlot.Curve(
                        "validation error", getNumericValues(sortedLog, TrainingLog.VALIDATION_ERROR_COLUMN)));
        plotFormat.write(
                List.of(new CurvePlot(getNumericValues(sortedLog, TrainingLog.SECONDS_COLUMN), curves)), plotFile);
    }

    private PlotFormat validatePlotFile(PlotFormat... allowedFormats) throws IOException {
        PlotFormat plotFormat = callWithUsageErrors(() -> PlotFormat.fromFileName(plotFile, allowedFormats));
        new FileArgumentValidator(spec.commandLine())
                .addInput(logArgument == null ? Path.of(files.getFirst()) : null, "the model")
                .addInputTable(logArgument == null ? files.getLast() : logArgument)
                .addOutput(plotFile, "plot");
        return plotFormat;
    }

    private void sampleRows(
            String dataArgument,
            List<Input> inputs,
            Map<String, String> notes,
            List<Input> targets,
            ReservoirSampler sampler)
            throws IOException {
        try (PredictionReader reader =
                PredictionReader.open(resolveDataFile(dataArgument), inputs, notes, targets, null, formatOptions)) {
            sampler.addAllRows(reader, context::printMessage);
        }
    }

    private static double[] getNumericValues(Table table, String columnName) {
        return ((Column.Numbers) table.column(columnName)).values();
    }
}
