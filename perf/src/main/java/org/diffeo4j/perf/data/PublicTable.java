package org.diffeo4j.perf.data;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.DiffeoRegressor;
import org.diffeo4j.Model;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.diffeo4j.perf.support.Json;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.Processes;
import tools.jackson.core.type.TypeReference;

/**
 * A benchmark table with its metadata from peers.json.
 *
 * @param task {@code classify} or {@code regress}
 */
public record PublicTable(Path directory, String task, int testRowCount, Map<String, Score> peerScores) {
    public static final String TARGET = "target";

    private static final String CLASSIFY = "classify";

    /** Returns a table of {@code x} with {@code y} as the target column, in the layout of a public table. */
    public static Table withTarget(double[][] x, double[] y) {
        List<Column> columns = new ArrayList<>(Table.of(x).columns());
        columns.add(new Column.Numbers(TARGET, y));
        return Table.of(columns);
    }

    public String getName() {
        return directory.getFileName().toString();
    }

    public boolean isClassification() {
        return task.equals(CLASSIFY);
    }

    public Path getTrainFile() {
        return directory.resolve("train.csv.gz");
    }

    public Path getTestFile() {
        return directory.resolve("test.csv.gz");
    }

    public boolean hasSplits() {
        return Files.exists(getSplitsFile());
    }

    /**
     * Returns the standard splits. Their indices refer to the training rows followed by the test rows, {@code rowCount}
     * in total.
     */
    public List<Split> readSplits(int rowCount) throws IOException {
        return Files.readAllLines(getSplitsFile()).stream()
                .filter(line -> !line.isBlank())
                .map(line -> Split.parse(line, rowCount))
                .toList();
    }

    /** Fits rows of this table with the default settings. */
    public Model fit(Table rows, long seed, int threadCount) {
        return fit(task, rows, seed, threadCount);
    }

    public static Model fit(String task, Table rows, long seed, int threadCount) {
        return task.equals(CLASSIFY)
                ? DiffeoClassifier.builder()
                        .seed(seed)
                        .threads(threadCount)
                        .build()
                        .fit(rows, TARGET)
                : DiffeoRegressor.builder()
                        .seed(seed)
                        .threads(threadCount)
                        .build()
                        .fit(rows, TARGET);
    }

    /** Returns the recorded error of a peer as a report cell, which is empty if the peer was not run on this table. */
    public Object getPeerErrorCell(String learner) {
        Score score = peerScores.get(learner);
        return score == null ? Markdown.EMPTY_CELL : score.error();
    }

    /** Runs the given learners of peers/learners.py on this table. */
    public Map<String, Score> runPeers(Collection<String> learners) throws IOException, InterruptedException {
        System.err.println("fitting " + learners + " to " + getName());
        List<Object> arguments = new ArrayList<>(List.of(getTrainFile(), getTestFile(), task));
        arguments.addAll(learners);
        return Json.MAPPER.readValue(Processes.runPeerScript("learners.py", arguments), new TypeReference<>() {});
    }

    private Path getSplitsFile() {
        return directory.resolve("test-rows.txt");
    }
}
