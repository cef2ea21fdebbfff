package org.diffeo4j.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.FlowBuilder;
import org.diffeo4j.Model;
import org.diffeo4j.data.Input;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the {@code train} command. */
class TrainCommandTest {
    @TempDir
    Path directory;

    private Path data;
    private Path model;

    @BeforeEach
    void writeData() throws IOException {
        data = SalesDataset.writeCsv(directory.resolve("shop.csv"), 1);
        model = directory.resolve("model");
    }

    private CommandResult runTrain(Object... extraArguments) {
        return CommandResult.execute(
                Stream.concat(Stream.of("train", data, "--model", model), Stream.of(extraArguments))
                        .toArray());
    }

    @Test
    void trainPrintsDataSummaryAndWritesOnlyModelFile() {
        CommandResult result = runTrain(SalesDataset.CLASSIFICATION_OPTIONS).assertSuccess();
        assertThat(result.out()).isEmpty();
        assertThat(result.err())
                .contains("120 rows", "classify sold", "left out: id", "saved " + model)
                .doesNotContain("\033");
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("shop.csv", "model");
    }

    @Test
    void warmStartReusesModelInputSchema() throws IOException {
        Path additionalData = SalesDataset.writeCsv(directory.resolve("more.csv"), 2),
                updatedModel = directory.resolve("next");
        for (String task : List.of(SalesDataset.REGRESSION_OPTIONS, SalesDataset.CLASSIFICATION_OPTIONS)) {
            runTrain(task).assertSuccess();
            CommandResult.execute(
                            "train",
                            additionalData,
                            "--warm-start",
                            model,
                            "--model",
                            updatedModel,
                            "--iterations 3 --validation",
                            data)
                    .assertSuccess();
            assertThat(Model.load(updatedModel).inputs())
                    .isEqualTo(Model.load(model).inputs());
            assertThat(Model.load(updatedModel).settings()).containsEntry("warm-start", "true");
        }
        assertThat(CommandResult.execute("evaluate", updatedModel, data, "--json")
                        .parseJson()
                        .get("error")
                        .asDouble())
                .isZero();
        runTrain("--warm-start", model, "--target price").assertFailure(2, "keeps its model's task, target (sold)");
        runTrain("--warm-start", model, "--controls 4").assertFailure(2, "a warm start keeps");
    }

    @Test
    void resumeStartsWithoutCheckpointAndDeletesItOnSuccess() {
        assertThat(runTrain(SalesDataset.CLASSIFICATION_OPTIONS, "--resume --checkpoint-every 1ms")
                        .assertSuccess()
                        .err())
                .contains("training from scratch");
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("shop.csv", "model");
        runTrain(SalesDataset.CLASSIFICATION_OPTIONS, "--checkpoint", model)
                .assertFailure(2, "is the model, which the checkpoint would overwrite");
        runTrain("--method paper --resume").assertFailure(2, "require --method flow");
    }

