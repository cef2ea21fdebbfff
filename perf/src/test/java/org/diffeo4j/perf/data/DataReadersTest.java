package org.diffeo4j.perf.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the readers of split files and CSV files. */
class DataReadersTest {
    @TempDir
    Path directory;

    @Test
    void readSplitsAssignsUnlistedRowsToTrainingSet() throws IOException {
        Files.writeString(directory.resolve("test-rows.txt"), "3 4\n2 0 \n\n");
        PublicTable table = new PublicTable(directory, "regress", 2, Map.of());
        List<Split> splits = table.readSplits(5);
        assertThat(splits).hasSize(2);
        assertThat(splits.getLast().test()).containsExactly(0, 2);
        assertThat(splits.getLast().train()).containsExactly(1, 3, 4);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> table.readSplits(4))
                .withMessageContaining("row 4");
    }

    @Test
    void readTableConcatenatesFilesAndPreservesMissingValues() throws IOException {
        Table table = CsvFiles.readTable(
                Files.writeString(directory.resolve("train.csv"), "size,sex\n1.5,male\nNA,NA\n"),
                Files.writeString(directory.resolve("test.csv"), "size,sex\n3,female\n"));
        assertThat(((Column.Numbers) table.column("size")).values()).containsExactly(1.5, Double.NaN, 3);
        assertThat(((Column.Text) table.column("sex")).values()).containsExactly("male", null, "female");
    }
}
