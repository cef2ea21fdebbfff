package org.diffeo4j.internal.layer;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleBiFunction;
import java.util.function.UnaryOperator;
import org.diffeo4j.internal.gp.expression.ColumnsExpression;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.gp.expression.LinearExpression;
import org.diffeo4j.internal.gp.expression.RadialExpression;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.gp.expression.WarpedExpression;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/** Evaluates {@code K(x, points) * weights} for one term of a {@link KernelHead}, by the fastest applicable method. */
record KernelTerm(KernelExpression kernel, Tensor points, Tensor weights) {
    private static final int BLOCK_ELEMENTS = 1 << 19;

    RowFunction createRowMap() {
        int inputDimension = points.columnCount(), outputDimension = weights.columnCount();
        return switch (kernel) {
            case RadialExpression radial ->
                RowFunction.createKernelSum(
                        weights.precision(),
                        radial.getKernel(),
                        inputDimension,
                        points.values(),
                        outputDimension,
                        weights.values());
            case ColumnsExpression columnKernel ->
                composeWithInputMap(
                        createSelectionMap(columnKernel).createRowMap(),
                        columnKernel.columns().size(),
                        columnKernel.inner());
            case WarpedExpression warped ->
                composeWithInputMap(warped.map().createRowMap(), warped.map().getOutputDimension(), warped.inner());
            case LinearExpression linear ->
                RowFunction.createLinear(
                        weights.precision(), inputDimension, outputDimension, computeLinearWeights(linear));
            default ->
                new PairwiseRowMap(
                        kernel,
                        points.toRows(),
                        weights,
                        kernel.createPairFunction(inputDimension),
                        new double[inputDimension]);
        };
    }

    /** Returns a batch map of this term that overwrites neither its input rows nor the output gradient. */
    DifferentiableMap createDifferentiableMap(Workspace workspace) {
        if (kernel instanceof ColumnsExpression columnKernel) {
            Affine selection = createSelectionMap(columnKernel);
            return DifferentiableMap.composeMaps(List.of(
                    selection.createDifferentiableMap(workspace),
                    createTransformedHead(selection.createRowMap(), selection.outputDimension(), columnKernel.inner())
                            .createDifferentiableMap(workspace)));
        }
        Field.BatchEvaluator evaluator = kernel instanceof RadialExpression radial
                ? new KernelExpansion(radial.getKernel(), points, weights).createBatchEvaluator(workspace)
                : createBlockedEvaluator(workspace);
        Buffer result = workspace.buffer(), gradientBuffer = workspace.buffer();
        UnaryOperator<Matrix> map = kernel instanceof WarpedExpression warped
                ? createWarpedBatchMap(workspace, warped)
                : x -> {
                    Matrix out = result.asMatrix(x.rows(), weights.columnCount());
                    evaluator.apply(x, out);
                    return out;
                };
        return new DifferentiableMap() {
            private @Nullable Matrix lastInput;

            @Override
            public Matrix apply(Matrix x) {
                lastInput = x;
                return map.apply(x);
            }

            @Override
            public Matrix computeInputGradient(Matrix gradient) {
                Matrix dx = gradientBuffer.asMatrix(gradient.rows(), points.columnCount());
                evaluator.computeInputGradient(Objects.requireNonNull(lastInput), gradient, dx);
                return dx;
            }
        };
    }

    private UnaryOperator<Matrix> createWarpedBatchMap(Workspace workspace, WarpedExpression warped) {
        ScratchAllocator scratch = new ScratchAllocator(workspace);
        UnaryOperator<Matrix> head = createTransformedHead(
                        warped.map().createRowMap(), warped.map().getOutputDimension(), warped.inner())
                .createBatchMap(workspace);
        return x -> head.apply(warped.map().apply(scratch.reset(), x));
    }