    @Test
    void helpListsOptionForEachBuilderMethod() {
        List<String> flags = Stream.<Class<?>>of(FlowBuilder.class, DiffeoClassifier.Builder.class)
                .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
                .filter(method -> Modifier.isPublic(method.getModifiers()))
                .map(method ->
                        "--" + method.getName().replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT))
                .filter(flag ->
                        !List.of("--build", "--listener", "--date-columns").contains(flag))
                .toList();
        assertThat(CommandResult.execute("train --help").assertSuccess().out()).contains(flags);
    }

    @Test
    void trainRecordsOptionValuesInSettings() throws IOException {
        List<String> settings = List.of(
                "seed 7",
                "precision float64",
                "scaling per-column",
                "kernel matern2",
                "scale 0.5",
                "steps 2",
                "control-choice by-class",
                "dimension 3",
                "dummy-dimensions 2",
                "linear-rate 0.01",
                "search false",
                "warp true",
                "batch-size 32",
                "learning-rate 0.7",
                "energy-weight 0.2",
                "ridge 0.3",
                "decay 0.4",
                "noise 0.05",
                "smoothing 0.01");
        runTrain(SalesDataset.CLASSIFICATION_OPTIONS, "--" + String.join(" --", settings))
                .assertSuccess();
        assertThat(CommandResult.execute("inspect", model).getOutputLines().stream()
                        .map(line -> line.replaceAll(" +", " ")))
                .containsAll(settings);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --controls 0                     | controls must be
            --scale NaN                      | scale must be
            --kernel cubic                   | gaussian
            --time-limit 30                  | 30s
            --time-limit 0s                  | positive
            --class-weight no                | fraud=10
            --method paper --batch-size 8    | paper
            --method paper --search true     | search must be
            --method paper --validation v    | omit --validation
            --task classify --linear-head    | --linear-head is not a setting
            --task regress --balanced        | applies to flow classification
            --group-column a --time-column b | timeColumn must not be set
            """)
    void trainRejectsInvalidOptionsBeforeReadingData(String options, String expectedMessage) {
        CommandResult.execute("train absent.csv --model", model, options).assertFailure(2, expectedMessage);
    }

    @Test
    void trainRejectsClassifierOptionsWhenInferredTaskIsRegression() {
        runTrain(SalesDataset.REGRESSION_OPTIONS, "--balanced").assertFailure(2, "applies to flow classification");
    }

    @Test
    void trainRejectsInvalidModelPathBeforeReadingData() throws IOException {
        CommandResult.execute("train absent.csv --model", directory.resolve("absent/model"))
                .assertFailure(1, "create it first");
        CommandResult.execute("train absent.csv --model", directory).assertFailure(1, "specify a regular file");
        CommandResult.execute("train", data, "--model", directory.resolve("./shop.csv"))
                .assertFailure(2, "is a data file");
        CommandResult.execute("train absent.csv --validation", data, "--model", data)
                .assertFailure(2, "is a data file");
    }

    @Test
    void commandsRejectOutputThatOverwritesAnotherFileArgument() throws IOException {
        Path existingModel = Files.writeString(directory.resolve("old"), "a model"),
                conflictingFile = directory.resolve("both.svg");
        runTrain("--warm-start", existingModel, "--log", existingModel)
                .assertFailure(2, "is the warm-start model, which the log would overwrite");
        runTrain("--resume --checkpoint", data)
                .assertFailure(2, "is a data file, which the checkpoint would overwrite");
        runTrain("--log", model + ".checkpoint").assertFailure(2, "is the log, which the checkpoint would overwrite");
        runTrain("--log", Files.createLink(directory.resolve("link"), data)).assertFailure(2, "is a data file");
        CommandResult.execute(
                        "forecast",
                        data,
                        "--column size --horizon 1 --out",
                        conflictingFile,
                        "--model",
                        conflictingFile)
                .assertFailure(2, "is the plot");
        CommandResult.execute("demo --out", conflictingFile, "--log", conflictingFile)
                .assertFailure(2, "is the log");
        assertThat(existingModel).hasContent("a model");
    }

    @Test
    void trainFailsWhenTimeLimitExpiresBeforeFirstStep() {
        String warning = "passed before the first training step";
        runTrain(SalesDataset.CLASSIFICATION_OPTIONS, "--time-limit 0.000001ms").assertFailure(1, warning);
        assertThat(runTrain(SalesDataset.CLASSIFICATION_OPTIONS, "--time-limit 1h")
                        .assertSuccess()
                        .err())
                .doesNotContain(warning);
    }

    @Test
    void trainPreservesExistingModelWhenFitFails() throws IOException {
        Files.writeString(model, "old");
        runTrain(SalesDataset.CLASSIFICATION_OPTIONS, "--class-weight maybe=2").assertFailure(1, "maybe");
        assertThat(model).hasContent("old");
    }

    @Test
    void trainMatchesWeightAndGroupColumnsByNormalizedNameAndExcludesThemFromInputs() throws IOException {
        runTrain(
                        SalesDataset.CLASSIFICATION_OPTIONS,
                        "--weight-column shelf_life --group-column Branch --balanced --class-weight <=50K=2")
                .assertSuccess();
        assertThat(Model.load(model).inputs()).extracting(Input::name).containsExactly("size", "colour");
    }

    @Test
    void trainReadsValidationFileWithTrainingSchema() throws IOException {
        Path validation = SalesDataset.writeCsv(directory.resolve("validation.csv"), 2);
        runTrain(SalesDataset.CLASSIFICATION_OPTIONS, "--weight-column shelf_life --validation", validation)
                .assertSuccess();
        runTrain(SalesDataset.REGRESSION_OPTIONS, "--validation", validation).assertSuccess();
        runTrain(
                        SalesDataset.CLASSIFICATION_OPTIONS,
                        "--validation",
                        Files.writeString(validation, "size,sold\n1,no\n"))
                .assertFailure(1, "validation.csv", "colour");
    }

    @Test
    void predictReusesDateFormatOfTrainingFile() {
        CommandResult.executeWithInput(
                        "day,target\n13/01/2024,a\n14/01/2024,a\n20/06/2024,b\n21/06/2024,b\n",
                        "train - --model",
                        model,
                        CommandResult.FAST_FIT_OPTIONS)
                .assertSuccess();
        assertThat(CommandResult.executeWithInput("day\n01/02/2024\n", "predict", model, "-")
                        .getOutputLines())
                .hasSize(2);
    }

    @Test
    void trainRejectsLinearHeadWhenTaskIsInferredAsClassification() {
        runTrain(SalesDataset.CLASSIFICATION_OPTIONS, "--linear-head")
                .assertFailure(2, "--linear-head is not a setting of flow classification");
    }

    @Test
    void trainAppliesPrecisionToWarmStart() {
        runTrain(SalesDataset.CLASSIFICATION_OPTIONS).assertSuccess();
        runTrain("--iterations 2 --precision float64 --warm-start", model).assertSuccess();
        assertThat(CommandResult.execute("inspect", model).getOutputLines())
                .anyMatch(line -> line.matches(" *precision +float64"));
    }
}
