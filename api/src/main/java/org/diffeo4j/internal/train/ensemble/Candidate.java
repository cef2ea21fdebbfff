package org.diffeo4j.internal.train.ensemble;

import java.util.List;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.Ensemble;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Precision;
import org.jspecify.annotations.Nullable;

/**
 * A trained preset: what the blend can give weight to.
 *
 * @param members its members, whose weights sum to 1
 * @param outputs the out-of-fold outputs, for {@link OutOfFoldScorer#getRows} in row-major order
 * @param encoder the encoder that the members read in place of the ensemble's features, if any
 */
record Candidate(
        String name,
        List<Ensemble.Member> members,
        double[] outputs,
        @Nullable Encoder encoder) {
    /** Returns the candidate that averages some chains. */
    static Candidate ofChains(
            String name, List<Chain> chains, int[] coordinates, double[] outputs, @Nullable Encoder encoder) {
        return new Candidate(
                name,
                chains.stream()
                        .map(chain -> new Ensemble.Member(name, 1.0 / chains.size(), coordinates, chain))
                        .toList(),
                outputs,
                encoder);
    }

    static Candidate fromNode(Node node) {
        return new Candidate(
                node.getString("name"),
                node.getNodes("members").stream().map(Ensemble.Member::fromNode).toList(),
                node.getTensor("outputs").values(),
                node.containsKey("encoder") ? Encoder.fromNode(node.getNode("encoder")) : null);
    }

    Node toNode() {
        Node node = new Node()
                .put("name", name)
                .putNodes(
                        "members", members.stream().map(Ensemble.Member::toNode).toList())
                .put("outputs", new Tensor(Precision.FLOAT64, outputs.length, 1, outputs));
        return encoder == null ? node : node.put("encoder", encoder.toNode());
    }
}
