package org.diffeo4j.internal.stage;

import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/** Adds Gaussian noise to each row of a batch before a delegate stage. The fitted layer has no noise. */
public final class NoiseStage implements Stage {
    /**
     * Sampling Gaussians would dominate a low-dimensional step, so each batch uses precomputed rows at a random offset.
     */
    private static final int NOISE_OFFSET_COUNT = 1024;

    private final DenseAlgebra dense;
    private final Stage delegate;
    private final Matrix noiseRows;
    private final RandomGenerator random;

    /** The last {@code batchSize} input rows are perturbed in place by vectors of norm about {@code noiseNorm}. */
    public NoiseStage(
            Workspace workspace,
            Stage delegate,
            int batchSize,
            int dimension,
            double noiseNorm,
            RandomGenerator random) {
        dense = new DenseAlgebra(workspace);
        this.delegate = delegate;
        this.random = random;
        double[] elements = new double[(NOISE_OFFSET_COUNT + batchSize) * dimension];
        Arrays.setAll(elements, _ -> random.nextGaussian() * noiseNorm / Math.sqrt(dimension));
        noiseRows = workspace.matrix(NOISE_OFFSET_COUNT + batchSize, dimension).setAll(elements);
    }

    @Override
    public Matrix forward(Matrix input) {
        int batchSize = noiseRows.rows() - NOISE_OFFSET_COUNT, offset = random.nextInt(NOISE_OFFSET_COUNT);
        dense.add(1, noiseRows.rows(offset, offset + batchSize), input.rows(input.rows() - batchSize, input.rows()));
        return delegate.forward(input);
    }

    @Override
    public Matrix adjoint(Matrix gradient) {
        return delegate.adjoint(gradient);
    }

    @Override
    public double computePenalty() {
        return delegate.computePenalty();
    }

    @Override
    public List<Parameter> getParameters() {
        return delegate.getParameters();
    }

    @Override
    public Layer toLayer() {
        return delegate.toLayer();
    }
}
