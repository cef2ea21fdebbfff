package org.diffeo4j;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.diffeo4j.data.Input;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.encode.RawRowReader;
import org.diffeo4j.internal.gp.PosteriorCovariance;
import org.diffeo4j.internal.gp.expression.WarpedExpression;
import org.diffeo4j.internal.layer.FittedPointMap;
import org.diffeo4j.internal.layer.KernelHead;
import org.diffeo4j.internal.store.ModelFile;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.internal.util.SizeLimits;
import org.diffeo4j.kernel.UserKernel;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/**
 * A fitted Gaussian process. As a regressor it predicts the posterior mean, which does not require OpenBLAS. Variances
 * require it: the first call that needs one factors the kernel matrix, and the model then caches the triangular factor
 * on the heap.
 *
 * <p>Inputs follow the contract of {@link Model}, and results are in the targets' original units. A target index is a
 * zero-based index in {@link #targets}; one that is out of range throws {@link IllegalArgumentException}. The overloads
 * of {@code standardDeviation}, {@code variance}, {@code covariance} and {@code sample} without a target index throw
 * {@link IllegalStateException} if the model has more than one target.
 */
public final class GaussianProcessModel extends RegressorModel {
    private static final int CHUNK_ROWS = 2048;

    private final KernelHead head;
    private final PosteriorCovariance uncertainty;

    GaussianProcessModel(ModelState state, double[] means, double[] deviations) {
        super(state, means, deviations);
        head = Objects.requireNonNull(state.scorer().getChain().kernel());
        uncertainty = Objects.requireNonNull(head.posteriorCovariance());
        if (head.outputDimension() != means.length) {
            throw new IllegalArgumentException("the kernel head has " + head.outputDimension()
                    + " outputs, but there are " + means.length + " targets");
        }
    }

    /**
     * Loads a Gaussian process.
     *
     * @throws IOException if the file is unreadable, corrupt, in a newer format or not a Gaussian process, or if its
     *     kernel requires a {@link UserKernel}
     */
    public static GaussianProcessModel load(Path path) throws IOException {
        return load(path, List.of());
    }

    /** As {@link #load(Path)}, from a stream, which is read to its end and not closed. */
    public static GaussianProcessModel load(InputStream in) throws IOException {
        return load(in, List.of());
    }

    /** As {@link #load(Path)}, from the bytes of a model file. */
    public static GaussianProcessModel load(byte[] bytes) throws IOException {
        return ModelFile.read(bytes, createDecoder(GaussianProcessModel.class));
    }

    /** As {@link #load(Path)}, for a model with user-defined kernels, which are resolved by name. */
    public static GaussianProcessModel load(Path path, List<UserKernel> userKernels) throws IOException {
        return ModelFile.read(path, createDecoder(GaussianProcessModel.class, userKernels));
    }

    /** As {@link #load(Path, List)}, from a stream, which is read to its end and not closed. */
    public static GaussianProcessModel load(InputStream in, List<UserKernel> userKernels) throws IOException {
        return ModelFile.read(in, createDecoder(GaussianProcessModel.class, userKernels));
    }

    /**
     * Returns the learned kernel. Its arguments are points as returned by {@link #transform}, and its values are
     * covariances of the standardized targets, unless {@link KernelBuilder#standardiseTargets} was false.
     */
    public Kernel kernel() {
        return new Kernel(head.kernel());
    }

    /**
     * Returns the learned kernel K(φ(x), φ(x')), where φ is {@link #transform}. Its arguments are rows in their
     * original units and in the order of {@link #inputs}. Its parameters are those of {@link #kernel}, so further
     * learning does not change φ.
     *
     * @throws IllegalStateException if the model has a text input
     */
    public Kernel warpedKernel() {
        if (inputs().stream().anyMatch(input -> input.kind() == Input.Kind.TEXT)) {
            throw new IllegalStateException(
                    "warpedKernel requires numeric inputs, but the model has text; use kernel and transform");
        }
        return new Kernel(new WarpedExpression(
                new FittedPointMap(
                        state.scorer().getEncoder(), state.scorer().getChain().body()),
                head.kernel()));
    }

    /** Returns the non-negative noise variance, in the units of the values of {@link #kernel}. */
    public double nugget() {
        return uncertainty.getNugget();
    }

    /** Returns true if the model was conditioned on the training rows, and false if through control points. */
    public boolean isExact() {
        return uncertainty.isExact();
    }

    /** Returns the predictive standard deviation at each row, including noise, as used for prediction intervals. */
    public double[] standardDeviation(double[][] x) {
        return standardDeviation(toTable(x));
    }

    /** As {@link #standardDeviation(double[][])}, for a table. */
    public double[] standardDeviation(Table table) {
        requireOneTarget();
        return DoubleArrays.getColumn(standardDeviations(table), 0);
    }

    /** Returns the predictive standard deviations, including noise, indexed by row and target. */
    public double[][] standardDeviations(double[][] x) {
        return standardDeviations(toTable(x));
    }

    /** As {@link #standardDeviations(double[][])}, for a table. */
    public double[][] standardDeviations(Table table) {
        return Arrays.stream(computeLatentVariances(table))
                .mapToObj(variance -> Arrays.stream(deviations)
                        .map(targetScale -> targetScale * Math.sqrt(variance + nugget()))
                        .toArray())
                .toArray(double[][]::new);
    }

    /** Returns the posterior variance of the latent function at each row. It excludes noise and is non-negative. */
    public double[] variance(double[][] x) {
        return variance(toTable(x));
    }

