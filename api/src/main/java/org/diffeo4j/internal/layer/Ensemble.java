package org.diffeo4j.internal.layer;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/** The weighted sum of the outputs of several chains, each of which reads some of the input coordinates. */
public record Ensemble(int inputDimension, List<Member> members) implements Layer {
    static final String KIND = "ensemble";

    /**
     * One chain of an ensemble. A member of weight 0 is kept only for {@link #getFlowChain}, and is not evaluated.
     *
     * @param preset the name of the preset that trained it
     */
    public record Member(String preset, double weight, int[] coordinates, Chain chain) {
        public Member {
            if (!Double.isFinite(weight) || coordinates.length != chain.getInputDimension()) {
                throw new IllegalArgumentException(
                        "a member needs a finite weight and %d coordinates, but has %s and %d"
                                .formatted(chain.getInputDimension(), weight, coordinates.length));
            }
        }

        public static Member fromNode(Node node) {
            return new Member(
                    node.getString("preset"),
                    node.getDouble("weight"),
                    node.getInts("coordinates"),
                    Chain.fromNode(node.getNode("chain"), List.of()));
        }

        public Node toNode() {
            return new Node()
                    .put("preset", preset)
                    .put("weight", weight)
                    .put("coordinates", coordinates)
                    .put("chain", chain.toNode());
        }

        public Member withWeight(double newWeight) {
            return new Member(preset, newWeight, coordinates, chain);
        }

        public boolean hasFlow() {
            return chain.body().stream().anyMatch(layer -> layer instanceof Flow);
        }
    }

    public Ensemble {
        members = List.copyOf(members);
        if (members.stream()
                        .map(member -> member.chain.head().outputDimension())
                        .distinct()
                        .count()
                != 1) {
            throw new IllegalArgumentException("an ensemble needs members, all with the same number of outputs");
        }
        members.forEach(member -> new Selection(inputDimension, member.coordinates));
    }

    static Ensemble fromNode(Node node) {
        return new Ensemble(
                node.getInt("inputs"),
                node.getNodes("members").stream().map(Member::fromNode).toList());
    }

    @Override
    public Node toNode() {
        return new Node()
                .put("kind", KIND)
                .put("inputs", inputDimension)
                .putNodes("members", members.stream().map(Member::toNode).toList());
    }

    @Override
    public int outputDimension() {
        return members.getFirst().chain.head().outputDimension();
    }

    /** Returns the member that transforms and pictures show: the flow of the largest weight, or else the first member. */
    public Chain getFlowChain() {
        return toChain(members.stream()
                .filter(Member::hasFlow)
                .max(Comparator.comparingDouble(Member::weight))
                .orElse(members.getFirst()));
    }

    @Override
    public double estimateRowCost() {
        return getActiveMembers().stream()
                .mapToDouble(member -> member.chain.estimateRowCost())
                .sum();
    }

    @Override
    public RowFunction createRowMap() {
        List<Member> active = getActiveMembers();
        return new WeightedRowSum(
                active.stream().map(member -> toChain(member).createRowMap()).toArray(RowFunction[]::new),
                active.stream().mapToDouble(Member::weight).toArray(),
                new double[outputDimension()]);
    }

    @Override
    public UnaryOperator<Matrix> createBatchMap(Workspace workspace) {
        return createWeightedSum(
                workspace,
                getActiveMembers().stream()
                        .map(member -> toChain(member).createBatchMap(workspace))
                        .toList(),
                outputDimension());
    }

    @Override
    public DifferentiableMap createDifferentiableMap(Workspace workspace) {
        List<DifferentiableMap> maps = getActiveMembers().stream()
                .map(member -> toChain(member).createDifferentiableMap(workspace))
                .toList();
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Buffer copy = workspace.buffer();
        // Each member keeps its own rows, and may overwrite the gradient that it is given.
        return DifferentiableMap.ofLinear(
                createWeightedSum(
                        workspace,
                        maps.stream()
                                .<UnaryOperator<Matrix>>map(map -> map::apply)
                                .toList(),
                        outputDimension()),
                createWeightedSum(
                        workspace,
                        maps.stream()
                                .<UnaryOperator<Matrix>>map(map -> gradient -> map.computeInputGradient(
                                        dense.copy(gradient, copy.asMatrix(gradient.rows(), gradient.columns()))))
                                .toList(),
                        inputDimension));
    }

    private UnaryOperator<Matrix> createWeightedSum(Workspace workspace, List<UnaryOperator<Matrix>> maps, int width) {
        DenseAlgebra dense = new DenseAlgebra(workspace);
        List<Member> active = getActiveMembers();
        Buffer result = workspace.buffer();
        return input -> {
            Matrix sum = result.asMatrix(input.rows(), width);
            dense.clear(sum);
            for (int k = 0; k < maps.size(); k++) {
                dense.add(active.get(k).weight, maps.get(k).apply(input), sum);
            }
            return sum;
        };
    }

    private List<Member> getActiveMembers() {
        return members.stream().filter(member -> member.weight != 0).toList();
    }

    /** Returns a member as a chain on all input coordinates. Its first layer selects the member's. */
    public Chain toChain(Member member) {
        return new Chain(
                Stream.concat(
                                Stream.of(new Selection(inputDimension, member.coordinates)),
                                member.chain.body().stream())
                        .toList(),
                member.chain.kernel(),
                member.chain.head());
    }

    private record WeightedRowSum(RowFunction[] maps, double[] weights, double[] term) implements RowFunction {
        @Override
        public void apply(double[] in, double[] out) {
            Arrays.fill(out, 0, term.length, 0);
            for (int member = 0; member < maps.length; member++) {
                maps[member].apply(in, term);
                for (int k = 0; k < term.length; k++) {
                    out[k] += weights[member] * term[k];
                }
            }
        }

        @Override
        public RowFunction copy() {
            return new WeightedRowSum(
                    Arrays.stream(maps).map(RowFunction::copy).toArray(RowFunction[]::new), weights, term.clone());
        }
    }
}
