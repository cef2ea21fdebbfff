package org.diffeo4j.perf.data;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Generates points in a cube and their images under a 90-degree twist about the z axis. */
public final class TwistDeformation {
    private TwistDeformation() {}

    /** The points have an RMS distance of 1 from their center, so distances are relative to that radius. */
    public static double[][] sampleCube(int pointCount, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] points = new double[pointCount][];
        Arrays.setAll(points, _ -> random.doubles(3, -1, 1).toArray());
        return points;
    }

    public static double[][] apply(double[][] points) {
        return Arrays.stream(points)
                .map(p -> {
                    double angle = Math.PI / 4 * (p[2] + 1), cos = Math.cos(angle), sin = Math.sin(angle);
                    return new double[] {cos * p[0] - sin * p[1], sin * p[0] + cos * p[1], p[2]};
                })
                .toArray(double[][]::new);
    }
}
