package org.diffeo4j.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.diffeo4j.Model;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests inverses, sampling, derivatives and graph kernels through the command line. */
class TransformCommandTest {
    @TempDir
    static Path directory;

    private static Path data;
    private static Path model;

    @BeforeAll
    static void trainInvertibleModel() throws IOException {
        data = SalesDataset.writeCsv(directory.resolve("shop.csv"), 1);
        model = directory.resolve("invertible");
        CommandResult.execute(
                        "train",
                        data,
                        "--model",
                        model,
                        SalesDataset.CLASSIFICATION_OPTIONS,
                        "--invertible --search false")
                .assertSuccess();
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.4", "1"})
    void inverseRestoresOriginalColumns(String time) throws IOException {
        String transformedCsv = CommandResult.execute("transform", model, data, "--id id --time", time)
                .assertSuccess()
                .out();
        CommandResult inverseResult =
                CommandResult.executeWithInput(transformedCsv, "transform", model, "- --inverse --id id --time", time);
        List<String> originalLines = Files.readAllLines(data), lines = inverseResult.getOutputLines();
        assertThat(inverseResult.err()).isEmpty();
        assertThat(lines).hasSameSizeAs(originalLines).first().isEqualTo("id,size,colour,Shelf Life,branch");
        for (int lineIndex = 1; lineIndex < lines.size(); lineIndex++) {
            String[] actual = lines.get(lineIndex).split(",", -1),
                    expected = originalLines.get(lineIndex).split(",", -1);
            assertThat(List.of(actual[0], actual[2], actual[4])).containsExactly(expected[0], expected[2], expected[4]);
            assertThat(Double.parseDouble(actual[1])).isEqualTo(Double.parseDouble(expected[1]));
        }
    }

    @Test
    void inverseWritesDatesAndPercentagesInParseableFormat() {
        String csv = IntStream.range(1, 29)
                .mapToObj(day -> "2024-02-" + day + (day == 2 ? " 06:30" : "") + "," + (day * 37 % 11 * 30 - 60) + "%,"
                        + day % 2 + "\n")
                .collect(Collectors.joining("", "day,growth,target\n", ""));
        Path dateModel = directory.resolve("dated");
        CommandResult.executeWithInput(
                        csv,
                        "train - --model",
                        dateModel,
                        CommandResult.FAST_FIT_OPTIONS,
                        "--invertible --search false")
                .assertSuccess();
        CommandResult inverseResult = CommandResult.executeWithInput(
                CommandResult.executeWithInput(csv, "transform", dateModel, "-").out(),
                "transform",
                dateModel,
                "- --inverse");
        assertThat(inverseResult.getOutputLines().get(1)).isEqualTo("2024-02-01,60%");
        assertThat(inverseResult.getOutputLines().get(2)).startsWith("2024-02-02T06:30:00Z,");
        assertThat(CommandResult.executeWithInput(inverseResult.out(), "predict", dateModel, "-")
                        .getOutputLines())
                .hasSize(29);
    }

    @Test
    void inverseWarnsWhenPointsHaveNoPreimage() {
        String transformedCsv = CommandResult.execute("transform", model, data).out();
        assertThat(CommandResult.executeWithInput(transformedCsv, "transform", model, "- --inverse --time 0")
                        .assertSuccess()
                        .err())
                .contains("no exact preimage");
    }

    @Test
    void sampleGeneratesRowsOfRequestedClass() throws IOException {
        CommandResult sampleResult = CommandResult.execute("transform", model, data, "--sample no --rows 30");
        assertThat(sampleResult.getOutputLines()).hasSize(31).first().isEqualTo("size,colour,Shelf Life,branch,sold");
        assertThat(sampleResult.err()).contains("dropping the dummy dimensions");
        assertThat(CommandResult.executeWithInput(sampleResult.out(), "evaluate", model, "- --json")
                        .parseJson()
                        .get("error")
                        .asDouble())
                .isLessThan(0.2);
    }

    @Test
    void derivativeOutputHasOneColumnPerInput() {
        List<String> lines =
                CommandResult.execute("predict", model, data, "--gradient").getOutputLines();
        assertThat(lines.getFirst()).endsWith("p_no,d_size,d_colour,d_Shelf Life,d_branch");
        assertThat(lines.get(1))
                .startsWith(CommandResult.execute("predict", model, data)
                                .getOutputLines()
                                .get(1) + ",")
                .endsWith(",0");
        assertThat(CommandResult.execute("transform", model, data, "--jacobian")
                        .getOutputLines()
                        .getFirst())
                .startsWith("dz0_size,dz0_colour");
        assertThat(CommandResult.execute("transform", model, data, "--log-determinant")
                        .getOutputLines())
                .hasSize(SalesDataset.ROW_COUNT + 1);
        assertThat(CommandResult.execute("inspect", model, "--importance", data)
                        .getOutputLines()
                        .get(1))
                .startsWith("size ");
    }

    @Test
    void commandsReportRemedyWhenOptionsAreInvalid() {
        Path reducedDimensionModel = directory.resolve("narrow");
        CommandResult.execute(
                        "train",
                        data,
                        "--model",
                        reducedDimensionModel,
                        SalesDataset.CLASSIFICATION_OPTIONS,
                        "--dimension 2 --search false")
                .assertSuccess();
        assertThat(CommandResult.execute("transform", reducedDimensionModel, data, "--inverse")
                        .assertFailure(1, "--invertible")
                        .out())
                .isEmpty();
        CommandResult.execute("transform", model, data, "--inverse").assertFailure(1, "z0");
        CommandResult.execute("transform", model, data, "--time 2").assertFailure(2, "from 0 to 1");
        CommandResult.execute("transform", model, data, "--jacobian --inverse")
                .assertFailure(2, "cannot be combined with");
        CommandResult.execute("transform", model, data, "--rows 5").assertFailure(2, "cannot be combined with");
        CommandResult.execute("train", data, "--model", reducedDimensionModel, "--graph square")
                .assertFailure(2, "28x28");
        CommandResult.execute("train", data, "--model", reducedDimensionModel, "--radius 2")
                .assertFailure(2, "--graph");
    }

    @Test
    void trainRecordsGraphOptionInSettings() throws IOException {
        String toriCsv =
                CommandResult.execute("generate tori --rows 40 --dim 4").out();
        Path file = directory.resolve("graph"),
                adjacencyFile = Files.writeString(directory.resolve("lists"), "1 2\n0,2\n\n3\n");
        for (Object[] flags :
                new Object[][] {{"--graph", "ring"}, {"--equivariant", "2x2"}, {"--graph", adjacencyFile}}) {
            CommandResult.executeWithInput(toriCsv, "train - --iterations 3 --search false --model", file, flags)
                    .assertSuccess();
            assertThat(Model.load(file).settings().get(flags[0].toString().substring(2)))
                    .startsWith(flags[1] instanceof String shape ? shape : "list");
        }
    }
}
