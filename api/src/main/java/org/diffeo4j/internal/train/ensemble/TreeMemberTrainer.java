package org.diffeo4j.internal.train.ensemble;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.TreeSum;
import org.diffeo4j.internal.loss.Loss;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Precision;
import org.jspecify.annotations.Nullable;

/** Trains gradient-boosted trees by Newton steps, on a random sample of the rows in each round. */
final class TreeMemberTrainer implements MemberTrainer {
    private static final double ROW_FRACTION = 0.7;
    private static final int MIN_LEAVES = 4, MAX_LEAVES = 96;

    /** The nodes of all trees so far, in the layout of {@link TreeSum}. */
    static final class NodeList {
        private double[] values = new double[3 * 1024];
        private int size;

        /** Appends nodes, and returns the index of the first. */
        int allocate(int count) {
            size += count;
            values = 3 * size > values.length ? Arrays.copyOf(values, 2 * values.length) : values;
            return size - count;
        }

        void set(int node, int input, float value, int next) {
            values[3 * node] = input;
            values[3 * node + 1] = value;
            values[3 * node + 2] = next;
        }
    }

    private final TreePreset preset;
    private final MemberData data;
    private final SplittableRandom random;
    private final TreeGrower grower;
    private final int outputCount;

    /** Two logits have one degree of freedom, so the first stays constant. */
    private final int firstTrainedOutput;

    private final double[] constantOutputs;

    /** The outputs so far of the training rows, and then of the validation rows. */
    private final double[] scores;

    private final float[][] derivatives;
    private final int[] rowOrder;
    private final NodeList nodes = new NodeList();
    private final List<Integer> roots = new ArrayList<>();
    private int round;

    TreeMemberTrainer(TreePreset preset, MemberData data) {
        this.preset = preset;
        this.data = data;
        random = new SplittableRandom(data.seed());
        int trainingRowCount = data.fold().trainingRows().length;
        int[] rows = IntStream.concat(
                        Arrays.stream(data.fold().trainingRows()),
                        Arrays.stream(data.fold().validationRows()))
                .toArray();
        outputCount = data.trainingSet().target().outputCount();
        firstTrainedOutput = outputCount == 2 && data.trainingSet().loss().hasLogits() ? 1 : 0;
        int leafCount = Math.clamp(
                Math.round(preset.leafFactor() * Math.sqrt((double) trainingRowCount / Math.max(1, outputCount / 2))),
                MIN_LEAVES,
                MAX_LEAVES);
        grower = new TreeGrower(
                new BinnedFeatures(data, rows, trainingRowCount), preset, leafCount, rows.length, random);
        constantOutputs = data.computeConstantOutputs();
        scores = new double[Math.multiplyExact(rows.length, outputCount)];
        Arrays.setAll(scores, i -> constantOutputs[i % outputCount]);
        derivatives = new float[outputCount][2 * trainingRowCount];
        rowOrder = IntStream.range(0, rows.length).toArray();
    }

    @Override
    public @Nullable Snapshot trainUntil(double fraction, BooleanSupplier isRunning) {
        for (; round < fraction * preset.maxRoundCount(); round++) {
            if (!isRunning.getAsBoolean()) {
                return null;
            }
            int sampledRowCount = sampleRows();
            computeDerivatives(sampledRowCount);
            for (int output = firstTrainedOutput; output < outputCount; output++) {
                roots.add(nodes.size);
                grower.growTree(rowOrder, sampledRowCount, derivatives[output], nodes, scores, output, outputCount);
            }
        }
        int nodeCount = nodes.size, treeCount = roots.size();
        return new Snapshot(
                () -> toChain(nodeCount, treeCount),
                Arrays.copyOfRange(scores, data.fold().trainingRows().length * outputCount, scores.length));
    }

    /** Puts a random sample of the training rows first, in ascending order, and returns its size. */
    private int sampleRows() {
        int sampledCount = 0, end = data.fold().trainingRows().length - 1, threshold = (int) (ROW_FRACTION * 256);
        long bits = 0;
        for (int row = 0, rowCount = end + 1; row < rowCount; row++, bits >>>= 8) {
            bits = row % 8 == 0 ? random.nextLong() : bits;
            int isSampled = ((int) (bits & 0xff) - threshold) >>> 31;
            rowOrder[sampledCount] = row;
            rowOrder[end] = row;
            sampledCount += isSampled;
            end -= 1 - isSampled;
        }
        return sampledCount;
    }

    private void computeDerivatives(int sampledRowCount) {
        TrainingSet trainingSet = data.trainingSet();
        Loss loss = trainingSet.loss();
        int[] rows = data.fold().trainingRows();
        double[] gradient = new double[outputCount];
        for (int i = 0; i < sampledRowCount; i++) {
            int index = rowOrder[i];
            double weight = trainingSet.weights()[rows[index]];
            System.arraycopy(scores, index * outputCount, gradient, 0, outputCount);
            loss.computeGradient(trainingSet.target(), rows[index], gradient);
            for (int output = firstTrainedOutput; output < outputCount; output++) {
                derivatives[output][2 * index] = (float) (weight * gradient[output]);
                derivatives[output][2 * index + 1] = (float) (weight * loss.computeCurvature(gradient[output]));
            }
        }
    }

    private Chain toChain(int nodeCount, int treeCount) {
        TreeSum trees = new TreeSum(
                data.features().size(),
                outputCount,
                new Tensor(Precision.FLOAT32, nodeCount, 3, Arrays.copyOf(nodes.values, 3 * nodeCount)),
                roots.stream().limit(treeCount).mapToInt(Integer::intValue).toArray());
        return new Chain(List.of(trees), Affine.createShift(data.precision(), constantOutputs));
    }
}
