package org.diffeo4j.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.YearMonth;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.diffeo4j.ForecastModel;
import org.diffeo4j.Model;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;

/** Tests the kernel methods of {@code train}, custom formations, and {@code forecast}. */
class KernelCommandsTest {
    private static final String FORECAST_COMMAND = "forecast - --delay 2 --period 0 --differenced false";

    @TempDir
    Path directory;

    @Test
    void predictWritesStandardDeviationsForGaussianProcess() throws IOException {
        Path data = SalesDataset.writeCsv(directory.resolve("shop.csv"), 1), model = directory.resolve("model");
        CommandResult trainResult = CommandResult.execute(
                "train", data, "--model", model, "--method gp --target price --ignore sold,cost --controls 40");
        assertThat(trainResult.assertSuccess().err()).contains("40 control points");
        List<String> lines = CommandResult.execute("predict", model, data).getOutputLines();
        assertThat(lines).hasSize(SalesDataset.ROW_COUNT + 1).startsWith("prediction,sd");
        assertThat(parseCell(lines.get(1), 0))
                .isCloseTo(parseCell(Files.readAllLines(data).get(1), 5), within(0.5));
        assertThat(parseCell(lines.get(1), 1)).isBetween(1e-6, 0.5);

        CommandResult.execute(
                        "train",
                        data,
                        "--model",
                        model,
                        "--method gp --criterion leave-one-out",
                        SalesDataset.REGRESSION_OPTIONS)
                .assertSuccess();
        assertThat(CommandResult.execute("predict", model, data).getOutputLines())
                .startsWith("prediction_price,prediction_cost,sd_price,sd_cost");
        CommandResult.execute("train", data, "--model", directory.resolve("other"), "--warm-start", model)
                .assertFailure(2, "kernel head");
    }

    @Test
    void trainAppliesFlowOptionsToWarpedGaussianProcess() throws IOException {
        Path data = SalesDataset.writeCsv(directory.resolve("shop.csv"), 1), model = directory.resolve("model");
        String options = "--method warped-gp --target price --ignore sold,cost --iterations 3 --steps 2 --scale 0.5";
        CommandResult.execute("train", data, "--model", model, options, "--shooting --flow-nugget 0.1")
                .assertSuccess();
        assertThat(Model.load(model).settings())
                .containsEntry("warps", "matern2(0.5)")
                .containsEntry("shooting", "true")
                .containsEntry("flow-nugget", "0.1");
        assertThat(CommandResult.execute("predict", model, data).getOutputLines())
                .startsWith("prediction,sd");
    }

    @Test
    void trainRecordsParsedFormationInSettings() throws IOException {
        Path data = SalesDataset.writeCsv(directory.resolve("shop.csv"), 1), model = directory.resolve("model");
        String formation =
                "linear(9).flow(matern1,0.4,1).randomFeatures(gaussian,0.5,8,1).linear(4).resNet(1).resNet(8,2)";
        CommandResult.execute(
                        "train",
                        data,
                        "--model",
                        model,
                        "--search false --formation",
                        formation,
                        SalesDataset.CLASSIFICATION_OPTIONS)
                .assertSuccess();
        assertThat(Model.load(model).settings()).containsEntry("formation", formation.replace(",", ", "));
    }

    @Test
    void evaluateCrossValidatesKernelFlowClassifier() throws IOException {
        Path data = SalesDataset.writeCsv(directory.resolve("shop.csv"), 1);
        assertThat(CommandResult.execute(
                                "evaluate",
                                data,
                                "--folds 2 --json --method kernel-flow",
                                SalesDataset.CLASSIFICATION_OPTIONS)
                        .parseJson()
                        .get("error")
                        .asDouble())
                .isLessThan(0.05);
    }

    @Test
    void trainRejectsOptionsUnsupportedByMethod() {
        Object[] baseArguments = {"train", "absent.csv", "--model", directory.resolve("model")};
        for (String[] testCase : new String[][] {
            {"--method gp --steps 3", "--steps"},
            {"--method gp --shooting", "warped-gp"},
            {"--formation linear(4).flow(2)", "\"flow(2)\" is not a block"},
            {"--formation linear(4) --steps 2", "whole chain"},
            {"--nugget 0.1", "applies to the method gp"},
            {"--method gp --task classify", "regression"},
            {"--method gp --nugget -1", "nugget must be"},
            {"--method kernel-flow --kernel matern0", "matern0"}
        }) {
            CommandResult.execute(baseArguments[0], baseArguments[1], baseArguments[2], baseArguments[3], testCase[0])
                    .assertFailure(2, testCase[1]);
        }
    }

