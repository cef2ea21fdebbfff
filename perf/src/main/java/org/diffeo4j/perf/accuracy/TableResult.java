package org.diffeo4j.perf.accuracy;

import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.diffeo4j.perf.data.PublicTable;
import org.diffeo4j.perf.data.Score;
import org.diffeo4j.perf.support.Statistics;

/**
 * The library's score on a table, with the scores of the peer libraries.
 *
 * @param rerunScores the peers' scores from this run, or empty if they were not run; recorded errors are valid on any
 *     machine, but recorded times are not
 */
record TableResult(PublicTable table, Score libraryScore, Map<String, Score> rerunScores) {
    /**
     * Returns the library's error divided by the minimum peer error. One misclassified row is added to both error
     * rates, because a peer's may be 0.
     */
    double computeErrorRatio() {
        double minPeerError = table.peerScores().values().stream()
                .mapToDouble(Score::error)
                .min()
                .orElseThrow();
        double smoothing = table.isClassification() ? 1.0 / table.testRowCount() : 0;
        return (getRoundedError() + smoothing) / (minPeerError + smoothing);
    }

    /**
     * Returns whether the error is at most that of the SVM and of the MLP, ignoring either that was not run on this
     * table.
     */
    boolean matchesSvmAndMlp() {
        return Stream.of("svm", "mlp")
                .map(table.peerScores()::get)
                .filter(Objects::nonNull)
                .allMatch(peer -> getRoundedError() <= peer.error());
    }

    double getTotalPeerSeconds() {
        return rerunScores.values().stream().mapToDouble(Score::seconds).sum();
    }

    /** Rounds like the recorded peer errors, so that equal misclassification counts compare equal. */
    private double getRoundedError() {
        return Statistics.roundToFourDigits(libraryScore.error());
    }
}