    /** Evaluates any kernel expression in blocks that fit in the CPU cache. */
    private Field.BatchEvaluator createBlockedEvaluator(Workspace workspace) {
        Matrix c = points.toMatrix(workspace), a = weights.toMatrix(workspace);
        ScratchAllocator scratch = new ScratchAllocator(workspace);
        DenseAlgebra dense = new DenseAlgebra(workspace);
        return new Field.BatchEvaluator() {
            @Override
            public void apply(Matrix x, Matrix v) {
                forEachBlock(
                        x.rows(),
                        (from, to) -> dense.multiply(
                                kernel.computeBlock(scratch.reset(), x.rows(from, to), c), a, v.rows(from, to)));
            }

            @Override
            public void computeInputGradient(Matrix x, Matrix p, Matrix dx) {
                forEachBlock(x.rows(), (from, to) -> {
                    Matrix g = scratch.reset(true).allocateMatrix(to - from, c.rows());
                    dense.multiply(p.rows(from, to), a.transpose(), g);
                    dense.copy(kernel.adjoint(scratch, x.rows(from, to), c, g).dx(), dx.rows(from, to));
                });
            }
        };
    }

    private void forEachBlock(int rowCount, Workspace.RowTask task) {
        int blockRowCount = Math.max(64, BLOCK_ELEMENTS / points.rowCount());
        for (int from = 0; from < rowCount; from += blockRowCount) {
            task.run(from, Math.min(rowCount, from + blockRowCount));
        }
    }

    private RowFunction composeWithInputMap(RowFunction map, int mappedDimension, KernelExpression inner) {
        return new CompositeRowMap(
                List.of(map, createTransformedHead(map, mappedDimension, inner).createRowMap()), mappedDimension);
    }

    /** Returns a head for the kernel {@code inner} on the outputs of {@code map}, with the points transformed once. */
    private KernelHead createTransformedHead(RowFunction map, int mappedDimension, KernelExpression inner) {
        double[] mappedPoints = FittedPointMap.applyToRows(map, points.values(), points.columnCount(), mappedDimension);
        return new KernelHead(
                inner, new Tensor(points.precision(), points.rowCount(), mappedDimension, mappedPoints), weights, null);
    }

    private Affine createSelectionMap(ColumnsExpression columnKernel) {
        int selectedCount = columnKernel.columns().size();
        double[] elements = new double[points.columnCount() * selectedCount];
        for (int k = 0; k < selectedCount; k++) {
            elements[columnKernel.columns().get(k) * selectedCount + k] = 1;
        }
        return new Affine(
                new Tensor(points.precision(), points.columnCount(), selectedCount, elements),
                new Tensor(points.precision(), 1, selectedCount, new double[selectedCount]));
    }

    /** Precomputes the sum over the points, which reduces a linear kernel to one weight matrix. */
    private double[] computeLinearWeights(LinearExpression linear) {
        int inputDimension = points.columnCount(), outputDimension = weights.columnCount();
        double[] factors = linear.computeWeights(inputDimension), matrix = new double[inputDimension * outputDimension];
        for (int j = 0; j < points.rowCount(); j++) {
            for (int index = 0; index < matrix.length; index++) {
                int k = index / outputDimension;
                matrix[index] += factors[k]
                        * points.values()[j * inputDimension + k]
                        * weights.values()[j * outputDimension + index % outputDimension];
            }
        }
        return matrix;
    }

    private record PairwiseRowMap(
            KernelExpression kernel,
            double[][] points,
            Tensor weights,
            ToDoubleBiFunction<double[], double[]> pairFunction,
            double[] x)
            implements RowFunction {
        @Override
        public void apply(double[] in, double[] out) {
            int outputDimension = weights.columnCount();
            System.arraycopy(in, 0, x, 0, x.length);
            Arrays.fill(out, 0, outputDimension, 0);
            for (int j = 0; j < points.length; j++) {
                double value = pairFunction.applyAsDouble(x, points[j]);
                for (int k = 0; k < outputDimension; k++) {
                    out[k] += value * weights.values()[j * outputDimension + k];
                }
            }
        }

        @Override
        public RowFunction copy() {
            return new PairwiseRowMap(kernel, points, weights, kernel.createPairFunction(x.length), x.clone());
        }
    }
}
