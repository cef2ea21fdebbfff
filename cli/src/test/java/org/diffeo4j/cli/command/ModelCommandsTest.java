package org.diffeo4j.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.Model;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Tests the commands that use a saved model, and cross-validation. */
class ModelCommandsTest {
    private static final String INPUT_HEADER = "size,colour,Shelf Life,branch";

    @TempDir
    static Path directory;

    private static Path data;
    private static Path classifier;
    private static Path regressor;

    @BeforeAll
    static void trainModels() throws IOException {
        data = SalesDataset.writeCsv(directory.resolve("shop.csv"), 1);
        classifier = directory.resolve("classifier");
        regressor = directory.resolve("regressor");
        CommandResult.execute("train", data, "--model", classifier, SalesDataset.CLASSIFICATION_OPTIONS)
                .assertSuccess();
        CommandResult.execute("train", data, "--model", regressor, SalesDataset.REGRESSION_OPTIONS)
                .assertSuccess();
    }

    @Test
    void predictMatchesLibraryPredictor() throws IOException {
        List<String> lines = CommandResult.executeWithInput(
                        "key," + INPUT_HEADER + "\n007,1.5,red,3,b1\n", "predict", classifier, "- --id key --threads 1")
                .getOutputLines();
        ClassifierModel.Predictor predictor = ClassifierModel.load(classifier).predictor();
        double[] probabilities = new double[2];
        predictor.probabilities(
                predictor.row().set(0, 1.5).set(1, "red").set(2, 3).set(3, "b1"), probabilities);
        assertThat(lines)
                .containsExactly(
                        "key,prediction,p_<=50K,p_no",
                        "007,<=50K," + (float) probabilities[0] + "," + (float) probabilities[1]);
    }

    @Test
    void predictWritesOneColumnPerTarget() {
        assertThat(CommandResult.execute("predict", regressor, data).getOutputLines())
                .hasSize(SalesDataset.ROW_COUNT + 1)
                .startsWith("prediction_price,prediction_cost");
    }

    @Test
    void transformWritesHeaderWhenInputHasNoRows() {
        List<String> lines =
                CommandResult.execute("transform", classifier, data).getOutputLines();
        assertThat(lines).hasSize(SalesDataset.ROW_COUNT + 1);
        assertThat(lines.getFirst().split(",", -1))
                .startsWith("z0")
                .hasSameSizeAs(lines.getLast().split(",", -1));
        assertThat(CommandResult.executeWithInput(INPUT_HEADER + "\n", "transform", classifier, "-")
                        .getOutputLines())
                .containsExactly(lines.getFirst());
    }

    @Test
    void predictWritesNoOutputWhenInputIsInvalid() {
        assertThat(CommandResult.executeWithInput(
                                INPUT_HEADER + "\n1,red,3,b1\nbig,red,3,b1\n", "predict", classifier, "-")
                        .assertFailure(1, "\"big\"")
                        .out())
                .isEmpty();
        CommandResult.execute("predict", data, data).assertFailure(1, "shop.csv");
        CommandResult.execute("predict", classifier, data, "--threads 0").assertFailure(2, "threads");
    }

    @Test
    void predictPreservesChunkOrderAndStopsAtErrorWhenPipelined() {
        String csv = IntStream.range(0, 33_000)
                .mapToObj(row -> row + "," + (row % 7 - 3) + ",red,3,b1\n")
                .collect(Collectors.joining("", "key," + INPUT_HEADER + "\n", ""));
        List<String> sequentialLines = CommandResult.executeWithInput(
                        csv, "predict", classifier, "- --id key --threads 1")
                .getOutputLines();
        assertThat(sequentialLines).hasSize(33_001);
        CommandResult pipelinedResult = CommandResult.executeWithInput(
                        csv + "0,big,red,3,b1\n", "predict", classifier, "- --id key")
                .assertFailure(1, "line 33002");
        assertThat(pipelinedResult.out().lines().toList()).isEqualTo(sequentialLines.subList(0, 1 + 2 * 16_384));
    }

