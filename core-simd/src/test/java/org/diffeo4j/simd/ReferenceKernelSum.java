package org.diffeo4j.simd;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;

/** A scalar reference implementation of the kernel sum, with formulas independent of the production code. */
final class ReferenceKernelSum {
    final double[][] gram;
    final double[][] v;
    final double[][] dx;
    final double[][] dc;
    final double[][] da;
    final double[] dScales;

    ReferenceKernelSum(RadialKernel kernel, double[][] x, double[][] c, double[][] a, double[][] p) {
        int dimension = c[0].length, outputCount = a[0].length;
        double[] scales = kernel.scales();
        gram = new double[x.length][c.length];
        v = new double[x.length][outputCount];
        dx = new double[x.length][dimension];
        dc = new double[c.length][dimension];
        da = new double[c.length][outputCount];
        dScales = new double[scales.length];
        for (int i = 0; i < x.length; i++) {
            for (int j = 0; j < c.length; j++) {
                double squaredDistance = 0, factor = 0;
                for (int k = 0; k < dimension; k++) {
                    double t = (x[i][k] - c[j][k]) / scales[k % scales.length];
                    squaredDistance += t * t;
                }
                gram[i][j] = computeValue(kernel.radial(), Math.sqrt(squaredDistance));
                for (int k = 0; k < outputCount; k++) {
                    v[i][k] += gram[i][j] * a[j][k];
                    da[j][k] += gram[i][j] * p[i][k];
                    factor += p[i][k] * a[j][k];
                }
                factor *= computeSlope(kernel.radial(), Math.sqrt(squaredDistance));
                for (int k = 0; k < dimension; k++) {
                    double scale = scales[k % scales.length], t = (x[i][k] - c[j][k]) / scale;
                    dx[i][k] -= factor * t / scale;
                    dc[j][k] += factor * t / scale;
                    dScales[k % scales.length] += factor * t * t / scale;
                }
            }
        }
    }

    static double computeValue(Radial radial, double u) {
        return switch (radial) {
            case MATERN0 -> Math.exp(-u);
            case MATERN1 -> (1 + u) * Math.exp(-u);
            case MATERN2 -> (1 + u + u * u / 3) * Math.exp(-u);
            case MATERN3 -> (1 + u + 2 * u * u / 5 + u * u * u / 15) * Math.exp(-u);
            case MATERN4 -> (1 + u + 3 * u * u / 7 + 2 * u * u * u / 21 + u * u * u * u / 105) * Math.exp(-u);
            case GAUSSIAN -> Math.exp(-u * u / 2);
        };
    }

    private static double computeSlope(Radial radial, double u) {
        return switch (radial) {
            case MATERN0 -> u == 0 ? 0 : Math.exp(-u) / u;
            case MATERN1 -> Math.exp(-u);
            case MATERN2 -> (1 + u) / 3 * Math.exp(-u);
            case MATERN3 -> (3 + 3 * u + u * u) / 15 * Math.exp(-u);
            case MATERN4 -> (15 + 15 * u + 6 * u * u + u * u * u) / 105 * Math.exp(-u);
            case GAUSSIAN -> Math.exp(-u * u / 2);
        };
    }

    /** Returns points with a norm of about 1 that are exactly representable in both precisions. */
    static double[][] createRandomPoints(Random random, int rowCount, int columnCount) {
        double[][] points = new double[rowCount][columnCount];
        for (double[] point : points) {
            Arrays.setAll(point, _ -> (float) (random.nextGaussian() / Math.sqrt(columnCount)));
        }
        return points;
    }

    static void assertClose(String name, Matrix actual, double[][] expected) {
        double[] flattened =
                Arrays.stream(expected).flatMapToDouble(Arrays::stream).toArray();
        assertClose(name, actual.toArray(), flattened, actual.precision() == Precision.FLOAT32 ? 5e-5 : 1e-11);
    }

    /** Asserts that the maximum error is within {@code tolerance} times max(1, largest expected magnitude). */
    static void assertClose(String name, double[] actual, double[] expected, double tolerance) {
        assertThat(actual).as(name).hasSameSizeAs(expected);
        double maxMagnitude = 1, maxError = 0;
        for (int i = 0; i < expected.length; i++) {
            maxMagnitude = Math.max(maxMagnitude, Math.abs(expected[i]));
            maxError = Math.max(maxError, Math.abs(actual[i] - expected[i]));
        }
        assertThat(maxError / maxMagnitude).as(name).isNotNaN().isLessThanOrEqualTo(tolerance);
    }
}
