package org.diffeo4j.pde;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.diffeo4j.blas.Triangles;
import org.diffeo4j.internal.gp.KernelMatrixBuilder;
import org.diffeo4j.internal.gp.PosteriorCovariance;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.SimdRuntime;
import org.diffeo4j.simd.Workspace;

/**
 * The operator A u = -div(a∇u) on the unit interval or square, with u = 0 on the boundary, discretized by finite
 * volumes on a uniform grid. A function is an array with one value per cell, in row-major order. Instances are
 * immutable and thread-safe.
 *
 * {@snippet :
 * EllipticOperator operator = EllipticOperator.of(conductivity);
 * Recovery recovery = operator.gamblets(operator.averages(8));
 * double[] u = recovery.recover(measured);
 * }
 *
 * <p>A is block tridiagonal, with one block per grid row, and is factored once. On an n x n grid the factorization
 * takes n⁴ operations and 8n³ bytes, and a solve takes 4n³ operations.
 */
public final class EllipticOperator {
    private final Stencil stencil;
    private final int rowCount;
    private final int columnCount;
    private final int threads;

    /** Row i holds the conductances between the cells of rows i and i + 1. */
    private final Tensor conductances;

    /** The inverse of each row's Schur complement. */
    private final List<Tensor> schurInverses;

    private EllipticOperator(Stencil stencil, int threads, Tensor conductances, List<Tensor> schurInverses) {
        this.stencil = stencil;
        rowCount = conductances.rowCount();
        columnCount = conductances.columnCount();
        this.threads = threads;
        this.conductances = conductances;
        this.schurInverses = schurInverses;
    }

    /** As {@link #of(double[][])}, on the unit interval, which is represented as a grid with one column. */
    public static EllipticOperator of(double[] coefficient) {
        return factorOperator(DoubleArrays.toColumnMatrix(coefficient), false);
    }

    /**
     * Creates and factors the operator on the unit square.
     *
     * @param coefficient the positive, finite value of a in each cell, indexed by grid row and column; it is copied
     * @throws IllegalArgumentException if the array is empty or ragged, a value is NaN or out of range, or the factors
     *     would exceed the memory limit
     */
    public static EllipticOperator of(double[][] coefficient) {
        return factorOperator(Arrays.stream(coefficient).map(double[]::clone).toArray(double[][]::new), true);
    }

    /**
     * Returns a copy of this operator with a maximum thread count per call.
     *
     * @param maxThreads at least 1, including the calling thread; the default is all cores
     * @throws IllegalArgumentException if the count is less than 1
     */
    public EllipticOperator withThreads(int maxThreads) {
        return new EllipticOperator(
                stencil, ArgumentChecks.requirePositive("threads", maxThreads), conductances, schurInverses);
    }

    /** Returns the number of grid cells, which is the length of a function array. */
    public int cells() {
        return rowCount * columnCount;
    }

    /**
     * Returns the solution u of -div(a∇u) = g.
     *
     * @throws IllegalArgumentException unless {@code g} has one finite value per cell
     */
    public double[] solve(double[] g) {
        requireFinite("the function", g, cells());
        try (Workspace workspace = openWorkspace()) {
            return new GreenOperator(workspace)
                    .apply(workspace.matrix(cells(), 1).setAll(g), 1)
                    .toArray();
        }
    }

    /**
     * Returns measurements of the mean over each box of a uniform partition, in row-major order.
     *
     * @param boxesPerAxis the number of boxes per axis, from 1 to the cell count of the shortest axis
     * @throws IllegalArgumentException if the number of boxes is out of range
     */
    public List<Measurement> averages(int boxesPerAxis) {
        return createBoxMeasurements(boxesPerAxis, false);
    }

    /** As {@link #averages}, but each measurement is the value at the center cell of its box. */
    public List<Measurement> points(int boxesPerAxis) {
        return createBoxMeasurements(boxesPerAxis, true);
    }

    /**
     * Returns the recovery whose kernel is the Green's function G = A⁻¹. For local averages, its basis functions are
     * gamblets.
     *
     * @throws IllegalArgumentException if there is no measurement, a cell index is out of range, or the Gram matrix
     *     would exceed the memory limit
     */
    public Recovery gamblets(List<Measurement> measurements) {
        return Recovery.of(this, 1, measurements);
    }

    /**
     * As {@link #gamblets}, with the kernel G G, which minimizes ∫|div(a∇f)|². Its basis functions are rough
     * polyharmonic splines.
     */
    public Recovery roughSplines(List<Measurement> measurements) {
        return Recovery.of(this, 2, measurements);
    }

    /** Recomputes the factors, which are not stored because they are n times as large as the coefficient. */
    static EllipticOperator fromNode(Node node) {
        Tensor coefficient = node.getTensor("coefficient");
        int width = coefficient.columnCount();
        double[][] a = new double[width == 0 ? 0 : coefficient.rowCount()][];
        Arrays.setAll(a, i -> Arrays.copyOfRange(coefficient.values(), i * width, (i + 1) * width));
        return factorOperator(a, node.getBoolean("square"));
    }

    Node toNode() {
        double[] values =
                Arrays.stream(stencil.a()).flatMapToDouble(Arrays::stream).toArray();
        return new Node()
                .put("coefficient", new Tensor(Precision.FLOAT64, rowCount, columnCount, values))
                .put("square", stencil.square());
    }

    Workspace openWorkspace() {
        return PosteriorCovariance.openWorkspace(threads);
    }

