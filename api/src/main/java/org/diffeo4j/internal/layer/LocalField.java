package org.diffeo4j.internal.layer;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.PatchIndices;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/**
 * A field whose components each map a subset of the coordinates to the velocities of another subset.
 *
 * <p>With one component per vertex, it is the graph kernel of Younes's equation 12. With one component applied to a
 * patch around every grid cell, it is an equivariant kernel. If no output coordinate is also an input, it is a shear,
 * which is always invertible.
 */
public record LocalField(List<Component> components) implements Field {
    static final String KIND = "local";

    /** The maximum number of elements gathered per block. */
    private static final int BLOCK_ELEMENTS = 1 << 18;

    /** Coordinate indices are stored as float32, which represents integers exactly up to this value. */
    private static final int MAX_DIMENSION = 1 << 24;

    /** The velocity of each output patch is {@code expansion} evaluated at the corresponding input patch. */
    public record Component(PatchIndices inputPatches, PatchIndices outputPatches, KernelExpansion expansion) {
        public Component {
            expansion.requireShape(inputPatches.getWidth(), outputPatches.getWidth());
            if (inputPatches.getPatchCount() != outputPatches.getPatchCount()
                    || inputPatches.getDimension() != outputPatches.getDimension()) {
                throw new IllegalArgumentException(
                        "input and output patches differ in count (%d and %d) or dimension (%d and %d)"
                                .formatted(
                                        inputPatches.getPatchCount(),
                                        outputPatches.getPatchCount(),
                                        inputPatches.getDimension(),
                                        outputPatches.getDimension()));
            }
        }

        private int getBlockRowCount() {
            return Math.max(
                    1,
                    BLOCK_ELEMENTS
                            / inputPatches.getPatchCount()
                            / Math.max(inputPatches.getWidth(), outputPatches.getWidth()));
        }
    }

    public LocalField {
        components = List.copyOf(components);
        int[] outputCoordinates = collectOutputCoordinates(components);
        if (components.stream()
                                .map(component -> component.inputPatches.getDimension())
                                .distinct()
                                .count()
                        != 1
                || components.getFirst().inputPatches.getDimension() > MAX_DIMENSION
                || Arrays.stream(outputCoordinates).distinct().count() != outputCoordinates.length) {
            throw new IllegalArgumentException(
                    "components must be non-empty, with disjoint outputs and one dimension of at most " + MAX_DIMENSION
                            + "; their dimensions were "
                            + components.stream()
                                    .map(component -> component.inputPatches.getDimension())
                                    .distinct()
                                    .toList());
        }
    }

    static LocalField fromNode(Node node) {
        int dimension = node.getInt("dimension");
        return new LocalField(node.getNodes("parts").stream()
                .map(component -> new Component(
                        toPatches(dimension, component.getTensor("reads")),
                        toPatches(dimension, component.getTensor("moves")),
                        KernelExpansion.fromNode(component)))
                .toList());
    }

    @Override
    public Node toNode() {
        List<Node> nodes = components.stream()
                .map(component -> component.expansion.writeTo(new Node()
                        .put("reads", toTensor(component.inputPatches))
                        .put("moves", toTensor(component.outputPatches))))
                .toList();
        return new Node().put("kind", KIND).put("dimension", getDimension()).putNodes("parts", nodes);
    }

    @Override
    public int getDimension() {
        return components.getFirst().inputPatches.getDimension();
    }

    @Override
    public RowFunction createRowMap() {
        return new LocalRowMap(
                components,
                components.stream()
                        .map(component -> component.expansion.createRowMap())
                        .toList());
    }

