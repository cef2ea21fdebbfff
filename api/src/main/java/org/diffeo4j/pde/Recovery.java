package org.diffeo4j.pde;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.diffeo4j.blas.Triangles;
import org.diffeo4j.internal.gp.KernelMatrixBuilder;
import org.diffeo4j.internal.store.ModelFile;
import org.diffeo4j.internal.store.ModelKind;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;

/**
 * Optimal recovery of a solution from measurements y = Φu, with a kernel K derived from the operator: f = KΦᵀ (ΦKΦᵀ)⁻¹
 * y. This is the posterior mean of the Gaussian process with covariance K. A function is an array with one value per
 * grid cell, in row-major order. Instances are immutable and thread-safe.
 */
public final class Recovery {

    /** The approximate number of matrix elements in one batch of right-hand sides. */
    private static final int CHUNK_ELEMENTS = 1 << 23;

    private final EllipticOperator operator;
    private final int power;
    private final List<Measurement> measurements;
    private final Tensor choleskyFactor;
    private final double jitter;

    private Recovery(
            EllipticOperator operator,
            int power,
            List<Measurement> measurements,
            Tensor choleskyFactor,
            double jitter) {
        this.operator = operator;
        this.power = power;
        this.measurements = measurements;
        this.choleskyFactor = choleskyFactor;
        this.jitter = jitter;
    }

    static Recovery of(EllipticOperator operator, int power, List<Measurement> requested) {
        List<Measurement> measurements = validateMeasurements(requested, operator.cells());
        int measurementCount = measurements.size();
        MemoryCheck.requireAvailable(
                "recovery from " + measurementCount + " measurements",
                3.0 * Double.BYTES * measurementCount * measurementCount,
                "use fewer measurements");
        try (Workspace workspace = operator.openWorkspace()) {
            Matrix gram = computeGramMatrix(workspace, operator, power, measurements),
                    lower = workspace.matrix(measurementCount, measurementCount);
            DenseAlgebra dense = new DenseAlgebra(workspace);
            double jitter = new KernelMatrixBuilder(workspace)
                    .factorizeWithJitter(() -> dense.copy(gram, lower), new double[measurementCount], lower);
            return new Recovery(operator, power, measurements, Tensor.of(lower), jitter);
        }
    }

    /**
     * Loads a recovery and refactors its operator, which requires OpenBLAS.
     *
     * @throws IOException if the file is unreadable, corrupt, in a newer format or not a recovery
     */
    public static Recovery load(Path path) throws IOException {
        return ModelFile.read(path, Recovery::fromNode);
    }

    /** As {@link #load(Path)}, from a stream, which is read to its end and not closed. */
    public static Recovery load(InputStream in) throws IOException {
        return ModelFile.read(in, Recovery::fromNode);
    }

    /** As {@link #load(Path)}, from the bytes of a model file. */
    public static Recovery load(byte[] bytes) throws IOException {
        return ModelFile.read(bytes, Recovery::fromNode);
    }

    /** Saves the recovery atomically: on failure, an existing file is unchanged. */
    public void save(Path path) throws IOException {
        ModelFile.write(toNode(), path);
    }

    /** Writes the model file to a stream, which is flushed and not closed. */
    public void save(OutputStream out) throws IOException {
        ModelFile.write(toNode(), out);
    }

    /** Returns the operator that defines the kernel. */
    public EllipticOperator operator() {
        return operator;
    }

    /**
     * Returns a copy of this recovery with a maximum thread count per call. The limit is not saved.
     *
     * @param maxThreads at least 1, including the calling thread; the default is that of the operator
     * @throws IllegalArgumentException if the count is less than 1
     */
    public Recovery withThreads(int maxThreads) {
        return new Recovery(operator.withThreads(maxThreads), power, measurements, choleskyFactor, jitter);
    }

    /** Returns the amount added to the diagonal of ΦKΦᵀ: 0, unless the measurements are nearly linearly dependent. */
    public double jitter() {
        return jitter;
    }

    /**
     * Returns the value of each measurement of a function.
     *
     * @throws IllegalArgumentException unless {@code function} has one finite value per cell
     */
    public double[] measure(double[] function) {
        EllipticOperator.requireFinite("the function", function, operator.cells());
        return measurements.stream().mapToDouble(m -> m.of(function)).toArray();
    }

    /**
     * Returns the function of minimum norm that has the given measurement values.
     *
     * @throws IllegalArgumentException unless there is one finite value per measurement
     */
    public double[] recover(double[] measuredValues) {
        int measurementCount = measurements.size();
        EllipticOperator.requireFinite("measuredValues", measuredValues, measurementCount);
        try (Workspace workspace = operator.openWorkspace()) {
            Matrix weights = workspace.matrix(measurementCount, 1).setAll(measuredValues),
                    u = workspace.matrix(operator.cells(), 1);
            new Triangles(workspace).solveCholesky(choleskyFactor.toMatrix(workspace), weights);
            for (int i = 0; i < measurementCount; i++) {
                scatterMeasurement(measurements.get(i), weights.get(i, 0), u, 0);
            }
            return operator.new GreenOperator(workspace).apply(u, power).toArray();
        }
    }

