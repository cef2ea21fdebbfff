package org.diffeo4j;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.predict.Scorer;
import org.diffeo4j.internal.store.ModelKind;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.kernel.UserKernel;
import org.diffeo4j.simd.SimdRuntime;

/**
 * The state common to all {@link Model} types.
 *
 * @param registration whether the model is a landmark registration, which rejects missing coordinates
 */
record ModelState(
        Scorer scorer,
        List<String> targets,
        boolean registration,
        Map<String, String> settings,
        Map<String, String> notes,
        int threads) {
    static ModelState of(FitResult result, List<String> targets) {
        Scorer scorer = new Scorer(result.encoder(), result.chain());
        Map<String, String> settings = new LinkedHashMap<>(result.settings());
        settings.put(
                "invertible", Boolean.toString(scorer.findNonInvertibleReason().isEmpty()));
        return new ModelState(scorer, List.copyOf(targets), false, settings, Map.of(), SimdRuntime.getMaxThreadCount());
    }

    static ModelState fromNode(Node node, List<UserKernel> userKernels) {
        return new ModelState(
                new Scorer(
                        Encoder.fromNode(node.getNode("encoder")), Chain.fromNode(node.getNode("chain"), userKernels)),
                List.copyOf(node.getStrings("targets")),
                node.containsKey("registration") && node.getBoolean("registration"),
                node.getPairs("settings"),
                node.getPairs("notes"),
                SimdRuntime.getMaxThreadCount());
    }

    Node toNode(ModelKind kind) {
        Node node = kind.createRootNode()
                .putStrings("targets", targets)
                .putPairs("settings", settings)
                .putPairs("notes", notes)
                .put("encoder", scorer.getEncoder().toNode())
                .put("chain", scorer.getChain().toNode());
        return registration ? node.put("registration", true) : node;
    }

    ModelState asRegistration() {
        return new ModelState(scorer, targets, true, settings, notes, threads);
    }

    ModelState withThreads(int maxThreads) {
        return new ModelState(
                scorer, targets, registration, settings, notes, ArgumentChecks.requirePositive("threads", maxThreads));
    }

    ModelState withNotes(Map<String, String> newNotes) {
        return new ModelState(scorer, targets, registration, settings, new TreeMap<>(Map.copyOf(newNotes)), threads);
    }
}
