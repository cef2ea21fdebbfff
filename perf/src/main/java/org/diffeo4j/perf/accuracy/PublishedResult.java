package org.diffeo4j.perf.accuracy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.diffeo4j.options.Method;
import org.diffeo4j.perf.data.CsvFiles;

/**
 * A row of the tables in Younes's paper.
 *
 * @param paperMethodError the error of the paper's method
 * @param minError the minimum error over the methods that the paper compares
 */
record PublishedResult(String dataset, int dimension, int rowCount, double paperMethodError, double minError) {
    static List<PublishedResult> readAll(Path file) throws IOException {
        return CsvFiles.readRecords(file).stream()
                .map(record -> new PublishedResult(
                        record.getField("data"),
                        Integer.parseInt(record.getField("dim")),
                        Integer.parseInt(record.getField("rows")),
                        Double.parseDouble(record.getField("paper_method")),
                        Double.parseDouble(record.getField("best_in_row"))))
                .toList();
    }

    /**
     * Returns the maximum acceptable error of {@code method}. Near chance level, the paper's minimum is partly sampling
     * noise.
     */
    double getMaxAllowedError(Method method) {
        return method == Method.PAPER ? paperMethodError + 0.04 : minError + (minError > 0.3 ? 0.025 : 0.005);
    }

    /** Returns 1 for the paper's method in high dimensions, where it is slow, and 3 otherwise. */
    int getDefaultSeedCount(Method method) {
        return method == Method.PAPER && dimension >= 100 ? 1 : 3;
    }
}