    static void requireFinite(String name, double[] values, int length) {
        if (values.length != length) {
            throw new IllegalArgumentException(name + " needs " + length + " values, not " + values.length);
        }
        for (int i = 0; i < length; i++) {
            if (!Double.isFinite(values[i])) {
                throw new IllegalArgumentException(name + ", value " + i + ": " + values[i] + " is not finite");
            }
        }
    }

    /** Applies G = A⁻¹ with the buffers of one workspace. */
    final class GreenOperator {
        private final Workspace workspace;
        private final DenseAlgebra dense;
        private final Matrix inverse;
        private final Matrix coupling;
        private final Matrix conductanceMatrix;

        GreenOperator(Workspace workspace) {
            this.workspace = workspace;
            dense = new DenseAlgebra(workspace);
            inverse = workspace.matrix(columnCount, columnCount);
            coupling = workspace.matrix(columnCount, columnCount);
            conductanceMatrix = conductances.toMatrix(workspace);
        }

        /** Overwrites {@code u} with G^power u. Each application of G is one forward and one backward block sweep. */
        Matrix apply(Matrix u, int power) {
            Matrix sum = workspace.matrix(columnCount, u.columns());
            for (int pass = 0; pass < power; pass++) {
                for (int i = 0; i < rowCount; i++) {
                    dense.multiply(schurInverses.get(i).copyTo(inverse), sliceGridRow(u, i), sum);
                    if (i > 0) {
                        dense.multiply(
                                dense.multiplyElementwise(inverse, conductanceMatrix.rows(i - 1, i), coupling),
                                sliceGridRow(u, i - 1),
                                sum,
                                true);
                    }
                    dense.copy(sum, sliceGridRow(u, i));
                }
                for (int i = rowCount - 2; i >= 0; i--) {
                    dense.multiplyElementwise(
                            schurInverses.get(i).copyTo(inverse), conductanceMatrix.rows(i, i + 1), coupling);
                    dense.multiply(coupling, sliceGridRow(u, i + 1), sliceGridRow(u, i), true);
                }
            }
            return u;
        }

        private Matrix sliceGridRow(Matrix u, int row) {
            return u.rows(row * columnCount, (row + 1) * columnCount);
        }
    }

    private List<Measurement> createBoxMeasurements(int boxesPerAxis, boolean centersOnly) {
        int boxColumnCount = columnCount == 1 ? 1 : boxesPerAxis,
                maxBoxesPerAxis = columnCount == 1 ? rowCount : Math.min(rowCount, columnCount);
        if (boxesPerAxis < 1 || boxesPerAxis > maxBoxesPerAxis) {
            throw new IllegalArgumentException(
                    "boxesPerAxis must be from 1 to " + maxBoxesPerAxis + ", but was " + boxesPerAxis);
        }
        List<Measurement> boxes = new ArrayList<>();
        for (long i = 0; i < boxesPerAxis; i++) {
            for (long j = 0; j < boxColumnCount; j++) {
                int top = (int) (i * rowCount / boxesPerAxis), height = (int) ((i + 1) * rowCount / boxesPerAxis) - top;
                int left = (int) (j * columnCount / boxColumnCount),
                        width = (int) ((j + 1) * columnCount / boxColumnCount) - left;
                int[] cells = new int[height * width];
                Arrays.setAll(cells, k -> (top + k / width) * columnCount + left + k % width);
                boxes.add(
                        centersOnly
                                ? Measurement.at(cells[height / 2 * width + width / 2])
                                : Measurement.average(cells));
            }
        }
        return List.copyOf(boxes);
    }

    private static EllipticOperator factorOperator(double[][] a, boolean square) {
        Stencil stencil = new Stencil(a, square);
        int rowCount = a.length, columnCount = a[0].length;
        MemoryCheck.requireAvailable(
                "a grid of " + rowCount + " x " + columnCount + " cells",
                (Double.BYTES * (columnCount + 4.0) * columnCount + 64) * rowCount,
                "use a coarser grid");
        List<Tensor> schurInverses = new ArrayList<>();
        try (Workspace workspace = PosteriorCovariance.openWorkspace(SimdRuntime.getMaxThreadCount())) {
            Triangles triangles = new Triangles(workspace);
            KernelMatrixBuilder covariance = new KernelMatrixBuilder(workspace);
            DenseAlgebra dense = new DenseAlgebra(workspace);
            Matrix conductances = workspace.matrix(rowCount, columnCount),
                    block = workspace.matrix(columnCount, columnCount);
            Matrix scratch = workspace.matrix(columnCount, columnCount),
                    schurUpdate = workspace.matrix(columnCount, columnCount);
            for (int i = 0; i < rowCount; i++) {
                // S(i) = A(i, i) - E S(i - 1)⁻¹ E, where the diagonal matrix E couples grid rows i - 1 and i.
                dense.combineLinearly(1, block.setAll(stencil.computeDiagonalBlock(i)), -1, schurUpdate, block);
                triangles.factorizeCholesky(block);
                triangles.invertCholesky(block, scratch);
                covariance.copyLowerToUpper(block);
                schurInverses.add(Tensor.of(block));
                Matrix rowConductances = conductances.rows(i, i + 1).setAll(stencil.computeVerticalConductances(i));
                dense.multiplyElementwise(
                        dense.copy(
                                dense.multiplyElementwise(block, rowConductances, scratch)
                                        .transpose(),
                                schurUpdate),
                        rowConductances,
                        schurUpdate);
            }
            return new EllipticOperator(
                    stencil, SimdRuntime.getMaxThreadCount(), Tensor.of(conductances), List.copyOf(schurInverses));
        }
    }
}
