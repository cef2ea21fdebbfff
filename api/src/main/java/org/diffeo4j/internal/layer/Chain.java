package org.diffeo4j.internal.layer;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.kernel.UserKernel;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/** A fitted map from encoded rows to logits or targets: body layers, an optional kernel head, and an affine head. */
public record Chain(List<Layer> body, @Nullable KernelHead kernel, Affine head) {
    public Chain {
        body = List.copyOf(body);
        List<Layer> layers = concatLayers(body, kernel, head);
        for (int i = 0; i + 1 < layers.size(); i++) {
            if (layers.get(i).outputDimension() != layers.get(i + 1).inputDimension()) {
                throw new IllegalArgumentException("layer %d has %d outputs, but layer %d has %d inputs"
                        .formatted(
                                i,
                                layers.get(i).outputDimension(),
                                i + 1,
                                layers.get(i + 1).inputDimension()));
            }
        }
    }

    public Chain(List<Layer> body, Affine head) {
        this(body, null, head);
    }

    /** Deserializes a chain, resolving user-defined kernels by name in {@code userKernels}. */
    public static Chain fromNode(Node node, List<UserKernel> userKernels) {
        return new Chain(
                node.getNodes("body").stream().map(Layer::fromNode).toList(),
                node.containsKey("kernel") ? KernelHead.fromNode(node.getNode("kernel"), userKernels) : null,
                Affine.fromNode(node.getNode("head")));
    }

    public Node toNode() {
        Node node = new Node().putNodes("body", body.stream().map(Layer::toNode).toList());
        return (kernel == null ? node : node.put("kernel", kernel.toNode())).put("head", head.toNode());
    }

    /** Returns the ensemble that is this chain's body, or null. */
    public @Nullable Ensemble getEnsemble() {
        return body.size() == 1 && body.getFirst() instanceof Ensemble ensemble ? ensemble : null;
    }

    public int getInputDimension() {
        return getLayers().getFirst().inputDimension();
    }

    /** Returns the sum of {@link Layer#estimateRowCost} over all layers. */
    public double estimateRowCost() {
        return getLayers().stream().mapToDouble(Layer::estimateRowCost).sum();
    }

    public RowFunction createRowMap() {
        int maxDimension =
                getLayers().stream().mapToInt(Layer::outputDimension).max().orElseThrow();
        return new CompositeRowMap(getLayers().stream().map(Layer::createRowMap).toList(), maxDimension);
    }

    /** Returns a batch map of the whole chain, with the contract of {@link Layer#createBatchMap}. */
    public UnaryOperator<Matrix> createBatchMap(Workspace workspace) {
        return createBatchMap(getLayers(), workspace);
    }

    /** Returns a batch map that applies {@code layers} in order, with the contract of {@link Layer#createBatchMap}. */
    public static UnaryOperator<Matrix> createBatchMap(List<Layer> layers, Workspace workspace) {
        return composeMaps(
                layers.stream().map(layer -> layer.createBatchMap(workspace)).toList());
    }

    /** Returns a batch map of the body layers only, with the contract of {@link Layer#createBatchMap}. */
    public UnaryOperator<Matrix> createBodyMap(Workspace workspace) {
        return createBatchMap(body, workspace);
    }

    public int getBodyOutputDimension() {
        return body.isEmpty() ? getInputDimension() : body.getLast().outputDimension();
    }

    /**
     * Returns the chain with its concatenated flows truncated at {@code time} in [0, 1]. Other layers are unchanged.
     */
    public Chain truncateAt(double time) {
        if (!(time >= 0 && time <= 1)) {
            throw new IllegalArgumentException("time must be from 0 to 1, but was " + time);
        }
        double remainingSteps = time
                * body.stream()
                        .mapToInt(layer ->
                                layer instanceof Flow flow ? flow.steps().size() : 0)
                        .sum();
        List<Layer> layers = new ArrayList<>();
        for (Layer layer : body) {
            if (!(layer instanceof Flow flow)) {
                layers.add(layer);
            } else if (remainingSteps > 0) {
                layers.add(flow.truncateSteps(remainingSteps));
                remainingSteps -= flow.steps().size();
            }
        }
        return new Chain(layers, kernel, head);
    }

    /** Returns the body's first {@link Layer#findNonInvertibleReason}. If empty, the body is provably injective at every time. */
    public Optional<String> findNonInvertibleReason() {
        return body.stream()
                .map(Layer::findNonInvertibleReason)
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** Returns the inverse of {@link #createBodyMap}. Requires an empty {@link #findNonInvertibleReason}. */
    public UnaryOperator<Matrix> createInverseMap(Workspace workspace) {
        return composeMaps(body.reversed().stream()
                .map(layer -> layer.createInverseMap(workspace))
                .toList());
    }

    public DifferentiableMap createDifferentiableMap(Workspace workspace) {
        return DifferentiableMap.composeMaps(getLayers().stream()
                .map(layer -> layer.createDifferentiableMap(workspace))
                .toList());
    }

    public DifferentiableMap createDifferentiableBodyMap(Workspace workspace) {
        return DifferentiableMap.composeMaps(body.stream()
                .map(layer -> layer.createDifferentiableMap(workspace))
                .toList());
    }

    private static UnaryOperator<Matrix> composeMaps(List<UnaryOperator<Matrix>> maps) {
        return rows -> {
            Matrix result = rows;
            for (UnaryOperator<Matrix> map : maps) {
                result = map.apply(result);
            }
            return result;
        };
    }

    private List<Layer> getLayers() {
        return concatLayers(body, kernel, head);
    }

    private static List<Layer> concatLayers(List<Layer> body, @Nullable KernelHead kernel, Affine head) {
        List<Layer> layers = new ArrayList<>(body);
        if (kernel != null) {
            layers.add(kernel);
        }
        layers.add(head);
        return layers;
    }
}
