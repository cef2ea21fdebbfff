package org.diffeo4j.internal.layer;

import java.util.Arrays;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.KernelSum;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/** The function {@code K(x, controls) * momenta}, shared by the kernel fields. */
public record KernelExpansion(RadialKernel kernel, Tensor controls, Tensor momenta) {
    public KernelExpansion {
        int scaleCount = kernel.scales().length;
        if (controls.values().length == 0
                || momenta.values().length == 0
                || controls.rowCount() != momenta.rowCount()
                || (scaleCount != 1 && scaleCount != controls.columnCount())) {
            throw new IllegalArgumentException(
                    "kernel scales (%d), controls (%d x %d) and momenta (%d x %d) are empty or incompatible"
                            .formatted(
                                    scaleCount,
                                    controls.rowCount(),
                                    controls.columnCount(),
                                    momenta.rowCount(),
                                    momenta.columnCount()));
        }
    }

    static KernelExpansion fromNode(Node node) {
        RadialKernel kernel = RadialKernel.of(Radial.named(node.getString("kernel")), node.getDoubles("scales"));
        return new KernelExpansion(kernel, node.getTensor("controls"), node.getTensor("momenta"));
    }

    Node writeTo(Node node) {
        return node.put("kernel", kernel.radial().label())
                .put("scales", kernel.scales())
                .put("controls", controls)
                .put("momenta", momenta);
    }

    void requireShape(int inputDimension, int outputDimension) {
        if (controls.columnCount() != inputDimension || momenta.columnCount() != outputDimension) {
            throw new IllegalArgumentException("controls and momenta must have %d and %d columns, but had %d and %d"
                    .formatted(inputDimension, outputDimension, controls.columnCount(), momenta.columnCount()));
        }
    }

    RowFunction createRowMap() {
        return RowFunction.createKernelSum(
                momenta.precision(),
                kernel,
                controls.columnCount(),
                controls.values(),
                momenta.columnCount(),
                momenta.values());
    }

    Field.BatchEvaluator createBatchEvaluator(Workspace workspace) {
        Matrix c = controls.toMatrix(workspace), a = momenta.toMatrix(workspace);
        KernelSum sum = new KernelSum(workspace, kernel);
        return new Field.BatchEvaluator() {
            @Override
            public void apply(Matrix z, Matrix v) {
                sum.apply(z, c, a, v);
            }

            @Override
            public void computeInputGradient(Matrix z, Matrix p, Matrix dz) {
                sum.pull(z, c, a, p, dz);
            }
        };
    }

    /**
     * Bounds the derivative by the Cauchy-Schwarz inequality in the kernel's Hilbert space. With momenta a, the output
     * along a unit vector u has squared norm uᵀ aᵀ K a u, and a derivative of the kernel has squared norm slope(0) /
     * scale².
     */
    double computeLipschitzBound(Workspace workspace) {
        if (kernel.radial() == Radial.MATERN0) {
            return Double.POSITIVE_INFINITY;
        }
        Matrix c = controls.toMatrix(workspace), a = momenta.toMatrix(workspace);
        Matrix controlVelocities = workspace.matrix(a.rows(), a.columns()),
                energy = workspace.matrix(a.columns(), a.columns());
        new KernelSum(workspace, kernel).apply(c, c, a, controlVelocities);
        new DenseAlgebra(workspace).multiply(a.transpose(), controlVelocities, energy);
        return Math.sqrt(kernel.radial().slope(0) * new SpectralNorm(workspace).computeUpperBound(energy))
                / Arrays.stream(kernel.scales()).min().orElseThrow();
    }
}
