package org.diffeo4j.evaluation;

/** A sum of squares, scaled by its largest term to avoid overflow and underflow. */
final class SumOfSquares {
    private double scale;
    private double scaledSum;

    void add(double value) {
        double magnitude = Math.abs(value);
        if (magnitude > scale) {
            scaledSum = 1 + scaledSum * (scale / magnitude) * (scale / magnitude);
            scale = magnitude;
        } else if (magnitude > 0) {
            scaledSum += (magnitude / scale) * (magnitude / scale);
        }
    }

    double computeRootMean(long count) {
        return scale * Math.sqrt(scaledSum / count);
    }
}
