package org.diffeo4j.internal.train.ensemble;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.testing.ModelTestUtils.predictScores;
import static org.diffeo4j.testing.ModelTestUtils.toBytes;
import static org.diffeo4j.testing.TableFixtures.TARGET;
import static org.diffeo4j.testing.TableFixtures.getNumbers;
import static org.diffeo4j.testing.TableFixtures.mapColumn;
import static org.diffeo4j.testing.TableFixtures.withCell;
import static org.diffeo4j.testing.TableFixtures.withNumbers;
import static org.diffeo4j.testing.TableFixtures.withText;

import java.io.IOException;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.DiffeoRegressor;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.testing.ModelTestUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks the default learner through the public API, on tables with a known rule. */
class EnsembleTrainerTest {
    /** Above the row count at which the slower kernel member is trained. */
    private static final int ROW_COUNT = 3100;

    @Test
    void pureNoiseGivesTheMean() {
        SplittableRandom random = new SplittableRandom(5);
        Table table = createTable(400, 1, _ -> random.nextGaussian());
        RegressorModel model = createBuilder().build().fit(table, TARGET);
        assertThat(computeRmse(model, createTable(500, 2, _ -> 0))).isLessThan(0.25);
        assertThat(getScore(model, "out-of-fold-loss"))
                .isLessThanOrEqualTo(Math.min(getScore(model, "constant-loss"), getScore(model, "linear-loss")));
    }

    @Test
    void thresholdRulesAreLearnedAndSurviveSaving() throws IOException {
        ToDoubleFunction<double[]> rule = x -> (x[0] > 0.3 && x[1] < -0.2) || x[2] > 0.8 ? 1 : 0;
        ClassifierModel model = DiffeoClassifier.builder().members(2).build().fit(createTable(1500, 1, rule), TARGET);
        Table test = createTable(1000, 2, rule);
        assertThat(ModelTestUtils.computeErrorRate(model, test)).isLessThan(0.02);
        assertThat(model.settings().get("blend")).contains("trees");
        assertThat(predictScores(Model.load(toBytes(model)), test)).containsExactly(predictScores(model, test));
    }

    @Test
    void linearTrendContinuesOutsideTrainingRange() {
        RegressorModel model =
                createBuilder().build().fit(createTable(300, 1, x -> 10 * x[0] + Math.abs(x[1])), TARGET);
        assertThat(model.predict(new double[][] {{3, 0.5, 0}, {-3, 0.5, 0}}))
                .containsExactly(new double[] {30.5, -29.5}, within(1.5));
    }

    @Test
    void nonNegativeTargetHasNoNegativePrediction() throws IOException {
        RegressorModel model = createBuilder().build().fit(createTable(300, 1, x -> Math.max(0, x[0] + x[1])), TARGET);
        Table test = mapColumn(createTable(500, 2, _ -> 0), "x0", x -> 3 * x);
        assertThat(Arrays.stream(predictScores(Model.load(toBytes(model)), test))
                        .min())
                .hasValue(0);
    }

    @Test
    void outlierTargetAndFrequentSentinelDoNotBiasTheFit() {
        ToDoubleFunction<double[]> rule = x -> x[0] + x[1];
        Table table = withCell(createTable(400, 1, rule), TARGET, 7, 1e9);
        double[] x1 = getNumbers(table, "x1");
        RegressorModel model =
                createBuilder().build().fit(withNumbers(table, "x1", row -> row % 5 == 0 ? -999 : x1[row]), TARGET);
        assertThat(computeRmse(model, createTable(500, 2, rule))).isLessThan(0.2);
        assertThat(model.settings()).containsEntry("excluded-rows", "1");
    }

    @Test
    void oneRowWithMissingCellsDoesNotDecideLaterOnes() {
        Table table = withText(createTable(200, 1, _ -> 0), "group", row -> "g" + row % 2);
        table = withNumbers(table, TARGET, row -> row == 0 ? 1 : row % 2);
        for (String name : List.of("x0", "x1", "x2")) {
            table = withCell(table, name, 0, Double.NaN);
        }
        assertThat(predictScores(DiffeoClassifier.builder().members(2).build().fit(table, TARGET), table)[0])
                .isLessThan(0.1);
    }

