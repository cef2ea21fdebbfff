package org.diffeo4j.internal.train.ensemble;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.diffeo4j.internal.layer.TreeSum;

/** Grows one regression tree at a time on histograms of gradients, always splitting the leaf that gains most. */
final class TreeGrower {
    /** Keeps a leaf of nearly certain rows from taking a huge Newton step. */
    private static final double MIN_CURVATURE = 1e-3;

    private final BinnedFeatures bins;
    private final TreePreset preset;
    private final int maxLeafCount;
    private final SplittableRandom random;

    /** The rows that the tree is fitted to, and then all others. Each leaf owns a range of both parts. */
    private final int[] order;

    private final int[] scratch;

    /** Histograms are recycled between trees. Each has a gradient and a curvature for every bin of the sampled features. */
    private final List<float[]> histograms = new ArrayList<>();

    private final int[] featureOrder;
    private final int[] histogramOffsets;
    private final int sampledFeatureCount;
    private float[] derivatives = {};
    private double noiseScale;

    private static final class Leaf {
        int node;
        int from;
        int to;
        int otherFrom;
        int otherTo;
        double gradient;
        double curvature;
        float[] histogram = {};

        double score;
        int feature = -1;

        /** The last bin that goes left or, for a category, the mask of those that do. */
        int split;

        double leftGradient;
        double leftCurvature;
    }

    TreeGrower(BinnedFeatures bins, TreePreset preset, int maxLeafCount, int rowCount, SplittableRandom random) {
        this.bins = bins;
        this.preset = preset;
        this.maxLeafCount = maxLeafCount;
        this.random = random;
        order = new int[rowCount];
        scratch = new int[rowCount];
        featureOrder = IntStream.range(0, bins.featureCount).toArray();
        sampledFeatureCount =
                Math.min(bins.featureCount, (int) Math.ceil(preset.featureFraction() * bins.featureCount + 1));
        histogramOffsets = new int[sampledFeatureCount + 1];
    }

    /**
     * Appends a tree to {@code nodes}, in the layout of {@link TreeSum}, and adds its leaves to one output of {@code scores}.
     *
     * @param rows the sampled rows, then the others
     * @param rowDerivatives the gradient and the curvature of each row
     */
    void growTree(
            int[] rows,
            int sampledRowCount,
            float[] rowDerivatives,
            TreeMemberTrainer.NodeList nodes,
            double[] scores,
            int output,
            int outputCount) {
        derivatives = rowDerivatives;
        System.arraycopy(rows, 0, order, 0, rows.length);
        sampleFeatures();
        Leaf root = new Leaf();
        root.node = nodes.allocate(1);
        root.to = sampledRowCount;
        root.otherFrom = sampledRowCount;
        root.otherTo = rows.length;
        double squares = 0;
        for (int i = 0; i < sampledRowCount; i++) {
            float gradient = derivatives[2 * order[i]];
            root.gradient += gradient;
            root.curvature += derivatives[2 * order[i] + 1];
            squares += gradient * gradient;
        }
        noiseScale = preset.gainNoise() * Math.sqrt(squares / (root.curvature + preset.ridge()));
        fillHistogram(root, 0);
        findSplit(root);
        List<Leaf> leaves = new ArrayList<>(List.of(root));
        while (leaves.size() < maxLeafCount) {
            Leaf best = root;
            for (Leaf leaf : leaves) {
                best = leaf.score > best.score ? leaf : best;
            }
            if (best.feature < 0) {
                break;
            }
            leaves.add(splitLeaf(best, nodes, leaves.size()));
        }
        for (Leaf leaf : leaves) {
            float value = (float) (-preset.learningRate() * leaf.gradient / (leaf.curvature + preset.ridge()));
            nodes.set(leaf.node, TreeSum.LEAF, value, output);
            addToScores(leaf.from, leaf.to, value, scores, output, outputCount);
            addToScores(leaf.otherFrom, leaf.otherTo, value, scores, output, outputCount);
        }
    }

    private void addToScores(int from, int to, float value, double[] scores, int output, int outputCount) {
        for (int i = from; i < to; i++) {
            scores[order[i] * outputCount + output] += value;
        }
    }

    private void sampleFeatures() {
        for (int k = 0; k < sampledFeatureCount; k++) {
            int drawn = random.nextInt(k, featureOrder.length), feature = featureOrder[drawn];
            featureOrder[drawn] = featureOrder[k];
            featureOrder[k] = feature;
            histogramOffsets[k + 1] = histogramOffsets[k] + 2 * bins.binCounts[feature];
        }
    }

    /** Turns a leaf into its left child, and returns the right one. */
    private Leaf splitLeaf(Leaf left, TreeMemberTrainer.NodeList nodes, int leafCount) {
        int feature = left.feature, firstChild = nodes.allocate(2);
        boolean isCategory = bins.isCategory(feature);
        nodes.set(
                left.node,
                isCategory ? bins.featureCount + feature : feature,
                isCategory ? left.split : bins.thresholds[feature][left.split],
                firstChild);
        byte[] goesLeft = new byte[BinnedFeatures.MAX_BINS];
        for (int bin = 0; bin < bins.binCounts[feature]; bin++) {
            goesLeft[bin] = (byte) (isCategory ? left.split >> bin & 1 : bin <= left.split ? 1 : 0);
        }
        Leaf right = new Leaf();
        right.node = firstChild + 1;
        right.to = left.to;
        right.otherTo = left.otherTo;
        right.from = partitionRows(bins.byFeature[feature], goesLeft, left.from, left.to);
        right.otherFrom = partitionRows(bins.byFeature[feature], goesLeft, left.otherFrom, left.otherTo);
        right.gradient = left.gradient - left.leftGradient;
        right.curvature = left.curvature - left.leftCurvature;
        left.node = firstChild;
        left.to = right.from;
        left.otherTo = right.otherFrom;
        left.gradient = left.leftGradient;
        left.curvature = left.leftCurvature;
        if (leafCount + 1 < maxLeafCount) {
            // Only the smaller child is scanned. The other is the parent minus that.
            Leaf smaller = left.to - left.from < right.to - right.from ? left : right,
                    larger = smaller.equals(left) ? right : left;
            larger.histogram = left.histogram;
            fillHistogram(smaller, leafCount);
            subtract(larger.histogram, smaller.histogram, histogramOffsets[sampledFeatureCount]);
            findSplit(left);
            findSplit(right);
        }
        return right;
    }