    /**
     * Returns a basis function (gamblet or spline): the recovery of 1 for one measurement and 0 for all others.
     *
     * @param index the zero-based index of the measurement
     * @throws IllegalArgumentException if {@code index} is out of range
     */
    public double[] basis(int index) {
        if (index < 0 || index >= measurements.size()) {
            throw new IllegalArgumentException(
                    "index must be from 0 to " + (measurements.size() - 1) + ", but was " + index);
        }
        double[] unitVector = new double[measurements.size()];
        unitVector[index] = 1;
        return recover(unitVector);
    }

    private Node toNode() {
        return ModelKind.RECOVERY
                .createRootNode()
                .put("operator", operator.toNode())
                .put("power", power)
                .put("cells", toRowTensor(measurements.stream().flatMapToInt(m -> Arrays.stream(m.cells))))
                .put("sizes", toRowTensor(measurements.stream().mapToInt(m -> m.cells.length)))
                .put("factor", choleskyFactor)
                .put("jitter", jitter);
    }

    private static Recovery fromNode(Node node) {
        ModelKind.RECOVERY.requireKind(node);
        int[] cells = toIntArray(node.getTensor("cells")), sizes = toIntArray(node.getTensor("sizes"));
        int power = node.getInt("power"), measurementCount = sizes.length;
        Tensor choleskyFactor = node.getTensor("factor");
        if (power < 1
                || power > 2
                || Arrays.stream(sizes).anyMatch(size -> size < 1)
                || Arrays.stream(sizes).asLongStream().sum() != cells.length
                || choleskyFactor.rowCount() != measurementCount
                || choleskyFactor.columnCount() != measurementCount
                || !IntStream.range(0, measurementCount)
                        .allMatch(i -> choleskyFactor.values()[i * measurementCount + i] > 0)) {
            throw new IllegalArgumentException("the kernel power " + power
                    + ", the Cholesky factor or the cell lists are invalid for " + measurementCount + " measurements");
        }
        List<Measurement> measurements = new ArrayList<>();
        for (int i = 0, from = 0; i < measurementCount; from += sizes[i++]) {
            measurements.add(Measurement.average(Arrays.copyOfRange(cells, from, from + sizes[i])));
        }
        EllipticOperator operator = EllipticOperator.fromNode(node.getNode("operator"));
        return new Recovery(
                operator,
                power,
                validateMeasurements(measurements, operator.cells()),
                choleskyFactor,
                node.getDouble("jitter"));
    }

    private static Tensor toRowTensor(IntStream integers) {
        double[] values = integers.asDoubleStream().toArray();
        return new Tensor(Precision.FLOAT64, 1, values.length, values);
    }

    private static int[] toIntArray(Tensor tensor) {
        return Arrays.stream(tensor.values()).mapToInt(value -> (int) value).toArray();
    }

    private static List<Measurement> validateMeasurements(List<Measurement> measurements, int cellCount) {
        if (measurements.isEmpty()
                || measurements.stream()
                        .flatMapToInt(m -> Arrays.stream(m.cells))
                        .anyMatch(cell -> cell >= cellCount)) {
            throw new IllegalArgumentException(
                    "measurements must be non-empty, with cell indices from 0 to " + (cellCount - 1));
        }
        return List.copyOf(measurements);
    }

    private static Matrix computeGramMatrix(
            Workspace workspace, EllipticOperator operator, int power, List<Measurement> measurements) {
        int measurementCount = measurements.size(), chunkWidth = Math.max(8, CHUNK_ELEMENTS / operator.cells());
        Matrix gram = workspace.matrix(measurementCount, measurementCount);
        EllipticOperator.GreenOperator greenOperator = operator.new GreenOperator(workspace);
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Buffer functions = workspace.buffer(), gathered = workspace.buffer(), sums = workspace.buffer();
        for (int from = 0, to; from < measurementCount; from = to) {
            to = Math.min(measurementCount, from + chunkWidth);
            Matrix u = functions.asMatrix(operator.cells(), to - from), sum = sums.asMatrix(1, to - from);
            dense.clear(u);
            for (int j = from; j < to; j++) {
                scatterMeasurement(measurements.get(j), 1, u, j - from);
            }
            greenOperator.apply(u, power);
            for (int i = from; i < measurementCount; i++) {
                int[] cells = measurements.get(i).cells;
                Matrix values = gathered.asMatrix(cells.length, to - from);
                dense.gatherRows(u, cells, values);
                dense.sumRows(values, sum);
                dense.combineLinearly(1.0 / cells.length, sum, 0, sum, sum);
                dense.copy(sum, gram.rows(i, i + 1).columns(from, to));
            }
        }
        return gram;
    }

    /** Adds a multiple of a measurement's row of Φ to a column of u. */
    private static void scatterMeasurement(Measurement measurement, double weight, Matrix u, int column) {
        for (int cell : measurement.cells) {
            u.set(cell, column, u.get(cell, column) + weight / measurement.cells.length);
        }
    }
}
