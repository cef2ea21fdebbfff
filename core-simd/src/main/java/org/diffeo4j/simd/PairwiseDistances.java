package org.diffeo4j.simd;

import java.util.Arrays;
import org.diffeo4j.simd.Tiling.RowBlock;

/**
 * Computes squared distances from rows to a kernel's packed control points, and their gradients.
 *
 * <p>A point is packed as [y, 1, -|y|²/2], with y = √2 (x - center) / scale. In a control's column the last two
 * elements are swapped, so one matrix product gives -u². This expansion loses precision when controls lie many scales
 * from their center. In that case points keep their original coordinates, and distances are computed from differences.
 * A distant row loses no precision, because it is also far from every control; so the choice depends only on the
 * controls, and no row's result depends on another row.
 */
final class PairwiseDistances {
    /** The number of controls that are averaged to estimate the center. */
    private static final int CENTER_SAMPLE_SIZE = 8;

    private final Workspace workspace;
    private final Loops loops;
    private final double tolerance;
    private final PackedMatrix controls;
    private final Buffer normalizationBuffer;
    private final Matrix meanWeight;
    private RadialKernel kernel;
    private Matrix center;
    private Matrix weights;
    private int dimension;
    private boolean useDifferences;

    /** @param tolerance the maximum error that the expansion may cause in a kernel value */
    PairwiseDistances(Workspace workspace, RadialKernel kernel, double tolerance) {
        this.workspace = workspace;
        this.kernel = kernel;
        loops = workspace.getLoops();
        this.tolerance = tolerance;
        controls = new PackedMatrix(workspace);
        normalizationBuffer = workspace.buffer();
        meanWeight = workspace.matrix(1, 1);
        center = normalizationBuffer.asMatrix(0, 0);
        weights = center;
    }

    /** Sets the kernel, which takes effect at the next {@link #setControls}. */
    void setKernel(RadialKernel newKernel) {
        kernel = newKernel;
        weights = normalizationBuffer.asMatrix(0, 0);
    }

    /** Returns whether distances and gradients are computed by matrix products rather than from differences. */
    boolean usesExpansion() {
        return !useDifferences;
    }

    /** Packs the controls, and runs {@code blockTask} on each block of them in the same parallel job. */
    void setControls(Matrix c, Tiling tiling, boolean parallel, Workspace.RowTask blockTask) {
        dimension = c.columns();
        updateNormalization(c);
        controls.resize(tiling, dimension + 2);
        double[] maxSquaredNorms = new double[tiling.getControlBlockCount()];
        tiling.forEachControlBlock(workspace, parallel, (from, to, _) -> {
            maxSquaredNorms[from / tiling.tileWidth()] = packPoints(c.rows(from, to), controls.getRows(from, to));
            fillColumns(from, to);
            blockTask.run(from, to);
        });
        double machineEpsilon = workspace.precision() == Precision.FLOAT32 ? Math.ulp(1f) : Math.ulp(1.0);
        // For Matérn order 0, an error e in u² becomes an error √e in the kernel value.
        double squaredNormLimit = kernel.radial() == Radial.MATERN0 ? -1 : tolerance / machineEpsilon;
        useDifferences = false;
        for (double squaredNorm : maxSquaredNorms) {
            if (!Double.isFinite(squaredNorm)) {
                requireFinite("the controls", c, 0);
            }
            useDifferences |= !(squaredNorm <= squaredNormLimit);
        }
        if (useDifferences) {
            tiling.forEachControlBlock(workspace, parallel, (from, to, _) -> {
                loops.copy(c.rows(from, to), controls.getRows(from, to).truncateColumns(dimension));
                fillColumns(from, to);
            });
        }
    }

    /** Returns a block of rows of {@code x} in packed form. */
    Matrix packRows(Matrix x, RowBlock block, Buffer buffer) {
        if (block.symmetric()) {
            return controls.getRows(block.from(), block.to());
        }
        Matrix packed = buffer.asMatrix(block.getRowCount(), dimension + 2);
        Matrix source = x.rows(block.from(), block.to());
        if (!Double.isFinite(packPoints(source, packed))) {
            requireFinite("x", source, block.from());
        }
        if (useDifferences) {
            loops.copy(source, packed.truncateColumns(dimension));
        }
        return packed;
    }

    /** Transposes packed rows into {@code buffer}, and returns the result. */
    Matrix packColumns(Matrix rows, Buffer buffer) {
        Matrix columns = buffer.asMatrix(dimension + 2, rows.rows());
        transposePacked(rows, columns);
        return columns;
    }

    /** Sets {@code tile} to ±u² between packed rows and the controls starting at {@code firstControl}. */
    void computeSquaredDistances(Matrix rows, int firstControl, Matrix tile) {
        computeSquaredDistances(rows, controls.getColumns(firstControl, firstControl + tile.columns()), tile);
    }

    /** Sets {@code tile} to ±u² between points packed as rows and points packed as columns. */
    void computeSquaredDistances(Matrix rows, Matrix columns, Matrix tile) {
        if (useDifferences) {
            loops.computeSquaredDistances(rows, columns, weights, tile);
        } else {
            workspace.multiply(rows, columns, tile, false);
        }
    }