    @Test
    void predictParsesDatesWhenModelHasDateNote() throws IOException {
        Path dateModel = directory.resolve("dated");
        Model.load(classifier).withNotes(Map.of("date:Shelf Life", "unknown")).save(dateModel);
        assertThat(CommandResult.execute("inspect", dateModel).getOutputLines()).contains("Shelf Life  dates");
        assertThat(CommandResult.executeWithInput(INPUT_HEADER + "\n1,red,1970-01-04,b1\n", "predict", dateModel, "-")
                        .getOutputLines())
                .isEqualTo(CommandResult.executeWithInput(INPUT_HEADER + "\n1,red,3,b1\n", "predict", classifier, "-")
                        .getOutputLines());
    }

    @Test
    void evaluateCountsAllRowsAcrossChunks() throws IOException {
        String csv = INPUT_HEADER + ",sold\n" + "-1.5,red,3,b1,no\n".repeat(16_999) + "1,red,3,b1,\n1,red,3,b1,maybe\n";
        CommandResult result = CommandResult.executeWithInput(csv, "evaluate", classifier, "- --json");
        JsonNode scores = result.parseJson();
        assertThat(scores.get("rows").asInt()).isEqualTo(17_000);
        assertThat(scores.get("error").asDouble()).isCloseTo(1 / 17_000.0, within(1e-12));
        assertThat(scores.get("labels")).extracting(JsonNode::asString).containsExactly("<=50K", "no", "maybe");
        assertThat(result.err()).contains("skipped 1 row with no target");
        CommandResult.executeWithInput(INPUT_HEADER + ",sold\n1,red,3,b1,\n", "evaluate", classifier, "-")
                .assertFailure(1, "no row has a value");
    }

    @Test
    void evaluateReportsMetricsPerRegressionTarget() throws IOException {
        assertThat(CommandResult.execute("evaluate", regressor, data, "--json")
                        .parseJson()
                        .at("/targets/cost/r2")
                        .asDouble())
                .isPositive();
        assertThat(CommandResult.execute("evaluate", regressor, data)
                        .assertSuccess()
                        .out())
                .contains("RMSE", "price", "cost");
    }

    @Test
    void crossValidationPredictsEachRowOnce() throws IOException {
        for (String task : List.of(SalesDataset.CLASSIFICATION_OPTIONS, SalesDataset.REGRESSION_OPTIONS)) {
            assertThat(CommandResult.execute("evaluate", data, "--folds 2 --json", task)
                            .parseJson()
                            .get("rows")
                            .asInt())
                    .isEqualTo(SalesDataset.ROW_COUNT);
        }
    }

    @Test
    void evaluateRejectsMixedModelAndCrossValidationArguments() {
        CommandResult.execute("evaluate", data).assertFailure(2, "--folds");
        CommandResult.execute("evaluate", classifier, data, "--folds 2").assertFailure(2, "--folds");
        CommandResult.execute("evaluate", data, "--folds 1").assertFailure(2, "from 2");
        CommandResult.execute("evaluate", classifier, data, "--scale 2").assertFailure(2, "--scale");
        CommandResult.execute("evaluate", classifier, data, "--threads 1 --separator , --header")
                .assertSuccess();
    }

    @Test
    void commandsSanitizeControlCharactersInLabelsAndColumnNames() throws IOException {
        String label = "a\033[31m\u009b\\";
        Path controlCharacterCsv = Files.writeString(
                directory.resolve("odd.csv"), "x\033[1m,target\n" + ("1.5," + label + "\n2.5,=B1\n").repeat(10));
        Path model = directory.resolve("odd");
        CommandResult trainResult = CommandResult.execute(
                        "train", controlCharacterCsv, "--model", model, CommandResult.FAST_FIT_OPTIONS)
                .assertSuccess();
        for (CommandResult result : List.of(
                trainResult,
                CommandResult.execute("inspect", model),
                CommandResult.execute("evaluate", model, controlCharacterCsv),
                CommandResult.execute("evaluate", model, controlCharacterCsv, "--json"))) {
            assertThat(result.assertSuccess().out() + result.err()).doesNotContain("\033", "\u009b");
        }
        assertThat(CommandResult.execute("evaluate", model, controlCharacterCsv, "--json")
                        .parseJson()
                        .get("classes"))
                .extracting(JsonNode::asString)
                .containsExactly("=B1", label);
    }
}
