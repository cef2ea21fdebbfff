package org.diffeo4j.internal.train.flow;

import java.util.EnumSet;
import java.util.Set;
import org.diffeo4j.internal.store.Keyed;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.train.Provenance;
import org.diffeo4j.internal.train.ValidationScore;
import org.diffeo4j.internal.train.flow.HyperparameterSelector.Fidelity;

/**
 * The result of the hyperparameter search that the final run needs. It is stored in checkpoints, so that a resumed fit
 * skips the search.
 *
 * @param validationRowCount the number of rows on which the score was computed, or 0 if there is no score
 */
public record SearchSelection(
        Set<SearchCandidate> candidates, Fidelity fidelity, ValidationScore score, int validationRowCount) {
    static final SearchSelection DEFAULT = new SearchSelection(Set.of(), Fidelity.FULL, new ValidationScore(0, 1), 0);

    static SearchSelection of(
            HyperparameterSearch.CandidateResult best, HyperparameterSelector selector, int validationRowCount) {
        return best.complete()
                ? new SearchSelection(
                        best.candidates(),
                        selector.isSmall() ? best.fidelity() : Fidelity.FULL,
                        best.score(),
                        validationRowCount)
                : new SearchSelection(best.candidates(), Fidelity.FULL, DEFAULT.score, 0);
    }

    public static SearchSelection fromNode(Node node) {
        Set<SearchCandidate> candidates = EnumSet.noneOf(SearchCandidate.class);
        node.getStrings("with").forEach(name -> candidates.add(Keyed.fromKey(SearchCandidate.values(), name)));
        return new SearchSelection(
                candidates,
                Keyed.fromKey(Fidelity.values(), node.getString("effort")),
                new ValidationScore(node.getDouble("loss"), node.getDouble("gain")),
                node.getInt("heldRows"));
    }

    public Node toNode() {
        return new Node()
                .putStrings(
                        "with", candidates.stream().map(SearchCandidate::getKey).toList())
                .put("effort", fidelity.getKey())
                .put("loss", score.loss())
                .put("gain", score.logitScale())
                .put("heldRows", validationRowCount);
    }

    public double getLogitScale() {
        return score.logitScale();
    }

    Provenance recordSettings(Provenance provenance) {
        return validationRowCount == 0
                ? provenance
                : provenance.put("validation-rows", validationRowCount).put("validation-loss", score.loss());
    }
}
