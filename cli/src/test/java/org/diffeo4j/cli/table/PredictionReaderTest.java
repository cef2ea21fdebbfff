package org.diffeo4j.cli.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.diffeo4j.cli.table.format.DataFile;
import org.diffeo4j.cli.table.format.FormatOptions;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Input;
import org.diffeo4j.data.Table;
import org.junit.jupiter.api.Test;

/** Tests how the columns of a file are matched to a model's inputs. */
class PredictionReaderTest {
    private static Input createNumericInput(String name) {
        return new Input(name, Input.Kind.NUMBER, List.of());
    }

    private static Table readFirstChunk(String file, Map<String, String> notes, Input... inputs) throws IOException {
        try (PredictionReader reader = PredictionReader.open(
                DataFileFixtures.createDataFile(file), List.of(inputs), notes, List.of(), null, new FormatOptions())) {
            return reader.readChunk().inputs();
        }
    }

    @Test
    void readMatchesColumnsAndCategoriesByNormalizedName() throws IOException {
        Input color = new Input("colour", Input.Kind.TEXT, List.of("red", "3"));
        Table table = readFirstChunk(
                "extra,Colour,Body Mass\nq,RED,1\nq,3.0,\nq,blue,3\nq,NA,4\n",
                Map.of(),
                createNumericInput("body_mass"),
                color);
        assertThat(DataFileFixtures.getNumbers(table, "body_mass")).containsExactly(1, Double.NaN, 3, 4);
        assertThat(DataFileFixtures.getTexts(table, "colour")).containsExactly("red", "3", "blue", null);
    }

    @Test
    void openReportsMissingColumnWhenSimilarNameIsAlsoRequested() {
        assertThatThrownBy(
                        () -> readFirstChunk("a,b\n1,2\n", Map.of(), createNumericInput("a"), createNumericInput("A")))
                .hasMessageContaining("no column is named \"A\"");
    }

    @Test
    void metadataResolvesFormatWhenFileIsAmbiguous() throws IOException {
        Map<String, String> notes = DataFileFixtures.readTrainingData("a;day;target\n1,5;13/01/1970;u\n")
                .notes();
        Table table =
                readFirstChunk("a;day\n1,234;01/02/1970\n", notes, createNumericInput("a"), createNumericInput("day"));
        assertThat(DataFileFixtures.getNumbers(table, "a")).containsExactly(1.234);
        assertThat(DataFileFixtures.getNumbers(table, "day")).containsExactly(31);
        assertThat(DataFileFixtures.getNumbers(readFirstChunk("a,b\n1.234,1\n", notes, createNumericInput("a")), "a"))
                .containsExactly(1.234);
        assertThatThrownBy(() -> readFirstChunk("day\n45354\n", notes, createNumericInput("day")))
                .hasMessageContaining("is not a date");
    }

    @Test
    void readAcceptsHeaderlessFileWithOrWithoutTarget() throws IOException {
        Map<String, String> notes = TrainingReader.read(
                        DataFileFixtures.createDataFile("u,1,2\nv,3,4\n"),
                        List.of("x0"),
                        null,
                        List.of(),
                        DataFileFixtures.parseOptions(),
                        _ -> {})
                .notes();
        assertThat(DataFileFixtures.getNumbers(
                        readFirstChunk("5,6\n", notes, createNumericInput("x1"), createNumericInput("x2")), "x1"))
                .containsExactly(5);
        assertThat(DataFileFixtures.getNumbers(
                        readFirstChunk("u,5,6\n", notes, createNumericInput("x1"), createNumericInput("x2")), "x1"))
                .containsExactly(5);
        assertThat(DataFileFixtures.getNumbers(
                        readFirstChunk("1,5,\n", notes, createNumericInput("x1"), createNumericInput("x2")), "x1"))
                .containsExactly(5);
        assertThatThrownBy(() -> readFirstChunk("1,5,6,7\n", notes, createNumericInput("x1")))
                .hasMessageContaining("no header");
    }

    @Test
    void readTreatsTextRowAsDataWhenTrainingFileHadNoHeader() throws IOException {
        Map<String, String> notes =
                DataFileFixtures.readTrainingData("p,q,u\np,r,v\n").notes();
        assertThat(DataFileFixtures.getTexts(
                        readFirstChunk("p,q\n", notes, new Input("x1", Input.Kind.TEXT, List.of("q"))), "x1"))
                .containsExactly("q");
    }

    @Test
    void readAcceptsLibsvmRowsWithoutLabelsOrIndices() throws IOException {
        Table table = readFirstChunk("1:4 9:1\n2:5\n", Map.of(), createNumericInput("f1"), createNumericInput("f3"));
        assertThat(DataFileFixtures.getNumbers(table, "f1")).containsExactly(4, 0);
        assertThat(DataFileFixtures.getNumbers(table, "f3")).containsExactly(0, 0);
    }

    @Test
    void chunksContainEveryRowInOrder() throws IOException {
        DataFile file = DataFileFixtures.createDataFile(DataFileFixtures.generateCsv(
                        "id,a,y", 40_000, i -> "00" + i + "," + i + "," + (i % 2 == 0 ? "1" : ""))
                + "\n");
        List<Input> target = List.of(new Input("y", Input.Kind.TEXT, List.of("-1", "+1")));
        int rowCount = 0;
        try (PredictionReader reader = PredictionReader.open(
                file, List.of(createNumericInput("a")), Map.of(), target, "id", new FormatOptions())) {
            for (PredictionReader.Chunk chunk = reader.readChunk(); chunk != null; chunk = reader.readChunk()) {
                assertThat(chunk.inputs().rows()).isLessThan(40_000);
                assertThat(DataFileFixtures.getNumbers(chunk.inputs(), "a")[0]).isEqualTo(rowCount);
                assertThat(chunk.ids().values()[0]).isEqualTo("00" + rowCount);
                assertThat(((Column.Text) chunk.targets().getFirst()).values()).startsWith("+1", null);
                rowCount += chunk.inputs().rows();
            }
            assertThat(reader.getMessages()).containsExactly("skipped 1 empty row");
        }
        assertThat(rowCount).isEqualTo(40_000);
    }
}
