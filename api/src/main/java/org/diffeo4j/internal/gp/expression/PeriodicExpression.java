package org.diffeo4j.internal.gp.expression;

import java.util.function.ToDoubleBiFunction;
import org.diffeo4j.kernel.Hyperparameter;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Radial;

/**
 * MacKay's periodic kernel: a Gaussian kernel on inputs embedded on the unit circle, so that sines are computed per
 * point rather than per pair.
 */
public final class PeriodicExpression extends LeafExpression {
    static final String KIND = "periodic";

    private final double frequency;
    private final KernelExpression gaussian;

    public PeriodicExpression(double... periodAndScale) {
        super(KIND, periodAndScale, (k, value) -> new Hyperparameter(k == 0 ? "period" : "scale", value));
        requireParameterCount(2, 2, "a period and a scale");
        frequency = 2 * Math.PI / values[0];
        gaussian = new RadialExpression(Radial.GAUSSIAN, values[1]);
    }

    @Override
    KernelExpression withValues(double[] newValues) {
        return new PeriodicExpression(newValues);
    }

    @Override
    public Matrix computeBlock(ScratchAllocator scratch, Matrix x, Matrix c) {
        return gaussian.computeBlock(scratch, embedOnCircle(scratch, x), embedOnCircle(scratch, c));
    }

    @Override
    public Gradients adjoint(ScratchAllocator scratch, Matrix x, Matrix c, Matrix g) {
        Matrix embeddedX = embedOnCircle(scratch, x), embeddedC = embedOnCircle(scratch, c);
        Gradients innerGradients = gaussian.adjoint(scratch, embeddedX, embeddedC, g);
        Matrix dx = computeEmbeddingAdjoint(scratch, embeddedX, innerGradients.dx()),
                dc = computeEmbeddingAdjoint(scratch, embeddedC, innerGradients.dc());
        double periodGradient = -scratch.dense.computeDotProduct(x, dx) - scratch.dense.computeDotProduct(c, dc);
        return new Gradients(
                dx, dc, new double[] {periodGradient, innerGradients.parameters()[0]});
    }

    @Override
    public ToDoubleBiFunction<double[], double[]> createPairFunction(int dimension) {
        return (x, y) -> {
            double sum = 0;
            for (int k = 0; k < dimension; k++) {
                double sine = Math.sin((computeAngle(x[k]) - computeAngle(y[k])) / 2) / values[1];
                sum += sine * sine;
            }
            return Math.exp(-2 * sum);
        };
    }

    /** The floating-point remainder is exact, so large inputs such as timestamps lose no phase precision. */
    private double computeAngle(double x) {
        return x % values[0] * frequency;
    }

    private Matrix embedOnCircle(ScratchAllocator scratch, Matrix points) {
        double[] elements = points.toArray(), cosSinPairs = new double[2 * elements.length];
        for (int i = 0; i < elements.length; i++) {
            cosSinPairs[2 * i] = Math.cos(computeAngle(elements[i]));
            cosSinPairs[2 * i + 1] = Math.sin(computeAngle(elements[i]));
        }
        return scratch.allocateMatrix(points.rows(), 2 * points.columns()).setAll(cosSinPairs);
    }

    private Matrix computeEmbeddingAdjoint(ScratchAllocator scratch, Matrix embedded, Matrix gradient) {
        double[] cosSinPairs = embedded.toArray(),
                outputGradient = gradient.toArray(),
                elements = new double[cosSinPairs.length / 2];
        for (int i = 0; i < elements.length; i++) {
            elements[i] = frequency
                    * (cosSinPairs[2 * i] * outputGradient[2 * i + 1] - cosSinPairs[2 * i + 1] * outputGradient[2 * i]);
        }
        return scratch.allocateMatrix(embedded.rows(), embedded.columns() / 2).setAll(elements);
    }
}
