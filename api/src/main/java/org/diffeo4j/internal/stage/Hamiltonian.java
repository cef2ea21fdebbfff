package org.diffeo4j.internal.stage;

import static org.diffeo4j.internal.settings.SettingCatalog.SHOOTING;

import java.util.Arrays;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Gram;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * The derivatives of H(q, p) = p · (K(q, q) + r I) p / 2. The control points q are the first rows of z; the other rows
 * are advected.
 */
public final class Hamiltonian {
    private static final int BLOCK_ROWS = 96;

    private final DenseAlgebra dense;
    private final ScratchAllocator scratch;
    private final VelocityOperator velocityOperator;
    private final int controlCount;

    /** The kernel's derivative Q, up to a constant factor: the kernel of the next lower order. */
    private final Gram derivativeGram;

    /** That constant factor divided by the square of each scale. */
    private final Matrix derivativeFactors;

    private final Matrix velocity;
    private final Matrix discardedGradient;

    public Hamiltonian(Workspace workspace, RadialKernel kernel, double nugget, int controlCount, int dimension) {
        dense = new DenseAlgebra(workspace);
        scratch = new ScratchAllocator(workspace);
        velocityOperator = VelocityOperator.createRadial(workspace, kernel, nugget);
        this.controlCount = controlCount;
        double[] scales = kernel.scales(), factors = new double[dimension];
        derivativeGram = new Gram(workspace, RadialKernel.of(getDerivativeProfile(kernel.radial()), scales));
        Arrays.setAll(factors, k -> kernel.radial().slope(0) / Math.pow(scales[k % scales.length], 2));
        derivativeFactors = workspace.matrix(1, dimension).setAll(factors);
        velocity = workspace.matrix(controlCount, dimension);
        discardedGradient = workspace.matrix(controlCount, dimension);
    }

    /** Sets v to ∂H/∂p at the control points, and to the field K(z, q) p at the other rows. */
    Matrix computeVelocity(Matrix z, Matrix p, Matrix v) {
        velocityOperator.forward(z, p, v);
        return v;
    }

    /** Sets the gradients of Σ g · v with respect to the z and p of the last call to {@link #velocity}. */
    Matrix computeVelocityAdjoint(Matrix g, Matrix dz, Matrix dp) {
        velocityOperator.adjoint(g, dz, dp);
        return dz;
    }

    /** Returns 2H, the squared norm of the field. */
    public double computeEnergy(Matrix q, Matrix p) {
        return dense.computeDotProduct(p, computeVelocity(q, p, velocity));
    }

    /** Sets f to 2 ∂H/∂q. */
    public Matrix computeTwiceForce(Matrix q, Matrix p, Matrix f) {
        computeVelocity(q, p, velocity);
        return computeVelocityAdjoint(p, f, discardedGradient);
    }

    /**
     * Sets dp, and dq unless it is null, to the gradients of Σ g · ∂H/∂q. With b = g derivativeFactors, that sum is -Σ
     * Q A M / 2 over all pairs, where A = (bᵢ - bⱼ) · (qᵢ - qⱼ) and M = pᵢ · pⱼ.
     */
    public Matrix computeForceAdjoint(Matrix q, Matrix p, Matrix g, @Nullable Matrix dq, Matrix dp) {
        int width = q.columns();
        for (int from = 0, to; from < controlCount; from = to) {
            to = Math.min(controlCount, from + BLOCK_ROWS);
            Matrix b = dense.multiplyElementwise(
                    g, derivativeFactors, scratch.reset().allocateLike(g));
            Matrix blockPoints = q.rows(from, to), k = scratch.allocateMatrix(to - from, controlCount);
            Matrix minusA = computeNegatedPairProducts(b, q, from, to), product = scratch.allocateLike(k);
            derivativeGram.fill(blockPoints, q, k);
            dense.multiply(dense.multiplyElementwise(k, minusA, product), p, dp.rows(from, to));
            if (dq != null) {
                Matrix m = scratch.allocateLike(k),
                        blockGradient = dq.rows(from, to),
                        term = scratch.allocateLike(blockPoints);
                dense.multiply(p.rows(from, to), p.transpose(), m);
                derivativeGram.adjoint(
                        blockPoints,
                        q,
                        dense.multiplyElementwise(minusA, m, product),
                        blockGradient,
                        discardedGradient);
                dense.multiply(dense.multiplyElementwise(k, m, k), b, blockGradient, true);
                dense.multiply(k, createOnes(controlCount, width), term);
                dense.add(-1, dense.multiplyElementwise(term, b.rows(from, to), term), blockGradient);
            }
        }
        return dp;
    }

    /** Returns rows [from, to) of -A, computed as one product: [b, q, -b · q, 1] times [q, b, 1, -b · q]. */
    private Matrix computeNegatedPairProducts(Matrix b, Matrix q, int from, int to) {
        int width = q.columns();
        Matrix dotProducts = scratch.allocateMatrix(controlCount, 1), ones = createOnes(controlCount, 1);
        dense.multiply(dense.multiplyElementwise(b, q, scratch.allocateLike(q)), createOnes(width, 1), dotProducts);
        dense.combineLinearly(-1, dotProducts, 0, dotProducts, dotProducts);
        Matrix left = concatenateColumns(b, q, dotProducts, ones), right = concatenateColumns(q, b, ones, dotProducts);
        Matrix result = scratch.allocateMatrix(to - from, controlCount);
        dense.multiply(left.rows(from, to), right.transpose(), result);
        return result;
    }

    private Matrix concatenateColumns(Matrix... blocks) {
        Matrix result = scratch.allocateMatrix(
                controlCount, Arrays.stream(blocks).mapToInt(Matrix::columns).sum());
        int offset = 0;
        for (Matrix block : blocks) {
            dense.copy(block, result.columns(offset, offset + block.columns()));
            offset += block.columns();
        }
        return result;
    }

    private Matrix createOnes(int rowCount, int columnCount) {
        double[] elements = new double[rowCount * columnCount];
        Arrays.fill(elements, 1);
        return scratch.allocateMatrix(rowCount, columnCount).setAll(elements);
    }

    /** Throws if the settings select shooting with a kernel that is not twice differentiable. */
    public static void requireShootingSupport(Settings settings, Radial profile) {
        if (settings.get(SHOOTING)) {
            getDerivativeProfile(profile);
        }
    }

    static Radial getDerivativeProfile(Radial profile) {
        return switch (profile) {
            case MATERN0, MATERN1 ->
                throw new IllegalArgumentException("shooting needs a kernel with two derivatives, and "
                        + profile.label() + " has fewer; use matern2 or higher, or gaussian");
            case MATERN2 -> Radial.MATERN1;
            case MATERN3 -> Radial.MATERN2;
            case MATERN4 -> Radial.MATERN3;
            case GAUSSIAN -> Radial.GAUSSIAN;
        };
    }
}
