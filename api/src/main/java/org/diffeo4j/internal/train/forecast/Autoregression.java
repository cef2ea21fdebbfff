package org.diffeo4j.internal.train.forecast;

import java.util.Arrays;
import org.diffeo4j.blas.Triangles;
import org.diffeo4j.internal.gp.KernelMatrixBuilder;
import org.diffeo4j.internal.gp.PosteriorCovariance;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/**
 * A linear least-squares predictor on a delay embedding.
 *
 * @param weights one row per series: the coefficient of each coordinate followed by the intercept, in standardized
 *     units
 */
public record Autoregression(DelayEmbedding embedding, Tensor weights) {
    /** The maximum number of windows per fit. The most recent are used. */
    private static final int MAX_WINDOWS = 10_000;

    /** The ridge penalty per window, which is only large enough to determine the weights of collinear coordinates. */
    private static final double RIDGE_PER_WINDOW = 1e-9;

    /**
     * An error below this fraction of a series' scale is caused by the ridge penalty, and must not affect model
     * selection.
     */
    private static final double MIN_RELATIVE_ERROR = 1e-6;

    public Autoregression {
        if (weights.rowCount() != embedding.getSeriesCount()
                || weights.columnCount() != embedding.getDimension() + 1
                || !Arrays.stream(weights.values()).allMatch(Double::isFinite)) {
            throw new IllegalArgumentException("autoregression weights must be finite and %d x %d, but were %d x %d"
                    .formatted(
                            embedding.getSeriesCount(),
                            embedding.getDimension() + 1,
                            weights.rowCount(),
                            weights.columnCount()));
        }
    }

    /** Fits the rows at {@code times}, whose windows must have no missing values. */
    public static Autoregression fit(DelayEmbedding unscaledEmbedding, double[][] rows, int[] times, int threadCount) {
        int[] trainingTimes = selectLatestTimes(times);
        DelayEmbedding embedding = unscaledEmbedding.fitStandardization(rows, trainingTimes);
        int coefficientCount = embedding.getDimension() + 1, seriesCount = embedding.getSeriesCount();
        MemoryCheck.requireAvailable(
                "an autoregression on " + embedding.getDimension() + " earlier values",
                (double) Double.BYTES
                        * (coefficientCount + seriesCount)
                        * (coefficientCount + 2.0 * trainingTimes.length),
                "use a shorter delay or fewer series");
        double[] elements = new double[trainingTimes.length * (coefficientCount + seriesCount)],
                designRow = new double[coefficientCount + seriesCount];
        designRow[coefficientCount - 1] = 1;
        for (int i = 0; i < trainingTimes.length; i++) {
            embedding.embedRow(rows, trainingTimes[i], trainingTimes[i], designRow);
            for (int s = 0; s < seriesCount; s++) {
                designRow[coefficientCount + s] = embedding.computeCoordinate(rows, trainingTimes[i], s);
            }
            System.arraycopy(designRow, 0, elements, i * designRow.length, designRow.length);
        }
        try (Workspace workspace = PosteriorCovariance.openWorkspace(threadCount)) {
            DenseAlgebra dense = new DenseAlgebra(workspace);
            Matrix
                    designAndTargets =
                            workspace
                                    .matrix(trainingTimes.length, designRow.length)
                                    .setAll(elements),
                    x = designAndTargets.columns(0, coefficientCount);
            Matrix lower = workspace.matrix(coefficientCount, coefficientCount),
                    weights = workspace.matrix(coefficientCount, seriesCount);
            double[] ridge = DoubleArrays.createFilled(coefficientCount, RIDGE_PER_WINDOW * trainingTimes.length);
            new KernelMatrixBuilder(workspace)
                    .factorizeWithJitter(() -> dense.multiply(x.transpose(), x, lower), ridge, lower);
            dense.multiply(x.transpose(), designAndTargets.columns(coefficientCount, designRow.length), weights);
            new Triangles(workspace).solveCholesky(lower, weights);
            return new Autoregression(
                    embedding,
                    Tensor.of(dense.copy(weights.transpose(), workspace.matrix(seriesCount, coefficientCount))));
        }
    }

    public static Autoregression fromNode(Node node) {
        return new Autoregression(DelayEmbedding.fromNode(node.getNode("embedding")), node.getTensor("weights"));
    }

    public Node toNode() {
        return new Node().put("embedding", embedding.toNode()).put("weights", weights);
    }

    /** Predicts the value of a series at {@code rowIndex}, given the embedded {@code point} for that row. */
    public double predict(double[][] rows, int rowIndex, double[] point, int seriesIndex) {
        int offset = seriesIndex * weights.columnCount(), dimension = embedding.getDimension();
        double sum = weights.values()[offset + dimension];
        for (int k = 0; k < dimension; k++) {
            sum += weights.values()[offset + k] * point[k];
        }
        return embedding.getBaseline(rows, rowIndex, seriesIndex)
                + embedding.centers()[seriesIndex]
                + embedding.scales()[seriesIndex] * sum;
    }

    /** Returns the logarithm of each series' one-step RMSE at {@code times}. */
    public double[] computeLogErrors(double[][] rows, int[] times) {
        double[] errors = new double[embedding.getSeriesCount()], point = new double[embedding.getDimension()];
        for (int rowIndex : times) {
            embedding.embedRow(rows, rowIndex, rowIndex, point);
            for (int s = 0; s < errors.length; s++) {
                errors[s] += Math.pow(
                        (predict(rows, rowIndex, point, s) - rows[rowIndex][s])
                                / embedding.scales()[s],
                        2);
            }
        }
        Arrays.setAll(
                errors,
                s -> Math.log(embedding.scales()[s])
                        + Math.log(Math.sqrt(errors[s] / times.length) + MIN_RELATIVE_ERROR));
        return errors;
    }

    /**
     * Returns the expected mean log RMSE on new rows, for a model fitted at {@code fittedTimes}. Each coefficient
     * lowers the training error by one part in N and raises the prediction error by slightly more, as in Hurvich and
     * Tsai's corrected AIC.
     */
    public double estimateExpectedLogError(double[][] rows, int[] fittedTimes) {
        int[] trainingTimes = selectLatestTimes(fittedTimes);
        return Arrays.stream(computeLogErrors(rows, trainingTimes)).average().orElseThrow()
                + (double) weights.columnCount() / Math.max(1, trainingTimes.length - weights.columnCount() - 1);
    }

    private static int[] selectLatestTimes(int[] times) {
        return Arrays.copyOfRange(times, Math.max(0, times.length - MAX_WINDOWS), times.length);
    }
}
