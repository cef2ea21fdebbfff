package org.diffeo4j.perf.accuracy;

import static org.diffeo4j.perf.support.Markdown.EMPTY_CELL;

import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.perf.data.Score;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.Statistics;
import org.jspecify.annotations.Nullable;

/** Prints each table's result when it is added, followed by the summary metrics and their targets. */
final class TablesReport {
    private final List<TableResult> results = new ArrayList<>();

    TablesReport() {
        Markdown.printHeader(
                "table",
                "measure",
                "ours",
                "SVM",
                "MLP",
                "boosting",
                "forest",
                "ours over the best",
                "our log loss",
                "MLP's log loss",
                "our seconds",
                "peers' seconds");
    }

    void add(TableResult result) {
        results.add(result);
        Markdown.printRow(
                result.table().getName(),
                result.table().isClassification() ? "error" : "RMSE",
                result.libraryScore().error(),
                result.table().getPeerErrorCell("svm"),
                result.table().getPeerErrorCell("mlp"),
                result.table().getPeerErrorCell("boosting"),
                result.table().getPeerErrorCell("forest"),
                "%.3f".formatted(result.computeErrorRatio()),
                getLogLossCell(result.libraryScore()),
                getLogLossCell(result.rerunScores().get("mlp")),
                "%.1f".formatted(result.libraryScore().seconds()),
                result.rerunScores().isEmpty() ? EMPTY_CELL : "%.1f".formatted(result.getTotalPeerSeconds()));
    }

    void printSummary() {
        double[] ratios = results.stream()
                .mapToDouble(TableResult::computeErrorRatio)
                .sorted()
                .toArray();
        long matchCount = results.stream().filter(TableResult::matchesSvmAndMlp).count();
        double seconds = results.stream()
                .mapToDouble(result -> result.libraryScore().seconds())
                .sum();
        double peerSeconds =
                results.stream().mapToDouble(TableResult::getTotalPeerSeconds).sum();
        Markdown.printHeader("over these tables", "value", "target", "met");
        printUpperBoundRow("geometric mean of the ratios", Statistics.computeGeometricMean(ratios), 0.95);
        printUpperBoundRow("largest ratio", ratios[ratios.length - 1], 1.25);
        Markdown.printRow(
                "match or beat both SVM and MLP",
                matchCount + " of " + results.size(),
                "three quarters",
                4 * matchCount >= 3L * results.size());
        Markdown.printRow("our seconds", seconds, EMPTY_CELL, EMPTY_CELL);
        if (peerSeconds > 0) {
            Markdown.printRow("peers' seconds", peerSeconds, EMPTY_CELL, EMPTY_CELL);
            printUpperBoundRow("our time over the peers'", seconds / peerSeconds, 0.5);
        }
    }

    private static void printUpperBoundRow(String metricName, double value, double target) {
        Markdown.printRow(metricName, value, "at most " + target, value <= target);
    }

    private static Object getLogLossCell(@Nullable Score score) {
        return score == null || score.logLoss() == null ? EMPTY_CELL : score.logLoss();
    }
}