    private static void subtract(float[] histogram, float[] term, int length) {
        for (int i = 0; i < length; i++) {
            histogram[i] -= term[i];
        }
    }

    /** Moves the rows that go left to the front of a range, keeping their order, and returns where the others start. */
    private int partitionRows(byte[] column, byte[] goesLeft, int from, int to) {
        int leftEnd = from, rightCount = 0;
        for (int i = from; i < to; i++) {
            int row = order[i], isLeft = goesLeft[column[row] & 0xff];
            order[leftEnd] = row;
            scratch[rightCount] = row;
            leftEnd += isLeft;
            rightCount += 1 - isLeft;
        }
        System.arraycopy(scratch, 0, order, leftEnd, rightCount);
        return leftEnd;
    }

    private void fillHistogram(Leaf leaf, int histogramIndex) {
        if (histogramIndex == histograms.size()) {
            histograms.add(new float[2 * BinnedFeatures.MAX_BINS * sampledFeatureCount]);
        }
        float[] histogram = histograms.get(histogramIndex);
        leaf.histogram = histogram;
        Arrays.fill(histogram, 0, histogramOffsets[sampledFeatureCount], 0);
        byte[] byRow = bins.byRow;
        for (int i = leaf.from; i < leaf.to; i++) {
            int row = order[i], start = row * bins.featureCount;
            float gradient = derivatives[2 * row], curvature = derivatives[2 * row + 1];
            for (int k = 0; k < sampledFeatureCount; k++) {
                int index = histogramOffsets[k] + 2 * (byRow[start + featureOrder[k]] & 0xff);
                histogram[index] += gradient;
                histogram[index + 1] += curvature;
            }
        }
    }

    private void findSplit(Leaf leaf) {
        leaf.score = 0;
        leaf.feature = -1;
        for (int k = 0; k < sampledFeatureCount && leaf.to - leaf.from > 3; k++) {
            int feature = featureOrder[k];
            if (bins.isCategory(feature)) {
                scanCategories(leaf, feature, histogramOffsets[k]);
            } else {
                scanBins(leaf, feature, leaf.histogram, histogramOffsets[k], bins.binCounts[feature]);
            }
        }
    }

    /** Orders the categories by their Newton step, among which the best split is a threshold. */
    private void scanCategories(Leaf leaf, int feature, int offset) {
        int[] levels = new int[TreeSum.MAX_CATEGORY_COUNT];
        double[] steps = new double[levels.length];
        int count = 0;
        for (int level = 0; level < levels.length; level++) {
            float curvature = leaf.histogram[offset + 2 * level + 1];
            if (curvature > MIN_CURVATURE) {
                double step = leaf.histogram[offset + 2 * level] / (curvature + preset.ridge());
                int index = count++;
                for (; index > 0 && steps[index - 1] > step; index--) {
                    steps[index] = steps[index - 1];
                    levels[index] = levels[index - 1];
                }
                steps[index] = step;
                levels[index] = level;
            }
        }
        float[] sorted = new float[2 * count];
        for (int i = 0; i < count; i++) {
            sorted[2 * i] = leaf.histogram[offset + 2 * levels[i]];
            sorted[2 * i + 1] = leaf.histogram[offset + 2 * levels[i] + 1];
        }
        if (scanBins(leaf, feature, sorted, 0, count)) {
            int lastLeft = leaf.split;
            leaf.split = 0;
            for (int i = 0; i <= lastLeft; i++) {
                leaf.split |= 1 << levels[i];
            }
        }
    }

    /** Makes the best threshold the leaf's split, and returns true, if it scores higher than the leaf's current one. */
    private boolean scanBins(Leaf leaf, int feature, float[] histogram, int offset, int binCount) {
        double ridge = preset.ridge(), unsplit = leaf.gradient * leaf.gradient / (leaf.curvature + ridge);
        double gradient = 0, curvature = 0, best = unsplit, bestGradient = 0, bestCurvature = 0;
        int bestBin = -1;
        for (int bin = 0; bin < binCount - 1; bin++) {
            gradient += histogram[offset + 2 * bin];
            curvature += histogram[offset + 2 * bin + 1];
            double rightGradient = leaf.gradient - gradient,
                    left = curvature + ridge,
                    right = leaf.curvature - curvature + ridge;
            double numerator = gradient * gradient * right + rightGradient * rightGradient * left;
            if (numerator > best * left * right && Math.min(left, right) > ridge + MIN_CURVATURE) {
                best = numerator / (left * right);
                bestBin = bin;
                bestGradient = gradient;
                bestCurvature = curvature;
            }
        }
        // The square root of a gain is a z-score. A uniform variable of this width has unit variance.
        double score = Math.sqrt(best - unsplit) + noiseScale * random.nextDouble() * 3.5;
        if (bestBin < 0 || score <= leaf.score) {
            return false;
        }
        leaf.score = score;
        leaf.feature = feature;
        leaf.split = bestBin;
        leaf.leftGradient = bestGradient;
        leaf.leftCurvature = bestCurvature;
        return true;
    }
}
