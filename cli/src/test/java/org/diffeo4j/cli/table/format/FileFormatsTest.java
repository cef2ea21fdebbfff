package org.diffeo4j.cli.table.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.diffeo4j.cli.table.DataFileFixtures;
import org.diffeo4j.cli.table.TrainingData;
import org.diffeo4j.cli.table.TrainingReader;
import org.diffeo4j.cli.table.cell.TableLimits;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the detection and parsing of text file formats. */
class FileFormatsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "a,b,target\n1.5,2,u\n3,4,v\n",
                "\uFEFFa,b,target\r\n1.5,2,u\r\n3,4,v",
                "a,b,target\r1.5,2,u\r3,4,v\r",
                "a\tb\ttarget\n1.5\t2\tu\n3\t4\tv\n",
                "a;b;target\n1,5;2;u\n3;4;v\n",
                "sep=;\na;b;target\n1,5;2;u\n3;4;v\n",
                " a   b target\n1.5  2 u\n  3  4 v\n",
                "a, b, target\n1.5, 2, \"u\"\n3, 4, \"v\"\n",
                "a,b,target,\n1.5,2,u,\n3,4,v,\n",
                "Report,,\n,,\na,b,target\n1.5,2,u\n\n  \n3,4,v\n,,\n",
                "Report\nExported,2024-01-31\n\na,b,target\n1.5,2,u\n3,4,v\n",
                "Sizes,,Result\na,b,target\n1.5,2,u\n3,4,v\n"
            })
    void readReturnsSameTableForEveryDialect(String file) {
        Table table = DataFileFixtures.readTrainingData(file).toTable();
        assertThat(table.columns()).extracting(Column::name).containsExactly("a", "b", "target");
        assertThat(DataFileFixtures.getNumbers(table, "a")).containsExactly(1.5, 3);
        assertThat(DataFileFixtures.getTexts(table, "target")).containsExactly("u", "v");
    }

    @Test
    void readDecompressesGzipAndRejectsTruncatedData(@TempDir Path directory) throws IOException {
        Path path = directory.resolve("table");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(path))) {
            out.write("a,target\n1,u\n".getBytes(StandardCharsets.UTF_8));
        }
        assertThat(DataFileFixtures.readTrainingData(DataFile.of(path.toString(), InputStream.nullInputStream()))
                        .toTable()
                        .rows())
                .isOne();
        DataFile truncated = DataFileFixtures.createDataFile(Arrays.copyOf(Files.readAllBytes(path), 15));
        assertThatThrownBy(() -> DataFileFixtures.readTrainingData(truncated))
                .hasMessageContaining("truncated or corrupt");
    }

    @Test
    void readRequiresEncodingOptionWhenFileIsNotUtf8() {
        byte[] bytes = "a,target\n1,é\n".getBytes(StandardCharsets.ISO_8859_1);
        assertThatThrownBy(() -> DataFileFixtures.readTrainingData(DataFileFixtures.createDataFile(bytes)))
                .hasMessageContaining("--encoding");
        assertThat(DataFileFixtures.getTexts(
                        DataFileFixtures.readTrainingData(
                                        DataFileFixtures.createDataFile(bytes), "--encoding", "latin1")
                                .toTable(),
                        "target"))
                .containsExactly("é");
    }

    @Test
    void readGeneratesColumnNamesWhenHeaderIsAbsent() {
        TrainingData data = DataFileFixtures.readTrainingData("#N/A,2,u\n3,?,v\n5,6,u\n");
        assertThat(data.featureNames()).containsExactly("x0", "x1");
        assertThat(data.targetNames()).containsExactly("x2");
        assertThat(DataFileFixtures.getNumbers(data.toTable(), "x0")).containsExactly(Double.NaN, 3, 5);
        assertThat(DataFileFixtures.readTrainingData("7,8,9\n3,4,5\n").toTable().rows())
                .isEqualTo(2);
        assertThat(DataFileFixtures.readTrainingData("0,1,2,target\n3,4,5,6\n")
                        .toTable()
                        .rows())
                .isOne();
        assertThat(DataFileFixtures.readTrainingData("a,b\nc,d\n", "--no-header")
                        .toTable()
                        .rows())
                .isEqualTo(2);
        DataFile wavelengths = DataFileFixtures.createDataFile("400,410\n1,2\n");
        assertThat(TrainingReader.read(
                                wavelengths,
                                List.of("last"),
                                null,
                                List.of(),
                                DataFileFixtures.parseOptions("--header"),
                                _ -> {})
                        .targetNames())
                .containsExactly("410");
    }

    @Test
    void columnOfTimestampsIsNotLibsvmFormat() throws IOException {
        assertThat(LibsvmParser.isLibsvmFormat("time\n2024-01-01 10:30:00\n1/2/2024 7:00\n"))
                .isFalse();
        assertThat(LibsvmParser.isLibsvmFormat("1 10:30\n")).isTrue();
    }

    @Test
    void readParsesLibsvmFormat() {
        TrainingData data =
                DataFileFixtures.readTrainingData("# comment, with a comma\n+1 1:0.5 3:2 \n-1 qid:4 2:7 # why\n+1\n");
        assertThat(data.featureNames()).containsExactly("f1", "f2", "f3");
        assertThat(DataFileFixtures.getNumbers(data.toTable(), "f2")).containsExactly(0, 7, 0);
        assertThat(DataFileFixtures.getTexts(data.toTable(), "target")).containsExactly("+1", "-1", "+1");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''|the file is empty",
                "'a,target\n'|no rows",
                "'a,b\n1,2\n'|--target",
                "'a,target\n1,u\n2,v\n3,u,4'|line 4 has 3 fields",
                "'a,b,target\n1,2,u\n2,v\n'|line 3 has 2 fields",
                "'value\n1,5\n2,5\n'|line 1 has 1 field",
                "'a,target\n1,u\n2,\"v\n3,u\n'|line 3: a cell is too long, or its quotes",
                "'a,a,target\n1,2,u\n'|more than one column is named \"a\"",
                "'k,target\np,1.5\nq,2\nTotal,3.5\n'|line 4 looks like a row of totals",
                "'1 1:2\n1 3:1 2:1\n'|line 2: \"2:1\" comes after index 3",
                "'1 1:2\n1 2000000000:1\n'|limit of 20000 columns",
                "'1 2000000000:1\n'|limit of 20000 columns"
            })
    void readReportsCauseWhenFileIsInvalid(String file, String expectedMessage) {
        assertThatThrownBy(() -> DataFileFixtures.readTrainingData(file))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("standard input: ")
                .hasMessageContaining(expectedMessage);
    }

    @Test
    void readRejectsWorkbooksAndFilesExceedingLimits() {
        assertThatThrownBy(() -> DataFileFixtures.readTrainingData("PK\3\4rest"))
                .hasMessageContaining(".xlsx");
        assertThatThrownBy(() -> DataFileFixtures.readTrainingData("1,".repeat(TableLimits.MAX_COLUMNS + 1)))
                .hasMessageContaining("over 20000 columns");
        assertThatThrownBy(() -> DataFileFixtures.readTrainingData(
                        DataFileFixtures.generateCsv("a,target", 1001, i -> "1,c" + i)))
                .hasMessageContaining("limit of 1000");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"+1 1:0.5 3:2\n-1 2:7e1 14:1\n+1 1:1\n", "a,b,target\n1.5,\"x\",u\n3,y,v\n2024-01-02,5%,u\n"})
    void readSucceedsOrSuggestsRemedyWhenFileIsRandomlyMutated(String original) {
        Random random = new Random(1);
        String alphabet = "0123456789:;,.-+e#%\" \t\n\r\0é";
        for (int trial = 0; trial < 2000; trial++) {
            StringBuilder file = new StringBuilder(original);
            for (int edit = random.nextInt(4); edit >= 0; edit--) {
                int offset = random.nextInt(file.length() + 1);
                file.replace(
                        offset,
                        offset + random.nextInt(6),
                        String.valueOf(alphabet.charAt(random.nextInt(alphabet.length()))));
            }
            try {
                assertThat(DataFileFixtures.readTrainingData(file.toString())
                                .toTable()
                                .rows())
                        .isPositive();
            } catch (IllegalArgumentException exception) {
                assertThat(exception.getCause())
                        .as(file.toString())
                        .isExactlyInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("; ");
            }
        }
    }
}
