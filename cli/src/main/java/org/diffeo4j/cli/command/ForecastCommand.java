package org.diffeo4j.cli.command;

import static org.diffeo4j.cli.option.SettingOptions.setIfPresent;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.diffeo4j.Forecast;
import org.diffeo4j.ForecastModel;
import org.diffeo4j.Forecaster;
import org.diffeo4j.cli.option.FileArgumentValidator;
import org.diffeo4j.cli.option.SettingOptions;
import org.diffeo4j.cli.plot.ForecastPlot;
import org.diffeo4j.cli.plot.PlotFormat;
import org.diffeo4j.cli.report.KernelHeadMessages;
import org.diffeo4j.cli.report.OutputSpec;
import org.diffeo4j.cli.report.ProgressDisplay;
import org.diffeo4j.cli.table.SeriesReader;
import org.diffeo4j.cli.table.format.FormatOptions;
import org.diffeo4j.cli.table.format.ResultWriter;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.settings.LearnerType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code forecast} subcommand, which fits a time series and writes predicted means and standard deviations. */
@Command(
        name = "forecast",
        description = "Predict the next values of a series, with their standard deviations, as CSV.")
public final class ForecastCommand extends Subcommand {
    private static final int MAX_HORIZON = 1_000_000;

    @Parameters(
            paramLabel = "SERIES",
            description = "A table with one row per time step, oldest first, or - for standard input.")
    String dataArgument;

    @Option(
            names = "--column",
            required = true,
            paramLabel = "NAME",
            description = "The column to forecast. Repeat for a multivariate series.")
    List<String> columnNames = new ArrayList<>();

    @Option(
            names = "--horizon",
            required = true,
            paramLabel = "N",
            description = "The number of time steps to predict.")
    int horizon;

    @Option(
            names = "--one-step-from",
            paramLabel = "ROW",
            description =
                    "Train on the rows before this 0-based index, then predict one step ahead from observed values.")
    @Nullable
    Integer firstTestRow;

    @Option(
            names = "--time-column",
            paramLabel = "NAME",
            description = "A numeric or date column. Skipped time steps become missing values.")
    @Nullable
    String timeColumn;

    @Option(names = "--out", paramLabel = "IMAGE", description = "Also plot the forecast to an .svg or .png file.")
    @Nullable
    Path plotFile;

    @Option(names = "--model", paramLabel = "FILE", description = "Also save the model, for ForecastModel.load.")
    @Nullable
    Path modelFile;

    @Mixin
    FormatOptions formatOptions;

    @Override
    public List<LearnerType> getLearners() {
        return List.of(LearnerType.FORECASTER);
    }

    @Override
    public void run() throws IOException {
        Forecaster.Builder builder = callWithUsageErrors(
                () -> SettingOptions.applyOptions(spec, LearnerType.FORECASTER, Forecaster.builder()));
        validateOptions();
        double[][] rows = SeriesReader.read(
                resolveDataFile(dataArgument), columnNames, timeColumn, formatOptions, context::printMessage);
        int historyLength = firstTestRow == null ? rows.length : firstTestRow;
        if (historyLength > rows.length) {
            throw new IllegalArgumentException(
                    "--one-step-from is " + historyLength + ", but there are only " + rows.length + " rows");
        }
        double[][] history = Arrays.copyOf(rows, historyLength), futureRows = new double[horizon][];
        double[] missingRow = new double[columnNames.size()];
        Arrays.fill(missingRow, Double.NaN);
        Arrays.setAll(futureRows, t -> t < rows.length - historyLength ? rows[historyLength + t] : missingRow);

        KernelHeadMessages.suppressInfoLogging();
        ForecastModel model;
        try (ProgressDisplay progress = ProgressDisplay.open(context.getErrorOutput(), 1)) {
            model = builder.listener(progress).build().fit(toTable(history), columnNames.toArray(String[]::new));
        }
        context.printMessage(model.settings().entrySet().stream()
                .map(entry -> entry.getKey() + " " + entry.getValue())
                .collect(Collectors.joining(", ")));
        Forecast forecast = model.oneStep(futureRows);
        if (modelFile != null) {
            model.save(modelFile);
        }
        if (plotFile != null) {
            resolvePlotFormat(plotFile)
                    .write(List.of(new ForecastPlot(columnNames, history, futureRows, forecast)), plotFile);
        }
        writeForecast(forecast);
    }

    private void validateOptions() throws IOException {
        if (horizon < 1 || horizon > MAX_HORIZON) {
            throw createUsageError("--horizon must be from 1 to " + MAX_HORIZON + ", but was " + horizon);
        }
        if (firstTestRow != null && firstTestRow < 1) {
            throw createUsageError("--one-step-from must be at least 1, but was " + firstTestRow);
        }
        if (columnNames.stream().distinct().count() < columnNames.size() || columnNames.contains(timeColumn)) {
            throw createUsageError("--column and --time-column must name distinct columns, but --column was "
                    + columnNames + (timeColumn == null ? "" : " and --time-column was " + timeColumn));
        }
        setIfPresent(plotFile, this::resolvePlotFormat);
        new FileArgumentValidator(spec.commandLine())
                .addInputTable(dataArgument)
                .addOutput(plotFile, "plot")
                .addOutput(modelFile, "model");
    }

    private PlotFormat resolvePlotFormat(Path file) {
        return callWithUsageErrors(() -> PlotFormat.fromFileName(file, PlotFormat.SVG, PlotFormat.PNG));
    }

    private Table toTable(double[][] rows) {
        Table.Builder builder = Table.builder();
        for (String name : columnNames) {
            int index = columnNames.indexOf(name);
            builder.numbers(
                    name, Arrays.stream(rows).mapToDouble(row -> row[index]).toArray());
        }
        return builder.build();
    }

    private void writeForecast(Forecast forecast) {
        ResultWriter writer = new ResultWriter(context.getOutput(), OutputSpec.createMeanAndSdColumnNames(columnNames));
        for (int t = 0; t < horizon; t++) {
            OutputSpec.writeDoubles(forecast.means()[t], writer);
            OutputSpec.writeDoubles(forecast.standardDeviations()[t], writer);
            writer.endRow();
        }
        writer.flush();
    }
}