    /** Adds a tile of weighted slopes to the sums that {@link #convertSumsToGradient} converts to gradients. */
    void accumulateGradient(Matrix rows, int firstControl, Matrix tile, Matrix rowSums, Matrix controlSums) {
        if (useDifferences) {
            loops.accumulateDifferences(
                    rows,
                    controls.getRows(firstControl, firstControl + tile.columns()),
                    weights,
                    tile,
                    rowSums,
                    controlSums);
        } else {
            addWeightedControls(firstControl, tile, rowSums);
            workspace.multiply(tile.transpose(), rows.columns(0, dimension + 1), controlSums, true);
        }
    }

    /** Accumulates the row sums only. {@code discardBuffer} receives any control sums, which are not used. */
    void accumulateGradient(Matrix rows, int firstControl, Matrix tile, Matrix rowSums, Buffer discardBuffer) {
        if (useDifferences) {
            Matrix controlSums = discardBuffer.asMatrix(tile.columns(), dimension + 1);
            controlSums.clear();
            accumulateGradient(rows, firstControl, tile, rowSums, controlSums);
        } else {
            addWeightedControls(firstControl, tile, rowSums);
        }
    }

    private void addWeightedControls(int firstControl, Matrix tile, Matrix rowSums) {
        Matrix c = controls.getRows(firstControl, firstControl + tile.columns());
        workspace.multiply(tile, c.columns(0, dimension + 1), rowSums, true);
    }

    /** Converts the sums of packed points to their gradient, in place, and returns it. */
    Matrix convertSumsToGradient(Matrix points, Matrix sums) {
        if (useDifferences) {
            // The sums of differences need no correction, but vector stores may have overwritten the column of totals.
            for (int i = 0; i < sums.rows(); i++) {
                sums.set(i, dimension, 0);
            }
        }
        loops.convertSumsToGradient(points, weights, sums);
        return sums.truncateColumns(dimension);
    }

    Matrix getPackedControls(int from, int to) {
        return controls.getRows(from, to);
    }

    /**
     * Adds the contribution of {@code points} to the gradient with respect to the scales, in {@code sums}. The kernel
     * depends on x / scale, so the contribution is -Σ x ∂/∂x / scale; and it is translation invariant, so x can be
     * measured from the center.
     */
    void addScaleGradient(Matrix points, Matrix gradient, double[] sums) {
        double[] origin = center.toArray(), inverseScales = kernel.computeInverseScales(dimension);
        for (int from = 0, to; from < points.rows(); from = to) {
            to = from + Math.min(256, points.rows() - from);
            double[] x = points.rows(from, to).toArray(),
                    dx = gradient.rows(from, to).toArray();
            for (int offset = 0; offset < x.length; offset += dimension) {
                for (int k = 0; k < dimension; k++) {
                    sums[sums.length == 1 ? 0 : k] -= (x[offset + k] - origin[k]) * dx[offset + k] * inverseScales[k];
                }
            }
        }
    }

    private void updateNormalization(Matrix c) {
        if (weights.columns() != dimension) {
            double[] weightValues = kernel.computeInverseScales(dimension);
            Arrays.setAll(weightValues, k -> weightValues[k] * Math.sqrt(2));
            Matrix centerAndWeights = normalizationBuffer.asMatrix(2, dimension);
            center = centerAndWeights.rows(0, 1);
            weights = centerAndWeights.rows(1, 2).setAll(weightValues);
        }
        int sampleSize = Math.min(CENTER_SAMPLE_SIZE, c.rows());
        Matrix sample = workspace.getScratch(0).points().asMatrix(sampleSize, dimension);
        for (int i = 0; i < sampleSize; i++) {
            int row = (int) ((long) i * c.rows() / sampleSize);
            loops.copy(c.rows(row, row + 1), sample.rows(i, i + 1));
        }
        meanWeight.set(0, 0, 1.0 / sampleSize);
        loops.multiply(meanWeight.broadcastRow(sampleSize).transpose(), sample, center, false);
    }

    private double packPoints(Matrix points, Matrix packed) {
        loops.copy(points, packed.truncateColumns(dimension));
        return loops.normalizePoints(packed, center, weights);
    }

    private void fillColumns(int from, int to) {
        transposePacked(controls.getRows(from, to), controls.getColumns(from, to));
    }

    private void transposePacked(Matrix packed, Matrix columns) {
        Matrix rows = packed.transpose();
        loops.copy(rows.rows(0, dimension), columns.rows(0, dimension));
        loops.copy(rows.rows(dimension + 1, dimension + 2), columns.rows(dimension, dimension + 1));
        loops.copy(rows.rows(dimension, dimension + 1), columns.rows(dimension + 1, dimension + 2));
    }

    private static void requireFinite(String name, Matrix points, int firstRow) {
        for (int i = 0; i < points.rows(); i++) {
            for (int k = 0; k < points.columns(); k++) {
                if (!Double.isFinite(points.get(i, k))) {
                    throw new NonFiniteException("%s, row %d, column %d: %s is not finite"
                            .formatted(name, firstRow + i, k, points.get(i, k)));
                }
            }
        }
    }
}
