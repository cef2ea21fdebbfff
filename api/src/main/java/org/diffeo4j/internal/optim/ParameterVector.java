package org.diffeo4j.internal.optim;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.diffeo4j.blas.Triangles;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/** Flattens parameters into one vector for {@link Lbfgs}, in units in which one step length suits all of them. */
public final class ParameterVector {
    /**
     * A parameter whose value is origin + units · coordinates, element by element.
     *
     * @param priorDeviation the standard deviation of each element around its origin, which may be infinite
     * @param metric a lower triangle L, where L Lᵀ is the curvature in each block of rows; L⁻ᵀ multiplies the coordinates
     */
    private record Block(
            Parameter parameter,
            double[] origin,
            double[] units,
            double priorDeviation,
            @Nullable Matrix metric) {}

    private final Triangles triangles;
    private final List<Block> blocks = new ArrayList<>();
    private final Buffer rightHandSides;

    public ParameterVector(Workspace workspace) {
        triangles = new Triangles(workspace);
        rightHandSides = workspace.buffer();
    }

    /** Adds a parameter that is measured from its current value, with a normal prior or a metric. */
    public void addRelative(Parameter parameter, double unit, double priorDeviation, @Nullable Matrix metric) {
        double[] origin = parameter.value().toArray();
        blocks.add(
                new Block(parameter, origin, DoubleArrays.createFilled(origin.length, unit), priorDeviation, metric));
    }

    /** Adds a parameter that is measured from zero, in a unit for each element. */
    public void addAbsolute(Parameter parameter, IntToDoubleFunction unit) {
        double[] units = IntStream.range(
                        0, parameter.value().rows() * parameter.value().columns())
                .mapToDouble(unit)
                .toArray();
        blocks.add(new Block(parameter, new double[units.length], units, Double.POSITIVE_INFINITY, null));
    }

    /** Returns the coordinates of the parameters' values as they were added. */
    public double[] getInitialPoint() {
        return blocks.stream()
                .flatMapToDouble(block -> {
                    double[] values = block.parameter.value().toArray();
                    return IntStream.range(0, values.length)
                            .mapToDouble(i -> values[i] == block.origin[i] ? 0 : values[i] / block.units[i]);
                })
                .toArray();
    }

    /** Sets the parameters from the elements of x that start at {@code offset}. */
    public void setParameters(double[] x, int offset) {
        int index = offset;
        for (Block block : blocks) {
            double[] coordinates = Arrays.copyOfRange(x, index, index + block.origin.length);
            double[] values = block.metric == null ? coordinates : solve(block, block.metric.transpose(), coordinates);
            Arrays.setAll(values, i -> block.origin[i] + block.units[i] * values[i]);
            block.parameter.value().setAll(values);
            index += values.length;
        }
    }

    /** Writes the gradient, priors included, at the same elements, and returns the priors' cost. */
    public double writeGradient(double[] x, int offset, double[] gradient) {
        int index = offset;
        double cost = 0;
        for (Block block : blocks) {
            double[] raw = block.parameter.gradient().toArray();
            double[] whitened = block.metric == null ? raw : solve(block, block.metric, raw);
            double precision = Math.pow(block.units[0] / block.priorDeviation, 2);
            for (int i = 0; i < whitened.length; i++, index++) {
                gradient[index] = block.units[i] * whitened[i] + precision * x[index];
                cost += precision * x[index] * x[index] / 2;
            }
        }
        return cost;
    }

    /** Returns an objective as a function of the vector. The objective sets the parameters' gradients and returns its value. */
    public Lbfgs.DifferentiableFunction toFunction(DoubleSupplier objective) {
        return new Lbfgs.DifferentiableFunction() {
            @Override
            public double evaluate(double[] x, double[] gradient) {
                moveTo(x);
                return objective.getAsDouble() + writeGradient(x, 0, gradient);
            }

            @Override
            public double[] getInitialPoint() {
                return ParameterVector.this.getInitialPoint();
            }

            @Override
            public void moveTo(double[] x) {
                setParameters(x, 0);
            }
        };
    }

    /** Solves for all blocks of rows in one call, so that the triangle is read once. */
    private double[] solve(Block block, Matrix triangle, double[] elements) {
        int order = triangle.rows(),
                width = block.parameter.value().columns(),
                blockCount = elements.length / order / width;
        Matrix solution =
                rightHandSides.asMatrix(order, blockCount * width).setAll(swapAxes(elements, blockCount, order, width));
        triangles.solveTriangular(triangle, solution);
        return swapAxes(solution.toArray(), order, blockCount, width);
    }

    /** Exchanges the first two axes of a three-dimensional array. */
    private static double[] swapAxes(double[] elements, int firstLength, int secondLength, int width) {
        double[] swapped = new double[elements.length];
        for (int i = 0; i < firstLength; i++) {
            for (int j = 0; j < secondLength; j++) {
                System.arraycopy(
                        elements, (i * secondLength + j) * width, swapped, (j * firstLength + i) * width, width);
            }
        }
        return swapped;
    }
}
