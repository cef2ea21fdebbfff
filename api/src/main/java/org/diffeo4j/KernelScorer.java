package org.diffeo4j;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.gp.CriterionEvaluator;
import org.diffeo4j.internal.gp.LabeledBatch;
import org.diffeo4j.internal.gp.PosteriorCovariance;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.kernel.KernelScore;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.SimdRuntime;
import org.diffeo4j.simd.Workspace;

/**
 * Computes exact kernel criteria and their gradients on fixed data, for a custom optimizer or sampler. The data is not
 * scaled, and the prior mean is 0. For N rows it holds two N x N matrices off the heap until it is closed. It is
 * confined to the thread that opened it.
 */
public final class KernelScorer implements AutoCloseable {
    private final Workspace workspace;
    private final CriterionEvaluator criteria;
    private final ScratchAllocator scratch;
    private final Matrix x;
    private final Matrix y;

    private KernelScorer(double[][] rows, double[][] targets, int threads) {
        workspace = PosteriorCovariance.openWorkspace(threads);
        criteria = new CriterionEvaluator(workspace);
        scratch = new ScratchAllocator(workspace);
        x = workspace.matrix(rows.length, rows[0].length).setAll(rows);
        y = workspace.matrix(rows.length, targets[0].length).setAll(targets);
    }

    /** As {@link #open(double[][], double[][], int)}, for one target and with all cores. */
    public static KernelScorer open(double[][] x, double[] y) {
        return open(x, DoubleArrays.toColumnMatrix(y));
    }

    /** As {@link #open(double[][], double[][], int)}, with all cores. */
    public static KernelScorer open(double[][] x, double[][] y) {
        return open(x, y, SimdRuntime.getMaxThreadCount());
    }

    /**
     * Opens a scorer on a copy of the data.
     *
     * @param x the inputs, indexed by row and input
     * @param y the targets, indexed by row and target
     * @param threads the maximum thread count, at least 1
     * @throws IllegalArgumentException if an array is empty, ragged or not finite, the row counts differ, or the
     *     matrices would exceed the memory limit
     */
    public static KernelScorer open(double[][] x, double[][] y, int threads) {
        if (Table.of(x).rows() != Table.of(y).rows()) {
            throw new IllegalArgumentException("x has " + x.length + " rows, but y has " + y.length);
        }
        MemoryCheck.requireAvailable(
                "scoring a kernel on " + x.length + " rows",
                CriterionEvaluator.estimateBytes(x.length),
                "use fewer rows");
        return new KernelScorer(x, y, threads);
    }

    /**
     * Evaluates a criterion. For {@link Criterion#KERNEL_FLOWS}, the half consists of the rows with even indices.
     *
     * @param nugget the finite, non-negative variance added to the diagonal of the kernel matrix
     * @throws IllegalArgumentException if {@code nugget} is out of range, the kernel does not accept the number of
     *     inputs, or its matrix is not positive definite even with jitter
     */
    public KernelScore score(Criterion criterion, Kernel kernel, double nugget) {
        return score(
                criterion,
                kernel,
                nugget,
                IntStream.iterate(0, row -> row < x.rows(), row -> row + 2).toArray());
    }

    /**
     * As {@link #score(Criterion, Kernel, double)}, for Kernel Flows' ρ with a given half.
     *
     * @param halfRows one or more distinct zero-based row indices
     * @throws IllegalArgumentException if there is no index, or an index is repeated or out of range
     */
    public KernelScore rho(Kernel kernel, double nugget, int... halfRows) {
        if (halfRows.length == 0
                || Arrays.stream(halfRows)
                                .filter(row -> row >= 0 && row < x.rows())
                                .distinct()
                                .count()
                        < halfRows.length) {
            throw new IllegalArgumentException("halfRows must be one or more distinct indices from 0 to "
                    + (x.rows() - 1) + ", but was " + Arrays.toString(halfRows));
        }
        return score(Criterion.KERNEL_FLOWS, kernel, nugget, halfRows);
    }

    /** Releases the off-heap memory. The scorer must not be used afterwards. */
    @Override
    public void close() {
        workspace.close();
    }

    private KernelScore score(Criterion criterion, Kernel kernel, double nugget, int[] halfRows) {
        ArgumentChecks.requireNugget(nugget);
        KernelExpression expression = kernel.expression;
        // Throws if the kernel does not accept this number of inputs.
        expression.createPairFunction(x.columns());
        int[] permutation = IntStream.concat(Arrays.stream(halfRows), IntStream.range(0, x.rows()))
                .distinct()
                .toArray();
        double[] weights = DoubleArrays.createFilled(permutation.length, 1);
        LabeledBatch batch = new LabeledBatch(
                scratch.reset().gatherRows(x, permutation),
                scratch.gatherRows(y, permutation),
                weights,
                halfRows.length);
        Matrix dx = scratch.allocateLike(x);
        CriterionEvaluator.CriterionResult result =
                criteria.evaluateCriterion(criterion, expression, nugget, batch, dx);
        double[][] permutedGradient = dx.toRows(), pointGradient = new double[permutation.length][];
        for (int i = 0; i < permutation.length; i++) {
            pointGradient[permutation[i]] = permutedGradient[i];
        }
        return new KernelScore(
                result.value(), result.parameterGradient(), result.nuggetGradient(), pointGradient, result.jitter());
    }
}
