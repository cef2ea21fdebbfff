package org.diffeo4j.cli.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.diffeo4j.cli.table.format.DataFile;
import org.diffeo4j.data.Table;
import org.junit.jupiter.api.Test;

/** Tests the inference of column roles, column types and the task from a training file. */
class TrainingReaderTest {
    @Test
    void readExcludesIdColumnsButNotSortedOrDistinctMeasurements() {
        String file = DataFileFixtures.generateCsv(
                ",PassengerId,name,year,acid,shop_id,weight,blank,target",
                50,
                i -> String.join(
                        ",",
                        "" + i,
                        "" + (900 - 7 * i),
                        "person " + i,
                        "" + (1950 + i),
                        "" + (3 * i),
                        "" + i % 3,
                        i + ".5",
                        "",
                        "c" + i % 2));
        TrainingData data = DataFileFixtures.readTrainingData(file);
        assertThat(data.featureNames()).containsExactly("year", "acid", "shop_id", "weight");
        assertThat(String.join("\n", data.summary()))
                .contains("x0 (row numbers", "PassengerId (ids", "name (ids or free text", "blank (empty)");
        assertThat(DataFileFixtures.readTrainingData(
                                file, "--keep", "name", "--ignore", "year,acid", "--categorical", "shop_id")
                        .featureNames())
                .containsExactly("name", "shop_id", "weight");
        assertThat(DataFileFixtures.readTrainingData(DataFileFixtures.generateCsv("n,target", 9, i -> i + ",1"))
                        .featureNames())
                .containsExactly("n");
    }

    @Test
    void readInfersTaskFromTargetValues() {
        assertThat(DataFileFixtures.readTrainingData(
                                DataFileFixtures.generateCsv("a,target", 40, i -> "1," + (3 + i % 5)))
                        .task())
                .isEqualTo(Task.CLASSIFY);
        assertThat(DataFileFixtures.readTrainingData(DataFileFixtures.generateCsv("a,target", 10, i -> "1," + i * i))
                        .task())
                .isEqualTo(Task.REGRESS);
        assertThat(DataFileFixtures.readTrainingData(DataFileFixtures.generateCsv("a,target", 40, i -> "1,0." + i % 5))
                        .task())
                .isEqualTo(Task.REGRESS);
        assertThatThrownBy(() -> DataFileFixtures.readTrainingData("a,target\n1,0\n1,1\n1,one\n"))
                .hasMessageContaining("line 4");
    }

    @Test
    void readPreservesLabelTextAndRejectsNearDuplicates() {
        assertThat(DataFileFixtures.getTexts(
                        DataFileFixtures.readTrainingData("a,target\n1,1.1\n2,1.10\n")
                                .toTable(),
                        "target"))
                .containsExactly("1.1", "1.10");
        assertThat(DataFileFixtures.getTexts(
                        DataFileFixtures.readTrainingData("a,target\n1,+\n2,-\n")
                                .toTable(),
                        "target"))
                .containsExactly("+", "-");
        String file = "a,target\n1,Yes\n2,No\n3,yes\n";
        assertThatThrownBy(() -> DataFileFixtures.readTrainingData(file))
                .hasMessageContaining("\"yes\" and \"Yes\" differ only in case or spaces");
        assertThat(DataFileFixtures.getTexts(
                        DataFileFixtures.readTrainingData(file, "--categorical", "target")
                                .toTable(),
                        "target"))
                .containsExactly("Yes", "No", "yes");
    }

    @Test
    void readTreatsNoneAsClassWhenTaskIsClassify() {
        DataFile file = DataFileFixtures.createDataFile("a,target\n1,1\n2,2\n3,none\n");
        Table table = TrainingReader.read(
                        file, List.of(), Task.CLASSIFY, List.of(), DataFileFixtures.parseOptions(), _ -> {})
                .toTable();
        assertThat(DataFileFixtures.getTexts(table, "target")).containsExactly("1", "2", "none");
    }

    @Test
    void readNormalizesBooleansToLowerCase() {
        assertThat(DataFileFixtures.getTexts(
                        DataFileFixtures.readTrainingData("a,target\nTRUE,u\nFalse,v\nNA,u\n")
                                .toTable(),
                        "a"))
                .containsExactly("true", "false", null);
    }

    @Test
    void readSkipsAndCountsRowsWhenTargetIsMissing() {
        TrainingData data = DataFileFixtures.readTrainingData("a,target\n1,0.5\n2,\n3,NA\n4,-\n5,1.5\n6,2.5\n");
        assertThat(DataFileFixtures.getNumbers(data.toTable(), "a")).containsExactly(1, 5, 6);
        assertThat(data.summary()).contains("skipped 3 rows with no target");
    }

    @Test
    void readReturnsMultipleTargetsAndExtraColumns() {
        TrainingData data = TrainingReader.read(
                DataFileFixtures.createDataFile("y,w,a,z\n1,2,3,4\n"),
                List.of("z", "y"),
                null,
                List.of("w"),
                DataFileFixtures.parseOptions(),
                _ -> {});
        assertThat(data.task()).isEqualTo(Task.REGRESS);
        assertThat(data.featureNames()).containsExactly("a");
        assertThat(data.targetNames()).containsExactly("z", "y");
        assertThat(DataFileFixtures.getNumbers(data.toTable(), "w")).containsExactly(2);
    }
}
