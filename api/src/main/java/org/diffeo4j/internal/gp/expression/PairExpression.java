package org.diffeo4j.internal.gp.expression;

import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.Stream;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.kernel.UserKernel;
import org.diffeo4j.simd.Matrix;

/** A user-defined kernel or {@link DistanceKernel}, evaluated one pair of points at a time on all threads. */
public final class PairExpression extends LeafExpression {
    static final String KIND = "pairwise";

    private static final List<UserKernel> BUILT_IN_KERNELS =
            List.of(RationalQuadraticKernel.INSTANCE, PowerKernel.INSTANCE);

    /** The approximate cost of one pair evaluation, in multiply-add operations of a matrix product. */
    private static final long PAIR_COST = 1000;

    private final UserKernel kernel;

    PairExpression(UserKernel kernel, double[] parameters) {
        super(kernel.name(), parameters, kernel::describe);
        this.kernel = kernel;
        if (kernel instanceof DistanceKernel distanceKernel) {
            requireParameterCount(
                    distanceKernel.getShapeParameterCount(),
                    Integer.MAX_VALUE,
                    distanceKernel.getShapeParameterCount() + " parameters before its scales");
        }
    }

    public static KernelExpression fromUserKernel(UserKernel kernel, double[] parameters) {
        if (BUILT_IN_KERNELS.stream().anyMatch(builtIn -> builtIn.name().equals(kernel.name()))) {
            throw new IllegalArgumentException("a built-in kernel is named \"" + kernel.name() + "\"; choose another");
        }
        return new PairExpression(kernel, parameters);
    }

    static KernelExpression fromNode(Node node, List<UserKernel> userKernels) {
        String name = node.getString("name");
        UserKernel kernel = Stream.concat(BUILT_IN_KERNELS.stream(), userKernels.stream())
                .filter(candidate -> candidate.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("it needs the user's kernel \"" + name
                        + "\"; pass that to GaussianProcessModel.load, or ForecastModel.load"));
        return new PairExpression(kernel, readValues(node));
    }

    @Override
    public Node toNode() {
        return toNode(KIND).put("name", kernel.name());
    }

    @Override
    KernelExpression withValues(double[] newValues) {
        return new PairExpression(kernel, newValues);
    }

    @Override
    public Matrix computeBlock(ScratchAllocator scratch, Matrix x, Matrix c) {
        double[][] rows = x.toRows(), controls = c.toRows();
        Matrix k = scratch.allocateMatrix(rows.length, controls.length);
        scratch.workspace.forRows(rows.length, PAIR_COST * controls.length, (from, to) -> {
            double[] kernelRow = new double[controls.length];
            for (int i = from; i < to; i++) {
                for (int j = 0; j < kernelRow.length; j++) {
                    kernelRow[j] = kernel.value(rows[i], controls[j], values);
                }
                k.rows(i, i + 1).setAll(kernelRow);
            }
        });
        return k;
    }

    @Override
    public Gradients adjoint(ScratchAllocator scratch, Matrix x, Matrix c, Matrix g) {
        double[][] rows = x.toRows(), controls = c.toRows();
        double[] gradient = new double[values.length];
        for (double[] rowGradient :
                sumWeightedDerivatives(scratch, rows, controls, g, values.length, kernel::parameterGradient)) {
            Arrays.setAll(gradient, k -> gradient[k] + rowGradient[k]);
        }
        Matrix dx = scratch.allocateZerosLike(x), dc = scratch.allocateZerosLike(c);
        if (scratch.requiresPointGradients()) {
            dx.setAll(sumWeightedDerivatives(scratch, rows, controls, g, x.columns(), kernel::pointGradient));
            dc.setAll(
                    sumWeightedDerivatives(scratch, controls, rows, g.transpose(), x.columns(), kernel::pointGradient));
        }
        return new Gradients(dx, dc, gradient);
    }

    @Override
    public ToDoubleBiFunction<double[], double[]> createPairFunction(int dimension) {
        if (kernel instanceof DistanceKernel distanceKernel) {
            computeInverseScales(distanceKernel.getShapeParameterCount(), dimension);
        }
        return (x, y) -> kernel.value(x, y, values);
    }

    private interface Derivative {
        void computeGradient(double[] x, double[] y, double[] parameters, double[] out);
    }

    /** Returns Σ g(i, j) derivative(row i, control j) over the controls, for each row. */
    private double[][] sumWeightedDerivatives(
            ScratchAllocator scratch,
            double[][] rows,
            double[][] controls,
            Matrix g,
            int gradientLength,
            Derivative derivative) {
        double[][] sums = new double[rows.length][gradientLength];
        scratch.workspace.forRows(rows.length, PAIR_COST * controls.length, (from, to) -> {
            double[] term = new double[gradientLength];
            for (int i = from; i < to; i++) {
                for (int j = 0; j < controls.length; j++) {
                    double weight = g.get(i, j);
                    if (weight != 0) {
                        derivative.computeGradient(rows[i], controls[j], values, term);
                        for (int k = 0; k < gradientLength; k++) {
                            sums[i][k] += weight * term[k];
                        }
                    }
                }
            }
        });
        return sums;
    }
}
