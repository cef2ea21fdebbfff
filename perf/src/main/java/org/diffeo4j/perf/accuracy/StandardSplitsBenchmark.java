package org.diffeo4j.perf.accuracy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.data.Table;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.perf.data.PublicTable;
import org.diffeo4j.perf.data.Split;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.Statistics;

/** Mean RMSE over the 90/10 splits of Hernández-Lobato and Adams, which many papers report. */
final class StandardSplitsBenchmark {
    /** The minimum RMSE in Table 1 of Matsubara, "Wasserstein Gradient Boosting", including its baselines. */
    private static final Map<String, String> PUBLISHED_RMSE = Map.of(
            "concrete", "4.15",
            "energy", "0.42",
            "kin8nm", "0.07",
            "power-plant", "3.19",
            "protein", "3.85",
            "wine-quality-red", "0.61",
            "yacht", "0.48");

    private StandardSplitsBenchmark() {}

    static void printReport(List<PublicTable> tables, int maxSplits, long seed)
            throws IOException, InterruptedException {
        List<PublicTable> tablesWithSplits =
                tables.stream().filter(PublicTable::hasSplits).toList();
        if (tablesWithSplits.isEmpty()) {
            throw new IllegalArgumentException("none of these tables has standard splits in a test-rows.txt");
        }
        Markdown.printHeader("table", "splits", "our mean RMSE", "standard error", "best published");
        try (FitExecutor executor = new FitExecutor()) {
            for (PublicTable table : tablesWithSplits) {
                Table rows = CsvFiles.readTable(table.getTrainFile(), table.getTestFile());
                List<Split> splits = table.readSplits(rows.rows());
                double[] errors = executor.submitFits(
                                Math.min(maxSplits, splits.size()), i -> computeRmse(table, rows, splits.get(i), seed))
                        .awaitErrors();
                Markdown.printRow(
                        table.getName(),
                        errors.length,
                        Statistics.computeMean(errors),
                        errors.length > 1 ? Statistics.computeStandardError(errors) : Markdown.EMPTY_CELL,
                        PUBLISHED_RMSE.getOrDefault(table.getName(), Markdown.EMPTY_CELL));
            }
        }
    }

    private static double computeRmse(PublicTable table, Table rows, Split split, long seed) {
        RegressorModel model = (RegressorModel) table.fit(rows.select(split.train()), seed, 1);
        return model.withThreads(1).evaluate(rows.select(split.test())).rmse();
    }
}