    @Test
    void forecastExtrapolatesSineWaveAndEscapesPlotTitle() throws Exception {
        Path plotFile = directory.resolve("wave.svg"), model = directory.resolve("model");
        String csv = createCsv("t,<b>&y", t -> t + "," + (t == 30 ? "NA" : computeSineWave(t)));
        List<String> lines = CommandResult.executeWithInput(
                        csv, FORECAST_COMMAND, "--column <b>&y --horizon 5 --out", plotFile, "--model", model)
                .getOutputLines();
        assertThat(lines).hasSize(6).startsWith("prediction,sd");
        assertThat(parseCell(lines.get(5), 0)).isCloseTo(computeSineWave(64), within(0.01));
        assertThat(ForecastModel.load(model).forecast(5).mean(0)[4]).isEqualTo(parseCell(lines.get(5), 0));
        Document svg = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(plotFile.toFile());
        assertThat(svg.getElementsByTagName("text").item(0).getTextContent()).isEqualTo("<b>&y");
    }

    @Test
    void forecastTreatsEmptyLineEmptyCellAndSkippedMonthAsMissing() {
        String options = "--column y --horizon 4 --one-step-from 50";
        List<String> expected = CommandResult.executeWithInput(
                        createCsv("t,y", t -> t + "," + (t == 20 ? "" : computeSineWave(t))), FORECAST_COMMAND, options)
                .getOutputLines();
        assertThat(parseCell(expected.get(4), 0)).isCloseTo(computeSineWave(53), within(0.01));
        assertThat(CommandResult.executeWithInput(
                                createCsv("y", t -> t == 20 ? "" : "" + computeSineWave(t)), FORECAST_COMMAND, options)
                        .getOutputLines())
                .isEqualTo(expected);
        String monthlyCsv = createCsv(
                "month,y", t -> t == 20 ? "" : YearMonth.of(2001, 1).plusMonths(t) + "," + computeSineWave(t));
        assertThat(CommandResult.executeWithInput(monthlyCsv, FORECAST_COMMAND, options, "--time-column month")
                        .getOutputLines())
                .isEqualTo(expected);
    }

    @Test
    void forecastReportsCauseWhenInputIsInvalid() {
        String csv = createCsv("t,y", t -> (t == 9 ? 3 : t) + "," + computeSineWave(t));
        CommandResult.executeWithInput(csv, FORECAST_COMMAND, "--column z --horizon 1")
                .assertFailure(1, "\"z\"");
        CommandResult.executeWithInput(csv, FORECAST_COMMAND, "--column y --horizon 0")
                .assertFailure(2, "--horizon");
        CommandResult.executeWithInput(csv, FORECAST_COMMAND, "--column y --horizon 1 --out a.gif")
                .assertFailure(2, ".svg");
        CommandResult.executeWithInput(csv, FORECAST_COMMAND, "--column y --horizon 1 --one-step-from 61")
                .assertFailure(1, "only 60 rows");
        CommandResult.executeWithInput(csv, FORECAST_COMMAND, "--column y --horizon 1 --one-step-from 3")
                .assertFailure(1, "longer series");
        CommandResult.executeWithInput(csv, FORECAST_COMMAND, "--column y --horizon 1 --time-column t")
                .assertFailure(1, "row 9", "out of order");
    }

    @Test
    void generateWritesHenonOrbit() {
        List<String> lines = CommandResult.execute("generate henon --rows 3").getOutputLines();
        assertThat(lines).hasSize(4).startsWith("x0,target");
        assertThat(parseCell(lines.get(2), 1)).isEqualTo(0.3 * parseCell(lines.get(1), 0));
    }

    private static String createCsv(String header, IntFunction<String> rowFormatter) {
        return IntStream.range(0, 60).mapToObj(rowFormatter).collect(Collectors.joining("\n", header + "\n", "\n"));
    }

    private static double computeSineWave(int time) {
        return 5 + Math.sin(0.7 * time);
    }

    private static double parseCell(String line, int columnIndex) {
        return Double.parseDouble(line.split(",", -1)[columnIndex]);
    }
}
