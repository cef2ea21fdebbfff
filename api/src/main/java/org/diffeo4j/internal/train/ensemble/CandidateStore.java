package org.diffeo4j.internal.train.ensemble;

import static org.diffeo4j.internal.settings.SettingCatalog.CHECKPOINT;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.TrainingMonitor;
import org.diffeo4j.internal.train.flow.Checkpoint;
import org.jspecify.annotations.Nullable;

/** Keeps the finished rounds of presets in the fit's checkpoint, so that a resumed fit trains only the others. */
final class CandidateStore {
    private static final String ROUNDS = "rounds";

    private final TrainingMonitor monitor;
    private final @Nullable Checkpoint checkpoint;
    private final @Nullable Node saved;
    private final List<Node> rounds = new ArrayList<>();
    private int roundIndex;

    /** Reads the checkpoint, if there is one. */
    CandidateStore(TrainingContext context) {
        monitor = context.monitor();
        checkpoint = context.settings().isSet(CHECKPOINT)
                ? new Checkpoint(context.settings(), context.trainingSet().fingerprint())
                : null;
        saved = checkpoint == null ? null : checkpoint.read();
        if (saved != null && saved.containsKey(ROUNDS)) {
            rounds.addAll(saved.getNodes(ROUNDS));
            monitor.setElapsedTime(Duration.ofNanos(saved.getLong("nanos")));
        }
    }

    /** Returns whether the checkpoint is that of a single flow, which then resumes as one. */
    boolean holdsSingleFlow() {
        return saved != null && !saved.containsKey(ROUNDS);
    }

    /** Returns the next round from the checkpoint, or else trains it. A fit asks for its rounds in the same order each time. */
    List<Candidate> loadOrTrain(String name, Supplier<List<Candidate>> trainer) {
        if (roundIndex < rounds.size()
                && rounds.get(roundIndex).getString("name").equals(name)) {
            return rounds.get(roundIndex++).getNodes("candidates").stream()
                    .map(Candidate::fromNode)
                    .toList();
        }
        rounds.subList(roundIndex, rounds.size()).clear();
        try {
            List<Candidate> candidates = trainer.get();
            // A round that was cut short would pass for a whole one.
            if (checkpoint != null && monitor.hasTimeLeft()) {
                rounds.add(new Node()
                        .put("name", name)
                        .putNodes(
                                "candidates",
                                candidates.stream().map(Candidate::toNode).toList()));
                roundIndex++;
            }
            saveIf(checkpoint != null && (monitor.isStopped() || checkpoint.isDue() || checkpoint.exists()));
            return candidates;
        } catch (CancellationException exception) {
            saveIf(true);
            throw exception;
        }
    }

    private void saveIf(boolean isNeeded) {
        if (isNeeded && checkpoint != null && !rounds.isEmpty()) {
            checkpoint.write(new Node()
                    .putNodes(ROUNDS, rounds)
                    .put("nanos", monitor.getElapsedTime().toNanos()));
        }
    }
}
