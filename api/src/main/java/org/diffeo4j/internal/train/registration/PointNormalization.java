package org.diffeo4j.internal.train.registration;

import java.util.Arrays;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.numeric.PointSpacing;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Precision;

/** The translation and scale that give a point set zero mean and an RMS distance of 1 from the origin. */
record PointNormalization(double[] center, double rmsRadius) {
    /** If all points are equal, {@code rmsRadius} is 1. */
    static PointNormalization of(double[][] points) {
        double[] center = new double[points[0].length];
        Arrays.setAll(
                center,
                k -> points[0][k]
                        + Arrays.stream(points)
                                .mapToDouble(point -> (point[k] - points[0][k]) / points.length)
                                .sum());
        double meanSquaredRadius = Arrays.stream(points)
                .mapToDouble(point -> Math.pow(PointSpacing.computeDistance(point, center), 2) / points.length)
                .sum();
        if (!Double.isFinite(meanSquaredRadius)) {
            throw new IllegalArgumentException(
                    "the landmarks are too large to scale: their mean squared distance from the centroid is "
                            + meanSquaredRadius + "; change their units");
        }
        return new PointNormalization(center, meanSquaredRadius > 0 ? Math.sqrt(meanSquaredRadius) : 1);
    }

    /** Returns the map from original to normalized coordinates. */
    Affine createNormalizingMap() {
        return createAffine(1 / rmsRadius, -1 / rmsRadius);
    }

    Affine createDenormalizingMap() {
        return createAffine(rmsRadius, 1);
    }

    private Affine createAffine(double factor, double centerFactor) {
        return new Affine(
                Affine.createIdentity(Precision.FLOAT64, center.length, center.length)
                        .scale(factor)
                        .weights(),
                new Tensor(
                        Precision.FLOAT64,
                        1,
                        center.length,
                        Arrays.stream(center).map(value -> centerFactor * value).toArray()));
    }
}