    /** As {@link #variance(double[][])}, for a table. */
    public double[] variance(Table table) {
        requireOneTarget();
        return variance(table, 0);
    }

    /** As {@link #variance(Table)}, for the target with the given index. */
    public double[] variance(Table table, int targetIndex) {
        return scaleValues(getTargetScale(targetIndex) * getTargetScale(targetIndex), computeLatentVariances(table));
    }

    /**
     * Returns the posterior covariance of the latent function, excluding noise.
     *
     * @return an N x N matrix for N rows
     * @throws IllegalArgumentException if the computation would exceed the memory limit
     */
    public double[][] covariance(double[][] x) {
        return covariance(toTable(x));
    }

    /** As {@link #covariance(double[][])}, for a table. */
    public double[][] covariance(Table table) {
        requireOneTarget();
        return covariance(table, 0);
    }

    /** As {@link #covariance(Table)}, for the target with the given index. */
    public double[][] covariance(Table table, int targetIndex) {
        double targetVariance = getTargetScale(targetIndex) * getTargetScale(targetIndex);
        double[][] covariances = applyToJointPosterior(table, 0, PosteriorCovariance.Evaluator::computeCovariance);
        Arrays.setAll(covariances, i -> scaleValues(targetVariance, covariances[i]));
        return covariances;
    }

    /**
     * Draws latent functions from the posterior, excluding noise.
     *
     * @param sampleCount the number of functions, at least 1
     * @return the function values, indexed by sample and row
     * @throws IllegalArgumentException if the count is less than 1, or the computation would exceed the memory limit
     */
    public double[][] sample(double[][] x, int sampleCount, long seed) {
        return sample(toTable(x), sampleCount, seed);
    }

    /** As {@link #sample(double[][], int, long)}, for a table. */
    public double[][] sample(Table table, int sampleCount, long seed) {
        requireOneTarget();
        return sample(table, 0, sampleCount, seed);
    }

    /** As {@link #sample(Table, int, long)}, for the target with the given index. */
    public double[][] sample(Table table, int targetIndex, int sampleCount, long seed) {
        double targetScale = getTargetScale(targetIndex);
        ArgumentChecks.requirePositive("sampleCount", sampleCount);
        // The targets are independent, so each uses a separate random stream.
        SplittableRandom random = new SplittableRandom(seed * SizeLimits.MAX_TARGETS + targetIndex);
        double[][] posteriorMeans = predictAll(table),
                samples =
                        applyToJointPosterior(
                                table, sampleCount, (posterior, x) -> posterior.drawSamples(x, sampleCount, random));
        for (double[] sample : samples) {
            Arrays.setAll(sample, i -> posteriorMeans[i][targetIndex] + targetScale * sample[i]);
        }
        return samples;
    }

    @Override
    public GaussianProcessModel withNotes(Map<String, String> notes) {
        return new GaussianProcessModel(state.withNotes(notes), means, deviations);
    }

    @Override
    public GaussianProcessModel withThreads(int threads) {
        return new GaussianProcessModel(state.withThreads(threads), means, deviations);
    }

    private double[] computeLatentVariances(Table table) {
        double[] variances = new double[table.rows()];
        try (Workspace workspace = PosteriorCovariance.openWorkspace(state.threads())) {
            PosteriorCovariance.Evaluator posterior = uncertainty.createEvaluator(workspace, state.threads());
            forEachChunk(
                    workspace,
                    table,
                    (firstRow, x) -> System.arraycopy(posterior.computeVariances(x), 0, variances, firstRow, x.rows()));
        }
        return variances;
    }

    /** Applies an operation that needs all rows at once and allocates {@code extraRowCount} more result rows. */
    private double[][] applyToJointPosterior(
            Table table, int extraRowCount, BiFunction<PosteriorCovariance.Evaluator, Matrix, Matrix> operation) {
        if (table.rows() == 0) {
            return new double[extraRowCount][0];
        }
        MemoryCheck.requireAvailable(
                "the joint posterior of " + table.rows() + " rows",
                3.0
                        * Double.BYTES
                        * table.rows()
                        * ((double) table.rows() + extraRowCount + head.points().rowCount()),
                "pass fewer rows per call");
        try (Workspace workspace = PosteriorCovariance.openWorkspace(state.threads())) {
            Matrix x = workspace.matrix(table.rows(), head.inputDimension()).setAll(transform(table));
            return operation
                    .apply(uncertainty.createEvaluator(workspace, state.threads()), x)
                    .toRows();
        }
    }

    private interface ChunkTask {
        void run(int firstRow, Matrix points);
    }

    private void forEachChunk(Workspace workspace, Table table, ChunkTask task) {
        Encoder encoder = state.scorer().getEncoder();
        RawRowReader rows = encoder.createRowReader(table);
        UnaryOperator<Matrix> body = state.scorer().getChain().createBodyMap(workspace);
        Buffer buffer = workspace.buffer();
        for (int firstRow = 0; firstRow < table.rows(); firstRow += CHUNK_ROWS) {
            Matrix points =
                    buffer.asMatrix(Math.min(CHUNK_ROWS, table.rows() - firstRow), encoder.getOutputDimension());
            task.run(firstRow, body.apply(encoder.encodeBatch(workspace, rows, firstRow, points)));
        }
    }

    private double getTargetScale(int targetIndex) {
        return deviations[ArgumentChecks.requireInRange("targetIndex", targetIndex, 0, deviations.length - 1)];
    }

    private static double[] scaleValues(double factor, double[] values) {
        return Arrays.stream(values).map(value -> factor * value).toArray();
    }
}
