package org.diffeo4j.internal.dataset;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.diffeo4j.data.Column;
import org.junit.jupiter.api.Test;

/** Tests grouped, stratified and time-ordered validation folds. */
class FoldSplitterTest {
    private static final int[] ROWS = IntStream.range(0, 100).toArray();

    @Test
    void groupSplitAssignsEqualRowsToExactlyOneValidationFold() {
        // 0 equals -0, and all missing values are equal.
        double[] values = IntStream.of(ROWS)
                .mapToDouble(row -> row == 20 ? -0.0 : row % 20 == 1 ? Double.NaN : row % 20)
                .toArray();
        List<Fold> folds =
                FoldSplitter.splitByGroup(List.of(new Column.Numbers("x", values)), ROWS, new int[100], 4, 1);
        assertThat(folds.stream()
                        .flatMapToInt(fold -> IntStream.of(fold.validationRows()))
                        .sorted()
                        .toArray())
                .isEqualTo(ROWS);
        for (Fold fold : folds) {
            assertThat(fold.validationRows()).hasSize(25);
            assertThat(IntStream.of(fold.trainingRows()).map(row -> row % 20).toArray())
                    .hasSize(75)
                    .doesNotContain(IntStream.of(fold.validationRows())
                            .map(row -> row % 20)
                            .toArray());
        }
    }

    @Test
    void groupSplitStratifiesRareClassAcrossFolds() {
        int[] strata = IntStream.of(ROWS).map(row -> row < 10 ? 1 : 0).toArray();
        Column distinct =
                new Column.Numbers("x", IntStream.of(ROWS).asDoubleStream().toArray());
        assertThat(FoldSplitter.splitByGroup(List.of(distinct), ROWS, strata, 5, 1))
                .extracting(fold -> IntStream.of(fold.validationRows())
                        .map(row -> strata[row])
                        .sum())
                .containsExactly(2, 2, 2, 2, 2);
    }

    @Test
    void timeSplitValidatesOnlyOnLaterRows() {
        double[] times = IntStream.of(ROWS).mapToDouble(row -> row * 3 % 7).toArray();
        assertThat(FoldSplitter.splitByTime(times, ROWS, 3))
                .hasSize(3)
                .allSatisfy(fold -> assertThat(IntStream.of(fold.trainingRows())
                                .mapToDouble(row -> times[row])
                                .max()
                                .orElseThrow())
                        .isLessThan(IntStream.of(fold.validationRows())
                                .mapToDouble(row -> times[row])
                                .min()
                                .orElseThrow()));
    }

    @Test
    void splitReturnsNoFoldsForSingleGroupOrTimestamp() {
        assertThat(FoldSplitter.splitByTime(new double[100], ROWS, 3)).isEmpty();
        assertThat(FoldSplitter.splitByGroup(List.of(new Column.Text("g", new String[100])), ROWS, new int[100], 3, 1))
                .isEmpty();
    }

    @Test
    void copiesShareAFoldButFrequentCombinationsDoNot() {
        for (int valueCount : new int[] {4, 25}) {
            Column column = new Column.Numbers(
                    "x",
                    Arrays.stream(ROWS).mapToDouble(row -> row % valueCount).toArray());
            assertThat(FoldSplitter.splitByFeatures(List.of(column), ROWS, new int[100], 5, 1))
                    .hasSize(5)
                    .allSatisfy(fold -> assertThat(Arrays.stream(fold.trainingRows())
                                    .map(row -> row % valueCount)
                                    .distinct())
                            .hasSize(valueCount == 4 ? 4 : 20));
        }
    }
}
