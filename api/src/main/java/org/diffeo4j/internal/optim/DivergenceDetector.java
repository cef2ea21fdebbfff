package org.diffeo4j.internal.optim;

import org.diffeo4j.internal.store.Node;

/** Tracks minibatch losses, and distinguishes divergence from spikes caused by outliers and heavily weighted rows. */
public final class DivergenceDetector {
    private static final int AVERAGING_WINDOW = 40;

    // These are relative to the loss of an untrained model.
    private static final double MAX_RELATIVE_LOSS = 4;
    private static final double DIVERGENCE_THRESHOLD = 3;
    private static final double DEGRADATION_MARGIN = 0.15;

    private final double untrainedLoss;
    private int batchCount = 3;
    private double movingAverage = 1;
    private double minMovingAverage = 1;
    private double degradedFraction;

    public DivergenceDetector(double untrainedLoss) {
        this.untrainedLoss = untrainedLoss;
    }

    public static DivergenceDetector fromNode(Node node) {
        DivergenceDetector detector = new DivergenceDetector(node.getDouble("untrained"));
        detector.batchCount = node.getInt("batches");
        detector.movingAverage = node.getDouble("recent");
        detector.minMovingAverage = node.getDouble("best");
        detector.degradedFraction = node.getDouble("shareSetBack");
        return detector;
    }

    public Node toNode() {
        return new Node()
                .put("untrained", untrainedLoss)
                .put("batches", batchCount)
                .put("recent", movingAverage)
                .put("best", minMovingAverage)
                .put("shareSetBack", degradedFraction);
    }

    public void addLoss(double loss) {
        double relativeLoss = Double.isFinite(loss) ? Math.min(loss / untrainedLoss, MAX_RELATIVE_LOSS) : Double.NaN;
        batchCount = Math.min(batchCount + 1, AVERAGING_WINDOW);
        movingAverage += (relativeLoss - movingAverage) / batchCount;
        degradedFraction +=
                ((relativeLoss > minMovingAverage + DEGRADATION_MARGIN ? 1 : 0) - degradedFraction) / AVERAGING_WINDOW;
        minMovingAverage = Math.min(minMovingAverage, movingAverage);
    }

    public double getRecentLoss() {
        return movingAverage * untrainedLoss;
    }

    /**
     * Returns whether the average loss exceeds the threshold, or nearly all recent batches were well above its minimum.
     */
    public boolean hasDiverged() {
        return !(movingAverage < DIVERGENCE_THRESHOLD) || degradedFraction > 0.8;
    }
}
