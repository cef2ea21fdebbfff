package org.diffeo4j.internal.gp;

import java.util.Arrays;
import java.util.random.RandomGenerator;
import org.diffeo4j.blas.OpenBlas;
import org.diffeo4j.blas.Triangles;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * The posterior covariance of a Gaussian process.
 *
 * <p>With L Lᵀ = K(c, c) + diag(noise) and v = L⁻¹K(c, x), it is K(x, x) - vᵀv if the points c are all the training
 * rows. If they are control points, the uncertainty of their values adds wᵀw, where w = M⁻¹v. Far from all points v is
 * 0, which gives the prior covariance.
 *
 * <p>The size of L is quadratic in the number of points, so it is computed lazily rather than saved.
 */
public final class PosteriorCovariance {
    private static final int CHUNK_ROWS = 512;

    private final KernelExpression kernel;
    private final Tensor points;
    private final Tensor noise;
    private final double nugget;
    private final @Nullable PackedCholeskyFactor controlPrecision;
    private @Nullable PackedCholeskyFactor factor;

    /**
     * @param nugget the variance of a new observation around the process
     * @param controlPrecision M, or null for an exact process
     */
    PosteriorCovariance(
            KernelExpression kernel,
            Tensor points,
            Tensor noise,
            double nugget,
            @Nullable PackedCholeskyFactor controlPrecision) {
        if (noise.rowCount() != 1
                || noise.columnCount() != points.rowCount()
                || !Arrays.stream(noise.values()).allMatch(value -> value >= 0)
                || !(nugget >= 0 && Double.isFinite(nugget))
                || (controlPrecision != null && controlPrecision.getOrder() != points.rowCount())) {
            throw new IllegalArgumentException(
                    "noise (%d x %d), nugget (%s) and precision must be non-negative and match %d points"
                            .formatted(noise.rowCount(), noise.columnCount(), nugget, points.rowCount()));
        }
        this.kernel = kernel;
        this.points = points;
        this.noise = noise;
        this.nugget = nugget;
        this.controlPrecision = controlPrecision;
    }

    public static PosteriorCovariance fromNode(Node node, KernelExpression kernel, Tensor points) {
        PackedCholeskyFactor precision =
                node.getBoolean("exact") ? null : new PackedCholeskyFactor(node.getTensors("precision"));
        return new PosteriorCovariance(kernel, points, node.getTensor("noise"), node.getDouble("nugget"), precision);
    }

    public Node toNode() {
        Node node = new Node().put("nugget", nugget).put("noise", noise).put("exact", isExact());
        return controlPrecision == null ? node : node.putTensors("precision", controlPrecision.panels());
    }

    public double getNugget() {
        return nugget;
    }

    public boolean isExact() {
        return controlPrecision == null;
    }

    /** Opens a float64 workspace that uses OpenBLAS. */
    public static Workspace openWorkspace(int threadCount) {
        OpenBlas.load();
        return Workspace.open(Precision.FLOAT64, threadCount, OpenBlas.getMultiplier());
    }

    /** Returns an evaluator for row batches of {@code workspace}. */
    public Evaluator createEvaluator(Workspace workspace, int threadCount) {
        return new Evaluator(workspace, getOrComputeFactor(threadCount));
    }

    private synchronized PackedCholeskyFactor getOrComputeFactor(int threadCount) {
        if (factor == null) {
            MemoryCheck.requireAvailable(
                    "the variance of a Gaussian process of " + points.rowCount() + " points",
                    PosteriorProcess.estimateExactBytes(points.rowCount()),
                    "predict only the mean, fit with fewer control points");
            try (Workspace workspace = openWorkspace(threadCount)) {
                Matrix lower = workspace.matrix(points.rowCount(), points.rowCount());
                new KernelMatrixBuilder(workspace)
                        .factorizeWithJitter(kernel, points.toMatrix(workspace), noise.values(), lower);
                factor = PackedCholeskyFactor.of(lower);
            }
        }
        return factor;
    }

