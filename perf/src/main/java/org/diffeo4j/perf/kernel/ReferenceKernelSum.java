package org.diffeo4j.perf.kernel;

/**
 * The Matérn 3 sum at scale 1 and its gradients, computed pair by pair in float64. It shares no code with the library.
 */
record ReferenceKernelSum(double[][] v, double[][] dx, double[][] dc, double[][] da) {
    static ReferenceKernelSum compute(double[][] x, double[][] c, double[][] a, double[][] p) {
        int dimension = x[0].length;
        double[][] v = new double[x.length][dimension], dx = new double[x.length][dimension];
        double[][] dc = new double[c.length][dimension], da = new double[c.length][dimension];
        double[] difference = new double[dimension];
        for (int i = 0; i < x.length; i++) {
            for (int j = 0; j < c.length; j++) {
                double squaredDistance = 0, dotProduct = 0;
                for (int k = 0; k < dimension; k++) {
                    difference[k] = x[i][k] - c[j][k];
                    squaredDistance += difference[k] * difference[k];
                    dotProduct += p[i][k] * a[j][k];
                }
                double u = Math.sqrt(squaredDistance), decay = Math.exp(-u);
                double value = (1 + u * (1 + u * (0.4 + u / 15))) * decay;
                double gradientFactor = (3 + u * (3 + u)) / 15 * decay * dotProduct;
                addScaled(value, a[j], v[i]);
                addScaled(value, p[i], da[j]);
                addScaled(-gradientFactor, difference, dx[i]);
                addScaled(gradientFactor, difference, dc[j]);
            }
        }
        return new ReferenceKernelSum(v, dx, dc, da);
    }

    /**
     * Returns the maximum absolute difference divided by the maximum magnitude in {@code expected}, or NaN if any
     * element is NaN.
     */
    static double computeRelativeError(double[][] actual, double[][] expected) {
        double maxDifference = 0, maxMagnitude = 0;
        for (int i = 0; i < expected.length; i++) {
            for (int k = 0; k < expected[i].length; k++) {
                maxDifference = Math.max(maxDifference, Math.abs(actual[i][k] - expected[i][k]));
                maxMagnitude = Math.max(maxMagnitude, Math.abs(expected[i][k]));
            }
        }
        return maxDifference / maxMagnitude;
    }

    private static void addScaled(double factor, double[] term, double[] sum) {
        for (int k = 0; k < sum.length; k++) {
            sum[k] += factor * term[k];
        }
    }
}
