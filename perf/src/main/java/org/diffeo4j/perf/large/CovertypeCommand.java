package org.diffeo4j.perf.large;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.data.Table;
import org.diffeo4j.options.Progress;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.data.PublicTable;
import org.diffeo4j.perf.data.Score;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.Timing;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Compares a default fit of covertype-binary with scikit-learn's random forest. */
@Command(
        name = "covertype",
        description =
                "Fits covertype-binary with the default settings, beside scikit-learn's random forest, and gives the validation error against time.")
public final class CovertypeCommand implements Callable<Integer> {
    private static final int CURVE_POINTS = 8;

    @Mixin
    DataDirectory dataDirectory = new DataDirectory();

    @Override
    public Integer call() throws IOException, InterruptedException {
        PublicTable table = dataDirectory.getTable("covertype-binary");
        Table train = CsvFiles.readTable(table.getTrainFile());
        List<Progress> learningCurve = new ArrayList<>();
        long start = System.nanoTime();
        ClassifierModel model = DiffeoClassifier.builder()
                .seed(1)
                .listener(progress -> {
                    if (progress.validationError().isPresent()) {
                        learningCurve.add(progress);
                    }
                    return true;
                })
                .build()
                .fit(train, PublicTable.TARGET);
        double seconds = Timing.getElapsedSeconds(start);
        System.err.println(model.settings());
        Score forestScore =
                Objects.requireNonNull(table.runPeers(List.of("forest")).get("forest"));

        Markdown.printHeader("learner", "test error", "seconds to fit");
        Markdown.printRow(
                "ours", model.evaluate(CsvFiles.readTable(table.getTestFile())).error(), seconds);
        Markdown.printRow("random forest", forestScore.error(), forestScore.seconds());
        Markdown.printHeader("moment", "seconds", "validation error");
        for (int k = 0; k <= CURVE_POINTS; k++) {
            printProgress(k + "/" + CURVE_POINTS, learningCurve.get((learningCurve.size() - 1) * k / CURVE_POINTS));
        }
        // Require the error to stay below the forest's: with so few validation rows, one low value may be noise.
        learningCurve.reversed().stream()
                .takeWhile(progress -> progress.validationError().orElseThrow() <= forestScore.error())
                .reduce((_, earlier) -> earlier)
                .ifPresent(progress -> printProgress("below the forest's test error from", progress));
        return 0;
    }

    private static void printProgress(String label, Progress progress) {
        Markdown.printRow(
                label,
                progress.elapsed().toMillis() / 1e3,
                progress.validationError().orElseThrow());
    }
}