    /** Evaluates the posterior in one workspace. Results exclude the nugget. */
    public final class Evaluator {
        private final Workspace workspace;
        private final PackedCholeskyFactor lower;
        private final Triangles triangles;
        private final DenseAlgebra dense;
        private final ScratchAllocator scratch;
        private final Buffer panelBuffer;
        private final Matrix c;

        private Evaluator(Workspace workspace, PackedCholeskyFactor lower) {
            this.workspace = workspace;
            this.lower = lower;
            triangles = new Triangles(workspace);
            dense = new DenseAlgebra(workspace);
            scratch = new ScratchAllocator(workspace);
            panelBuffer = workspace.buffer();
            c = points.toMatrix(workspace);
        }

        public double[] computeVariances(Matrix x) {
            double[] variances = KernelMatrixBuilder.computeDiagonal(kernel, x);
            for (int from = 0; from < x.rows(); from += CHUNK_ROWS) {
                Matrix v = computeWhitenedBlock(x.rows(from, Math.min(x.rows(), from + CHUNK_ROWS)));
                double[] explainedVariances = computeSquaredColumnNorms(v),
                        controlVariances = new double[explainedVariances.length];
                if (controlPrecision != null) {
                    controlPrecision.solveInPlace(triangles, panelBuffer, v);
                    controlVariances = computeSquaredColumnNorms(v);
                }
                for (int i = 0; i < explainedVariances.length; i++) {
                    variances[from + i] =
                            Math.max(0, variances[from + i] - explainedVariances[i]) + controlVariances[i];
                }
            }
            return variances;
        }

        public Matrix computeCovariance(Matrix x) {
            KernelMatrixBuilder matrixBuilder = new KernelMatrixBuilder(workspace);
            Matrix result = workspace.matrix(x.rows(), x.rows()), v = computeWhitenedBlock(x);
            matrixBuilder.fillLowerTriangle(kernel, x, result);
            triangles.addOuterProduct(-1, v.transpose(), 1, result);
            if (controlPrecision != null) {
                controlPrecision.solveInPlace(triangles, panelBuffer, v);
                triangles.addOuterProduct(1, v.transpose(), 1, result);
            }
            for (int i = 0; i < x.rows(); i++) {
                result.set(i, i, Math.max(0, result.get(i, i)));
            }
            matrixBuilder.copyLowerToUpper(result);
            return result;
        }

        /**
         * Returns {@code sampleCount} samples of the zero-mean posterior at the points {@code x}, one sample per row.
         */
        public Matrix drawSamples(Matrix x, int sampleCount, RandomGenerator random) {
            int rowCount = x.rows();
            Matrix covariance = computeCovariance(x), choleskyFactor = workspace.matrix(rowCount, rowCount);
            // The rounding error of the posterior covariance is proportional to the prior variance.
            double[] diagonalNoise = Arrays.stream(KernelMatrixBuilder.computeDiagonal(kernel, x))
                    .map(priorVariance -> 1e-10 * priorVariance)
                    .toArray();
            new KernelMatrixBuilder(workspace)
                    .factorizeWithJitter(() -> dense.copy(covariance, choleskyFactor), diagonalNoise, choleskyFactor);
            for (int i = 0; i < rowCount; i++) {
                PackedCholeskyFactor.clearRowAfterColumn(choleskyFactor, i, i);
            }
            double[] normals = new double[Math.multiplyExact(sampleCount, rowCount)];
            Arrays.setAll(normals, _ -> random.nextGaussian());
            Matrix samples = workspace.matrix(sampleCount, rowCount);
            dense.multiply(
                    workspace.matrix(sampleCount, rowCount).setAll(normals), choleskyFactor.transpose(), samples);
            return samples;
        }

        private Matrix computeWhitenedBlock(Matrix x) {
            Matrix v = kernel.computeBlock(scratch.reset(), c, x);
            lower.solveInPlace(triangles, panelBuffer, v);
            return v;
        }

        private double[] computeSquaredColumnNorms(Matrix v) {
            return scratch.computeColumnSums(dense.multiplyElementwise(v, v, scratch.allocateLike(v)));
        }
    }
}