    @Override
    public BatchEvaluator createBatchEvaluator(Workspace workspace) {
        List<BatchEvaluator> evaluators = components.stream()
                .map(component -> component.expansion.createBatchEvaluator(workspace))
                .toList();
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Buffer inputBuffer = workspace.buffer(), outputBuffer = workspace.buffer(), gradientBuffer = workspace.buffer();
        return new BatchEvaluator() {
            @Override
            public void apply(Matrix z, Matrix v) {
                dense.clear(v);
                forEachBlock(z.rows(), (component, evaluator, from, to) -> {
                    Matrix x = component.inputPatches.gather(workspace, z.rows(from, to), inputBuffer);
                    Matrix values = outputBuffer.asMatrix(x.rows(), component.outputPatches.getWidth());
                    evaluator.apply(x, values);
                    component.outputPatches.scatter(workspace, values, v.rows(from, to));
                });
            }

            @Override
            public void computeInputGradient(Matrix z, Matrix p, Matrix dz) {
                dense.clear(dz);
                forEachBlock(z.rows(), (component, evaluator, from, to) -> {
                    Matrix x = component.inputPatches.gather(workspace, z.rows(from, to), inputBuffer);
                    Matrix dx = gradientBuffer.asMatrix(x.rows(), x.columns());
                    evaluator.computeInputGradient(
                            x, component.outputPatches.gather(workspace, p.rows(from, to), outputBuffer), dx);
                    component.inputPatches.scatter(workspace, dx, dz.rows(from, to));
                });
            }

            private void forEachBlock(int rowCount, BlockTask task) {
                for (int k = 0; k < components.size(); k++) {
                    for (int from = 0, blockRowCount = components.get(k).getBlockRowCount();
                            from < rowCount;
                            from += blockRowCount) {
                        task.run(components.get(k), evaluators.get(k), from, Math.min(rowCount, from + blockRowCount));
                    }
                }
            }
        };
    }

    /** |Dv h|² is at most the sum, over patches, of the squared Lipschitz constant times |h|² on the patch. */
    @Override
    public double computeLipschitzBound(Workspace workspace) {
        BitSet outputMask = getOutputMask();
        double[] squaredBounds = new double[getDimension()];
        for (Component component : components) {
            int[] coupledCoordinates = Arrays.stream(component.inputPatches.getCoordinates())
                    .filter(outputMask::get)
                    .toArray();
            double lipschitzBound =
                    coupledCoordinates.length == 0 ? 0 : component.expansion.computeLipschitzBound(workspace);
            Arrays.stream(coupledCoordinates).forEach(k -> squaredBounds[k] += lipschitzBound * lipschitzBound);
        }
        return Math.sqrt(Arrays.stream(squaredBounds).max().orElseThrow());
    }

    @Override
    public boolean isShear() {
        return components.stream()
                .flatMapToInt(component -> Arrays.stream(component.inputPatches.getCoordinates()))
                .noneMatch(getOutputMask()::get);
    }

    private BitSet getOutputMask() {
        return Arrays.stream(collectOutputCoordinates(components)).collect(BitSet::new, BitSet::set, BitSet::or);
    }

    private static int[] collectOutputCoordinates(List<Component> components) {
        return components.stream()
                .flatMapToInt(component -> Arrays.stream(component.outputPatches.getCoordinates()))
                .toArray();
    }

    private static Tensor toTensor(PatchIndices patches) {
        double[] values =
                Arrays.stream(patches.getCoordinates()).asDoubleStream().toArray();
        return new Tensor(Precision.FLOAT32, patches.getPatchCount(), patches.getWidth(), values);
    }

    private static PatchIndices toPatches(int dimension, Tensor tensor) {
        return new PatchIndices(
                dimension,
                tensor.columnCount(),
                Arrays.stream(tensor.values()).mapToInt(k -> (int) k).toArray());
    }

    private interface BlockTask {
        void run(Component component, BatchEvaluator evaluator, int from, int to);
    }

    private static final class LocalRowMap implements RowFunction {
        private final Component[] components;
        private final RowFunction[] evaluators;
        private final double[] patch;
        private final double[] values;

        LocalRowMap(List<Component> components, List<RowFunction> evaluators) {
            this.components = components.toArray(Component[]::new);
            this.evaluators = evaluators.toArray(RowFunction[]::new);
            patch = new double
                    [components.stream()
                            .mapToInt(component -> component.inputPatches.getWidth())
                            .max()
                            .orElseThrow()];
            values = new double
                    [components.stream()
                            .mapToInt(component -> component.outputPatches.getWidth())
                            .max()
                            .orElseThrow()];
        }

        @Override
        public void apply(double[] in, double[] out) {
            Arrays.fill(out, 0, components[0].outputPatches.getDimension(), 0);
            for (int k = 0; k < components.length; k++) {
                for (int index = 0, patchCount = components[k].inputPatches.getPatchCount();
                        index < patchCount;
                        index++) {
                    components[k].inputPatches.gather(in, index, patch);
                    evaluators[k].apply(patch, values);
                    components[k].outputPatches.scatter(values, index, out);
                }
            }
        }

        @Override
        public RowFunction copy() {
            return new LocalRowMap(
                    List.of(components),
                    Arrays.stream(evaluators).map(RowFunction::copy).toList());
        }
    }
}