    @Test
    void everyOneOfManyCategoriesHasItsOwnEffect() {
        double[] effects = new SplittableRandom(3).doubles(500, -1, 1).toArray();
        Table table = withText(
                withNumbers(createTable(ROW_COUNT, 1, _ -> 0), TARGET, row -> effects[row % 500]),
                "store",
                row -> "s" + row % 500);
        RegressorModel model = createBuilder().build().fit(table, TARGET);
        assertThat(computeRmse(
                        model,
                        withText(
                                withNumbers(createTable(500, 2, _ -> 0), TARGET, row -> effects[row]),
                                "store",
                                row -> "s" + row)))
                .isLessThan(0.2);
    }

    @Test
    void weekdayOfDateColumnPredictsLaterRows() {
        IntFunction<Table> createDays = firstDay -> withNumbers(
                withNumbers(createTable(350, firstDay, _ -> 0), "day", row -> firstDay + row),
                TARGET,
                row -> LocalDate.ofEpochDay(firstDay + row).getDayOfWeek() == DayOfWeek.SUNDAY ? 5 : 1);
        RegressorModel model = createBuilder().dateColumns("day").build().fit(createDays.apply(19_000), TARGET);
        assertThat(computeRmse(model, createDays.apply(19_350))).isLessThan(0.2);
    }

    @Test
    void threadCountAndResumingDoNotChangeTheModel(@TempDir Path directory) {
        Table table = withText(createTable(200, 1, x -> x[0] * x[1]), "region", row -> "r" + row % 3);
        Path checkpoint = directory.resolve("checkpoint");
        double[] expected = predictScores(createBuilder().threads(1).build().fit(table, TARGET), table);
        createBuilder()
                .checkpoint(checkpoint)
                .listener(progress -> progress.fraction() < 0.2)
                .build()
                .fit(table, TARGET);
        assertThat(checkpoint).exists();
        assertThat(predictScores(
                        createBuilder()
                                .threads(3)
                                .checkpoint(checkpoint)
                                .build()
                                .fit(table, TARGET),
                        table))
                .containsExactly(expected);
    }

    @Test
    void warmStartAdaptsToNewRows() {
        RegressorModel model = createBuilder().build().fit(createTable(300, 1, x -> x[0] * x[1]), TARGET);
        ToDoubleFunction<double[]> newRule = x -> x[0] * x[1] + 0.5 * x[2];
        RegressorModel updated =
                DiffeoRegressor.builder().warmStart(model).build().fit(createTable(300, 3, newRule), TARGET);
        Table test = createTable(500, 2, newRule);
        assertThat(computeRmse(updated, test)).isLessThan(0.5 * computeRmse(model, test));
    }

    @Test
    void oneMemberGivesSingleFlow() {
        assertThat(createBuilder()
                        .members(1)
                        .build()
                        .fit(createTable(60, 1, x -> x[0]), TARGET)
                        .settings())
                .containsKey("steps")
                .doesNotContainKey("blend");
    }

    private static DiffeoRegressor.Builder createBuilder() {
        return DiffeoRegressor.builder().members(2);
    }

    private static Table createTable(int rowCount, long seed, ToDoubleFunction<double[]> rule) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] rows = new double[rowCount][];
        for (int index = 0; index < rowCount; index++) {
            rows[index] = random.doubles(4, -1, 1).toArray();
            rows[index][3] = rule.applyAsDouble(rows[index]);
        }
        return Table.of(List.of("x0", "x1", "x2", TARGET), rows);
    }

    private static double computeRmse(Model model, Table table) {
        return DoubleArrays.computeDistance(predictScores(model, table), getNumbers(table, TARGET))
                / Math.sqrt(table.rows());
    }

    private static double getScore(Model model, String key) {
        return Double.parseDouble(model.settings().get(key));
    }
}
