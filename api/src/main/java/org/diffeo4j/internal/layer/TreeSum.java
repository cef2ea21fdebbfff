package org.diffeo4j.internal.layer;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.internal.util.SizeLimits;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/** A sum of decision trees, each of which adds its leaf's value to one output. Its gradient is zero. */
public final class TreeSum implements Layer, RowFunction {
    static final String KIND = "trees";

    /** A categorical split is a bit mask, which float32 stores exactly up to this many bits. */
    public static final int MAX_CATEGORY_COUNT = 24;

    /** The input of a node that is a leaf. */
    public static final int LEAF = -1;

    private final int inputDimension;
    private final int outputDimension;

    /** Three elements for each node: input, the bits of the float value, and the left child, which the right one follows. */
    private final int[] nodes;

    private final int[] roots;

    /**
     * A node's input j below {@code inputDimension} goes left if coordinate j is at most the node's value. Input {@code
     * inputDimension} + j goes left if the value, as a mask, has the bit of coordinate j. A leaf's third element is its output.
     *
     * @param nodes a row for each node, with children after their parent: input, value and left child
     */
    public TreeSum(int inputDimension, int outputDimension, Tensor nodes, int[] roots) {
        this.inputDimension = ArgumentChecks.requireInRange("the input count of trees", inputDimension, 1, 1 << 23);
        this.outputDimension =
                ArgumentChecks.requireInRange("the output count of trees", outputDimension, 1, SizeLimits.MAX_CLASSES);
        this.roots = roots;
        double[] values = nodes.values();
        this.nodes = new int[values.length];
        boolean valid =
                nodes.columnCount() == 3 && Arrays.stream(roots).allMatch(root -> root >= 0 && root < nodes.rowCount());
        for (int node = 0; valid && node < nodes.rowCount(); node++) {
            int input = (int) values[3 * node], next = (int) values[3 * node + 2];
            this.nodes[3 * node] = input;
            this.nodes[3 * node + 1] = Float.floatToRawIntBits((float) values[3 * node + 1]);
            this.nodes[3 * node + 2] = next;
            valid = input == LEAF
                    ? next >= 0 && next < outputDimension
                    : input >= 0 && input < 2 * inputDimension && next > node && next < nodes.rowCount() - 1;
        }
        if (!valid) {
            throw new IllegalArgumentException("a tree has an input, child or output that is out of range");
        }
    }

    static TreeSum fromNode(Node node) {
        return new TreeSum(
                node.getInt("inputs"), node.getInt("outputs"), node.getTensor("nodes"), node.getInts("roots"));
    }

    @Override
    public Node toNode() {
        double[] values = new double[nodes.length];
        Arrays.setAll(values, i -> i % 3 == 1 ? (double) Float.intBitsToFloat(nodes[i]) : nodes[i]);
        return new Node()
                .put("kind", KIND)
                .put("inputs", inputDimension)
                .put("outputs", outputDimension)
                .put("nodes", new Tensor(Precision.FLOAT32, nodes.length / 3, 3, values))
                .put("roots", roots);
    }

    @Override
    public int inputDimension() {
        return inputDimension;
    }

    @Override
    public int outputDimension() {
        return outputDimension;
    }

    @Override
    public double estimateRowCost() {
        return 500.0 * roots.length;
    }

    @Override
    public RowFunction createRowMap() {
        return this;
    }

    @Override
    public RowFunction copy() {
        return this;
    }

    @Override
    public void apply(double[] in, double[] out) {
        Arrays.fill(out, 0, outputDimension, 0);
        for (int root : roots) {
            addLeaf(root, in, 0, out, 0);
        }
    }

    @Override
    public UnaryOperator<Matrix> createBatchMap(Workspace workspace) {
        Buffer result = workspace.buffer();
        return input -> {
            double[] in = input.toArray(), out = new double[input.rows() * outputDimension];
            for (int root : roots) {
                for (int i = 0; i < input.rows(); i++) {
                    addLeaf(root, in, i * inputDimension, out, i * outputDimension);
                }
            }
            return result.asMatrix(input.rows(), outputDimension).setAll(out);
        };
    }

    @Override
    public DifferentiableMap createDifferentiableMap(Workspace workspace) {
        Buffer result = workspace.buffer();
        return DifferentiableMap.ofLinear(
                createBatchMap(workspace),
                gradient -> result.asMatrix(gradient.rows(), inputDimension)
                        .setAll(new double[gradient.rows() * inputDimension]));
    }

    /** Coordinates are compared in float32, as in training, so that every precision reaches the same leaf. */
    private void addLeaf(int root, double[] in, int inOffset, double[] out, int outOffset) {
        int offset = 3 * root;
        for (int input = nodes[offset]; input != LEAF; input = nodes[offset]) {
            float value = Float.intBitsToFloat(nodes[offset + 1]);
            int right = input < inputDimension
                    ? Float.floatToRawIntBits(value - (float) in[inOffset + input]) >>> 31
                    : ~(int) value >> Math.min((int) in[inOffset + input - inputDimension], MAX_CATEGORY_COUNT - 1) & 1;
            offset = 3 * (nodes[offset + 2] + right);
        }
        out[outOffset + nodes[offset + 2]] += Float.intBitsToFloat(nodes[offset + 1]);
    }
}
