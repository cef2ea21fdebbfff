package org.diffeo4j.cli.plot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.diffeo4j.blas.OpenBlas;
import org.diffeo4j.blas.Triangles;
import org.diffeo4j.internal.gp.KernelMatrixBuilder;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.SimdRuntime;
import org.diffeo4j.simd.Workspace;

/**
 * Up to three orthonormal directions onto which a flow is projected: first the discriminant directions, along which the
 * model's scores vary, and then the principal components orthogonal to them.
 *
 * @param discriminantCount the number of leading directions that are discriminant directions
 */
record ProjectionBasis(double[][] directions, int discriminantCount) {
    private static final int AXIS_COUNT = 3;

    /**
     * A variance below this fraction of the total is treated as rounding error, since the points may have been float32.
     */
    private static final double RELATIVE_TOLERANCE = 1e-9;

    /** Components that this many iterations do not separate have nearly equal variance, so either is acceptable. */
    private static final int ITERATION_COUNT = 40;

    /**
     * Regresses the scores on the final points. This recovers the weights of a linear head, so no direction is fitted
     * to the labels and the plot shows no separation that the model lacks.
     *
     * @param snapshots the points at several times, the last of which is t = 1
     * @param scores one row of scores per point
     */
    static ProjectionBasis of(List<double[][]> snapshots, double[][] scores) {
        try (Workspace workspace =
                Workspace.open(Precision.FLOAT64, SimdRuntime.getMaxThreadCount(), OpenBlas.getMultiplier())) {
            MatrixOperations operations = new MatrixOperations(workspace, new DenseAlgebra(workspace));
            Matrix finalPoints = operations.centerColumns(snapshots.getLast());
            List<double[]> directions = new ArrayList<>();
            appendOrthonormalized(
                    directions, operations.solveLeastSquares(finalPoints, operations.centerColumns(scores)));
            int discriminantCount = directions.size();
            if (discriminantCount < AXIS_COUNT) {
                List<Matrix> pointClouds = snapshots.stream()
                        .map(points -> operations.centerColumns(Arrays.stream(points)
                                .map(point -> orthogonalize(directions, point))
                                .toArray(double[][]::new)))
                        .toList();
                appendOrthonormalized(directions, operations.computePrincipalComponents(pointClouds));
            }
            return new ProjectionBasis(directions.toArray(double[][]::new), discriminantCount);
        }
    }

    /**
     * Returns the centered coordinates of the points along each axis. An axis without a direction has coordinates of 0.
     */
    double[][] project(double[][] points) {
        double[][] coordinates = new double[AXIS_COUNT][points.length];
        for (int axis = 0; axis < directions.length; axis++) {
            double[] direction = directions[axis], axisCoordinates = coordinates[axis];
            Arrays.setAll(axisCoordinates, i -> computeDotProduct(points[i], direction));
            double mean = Arrays.stream(axisCoordinates).average().orElse(0);
            Arrays.setAll(axisCoordinates, i -> axisCoordinates[i] - mean);
        }
        return coordinates;
    }

    String getAxisLabel(int axis) {
        if (axis >= discriminantCount) {
            return "principal component " + (axis - discriminantCount + 1);
        }
        return discriminantCount == 1 ? "discriminant direction" : "discriminant " + (axis + 1);
    }

    /** Appends the linearly independent candidates, by Gram-Schmidt orthonormalization. */
    private static void appendOrthonormalized(List<double[]> directions, double[][] candidates) {
        for (double[] candidate : candidates) {
            double[] residual = orthogonalize(directions, candidate);
            double squaredNorm = computeDotProduct(residual, residual);
            if (directions.size() < AXIS_COUNT
                    && squaredNorm > RELATIVE_TOLERANCE * computeDotProduct(candidate, candidate)) {
                directions.add(Arrays.stream(residual)
                        .map(value -> value / Math.sqrt(squaredNorm))
                        .toArray());
            }
        }
    }

    private static double[] orthogonalize(List<double[]> directions, double[] vector) {
        double[] residual = vector.clone();
        for (double[] direction : directions) {
            double coefficient = computeDotProduct(residual, direction);
            Arrays.setAll(residual, k -> residual[k] - coefficient * direction[k]);
        }
        return residual;
    }

    private static double computeDotProduct(double[] first, double[] second) {
        double sum = 0;
        for (int k = 0; k < first.length; k++) {
            sum += first[k] * second[k];
        }
        return sum;
    }

    private record MatrixOperations(Workspace workspace, DenseAlgebra dense) {
        Matrix multiply(Matrix a, Matrix b) {
            Matrix product = workspace.matrix(a.rows(), b.columns());
            dense.multiply(a, b, product);
            return product;
        }

        Matrix centerColumns(double[][] rows) {
            double[] mean = new double[rows[0].length];
            // Values are shifted by the first row, so that a constant column becomes exactly 0.
            for (double[] row : rows) {
                Arrays.setAll(mean, k -> mean[k] + (row[k] - rows[0][k]) / rows.length);
            }
            double[] elements = new double[rows.length * mean.length];
            Arrays.setAll(
                    elements,
                    i -> rows[i / mean.length][i % mean.length] - rows[0][i % mean.length] - mean[i % mean.length]);
            return workspace.matrix(rows.length, mean.length).setAll(elements);
        }

        /**
         * Returns the leading principal components. It uses subspace iteration, because the flow of an image has
         * thousands of dimensions. Each point cloud is normalized by its total variance, so that all have equal weight.
         */
        double[][] computePrincipalComponents(List<Matrix> pointClouds) {
            int dimension = pointClouds.getFirst().columns();
            double[] squaredNorms = pointClouds.stream()
                    .mapToDouble(pointCloud -> dense.computeDotProduct(pointCloud, pointCloud))
                    .toArray();
            SplittableRandom random = new SplittableRandom(0);
            List<double[]> basis = new ArrayList<>();
            for (int k = 0; k < AXIS_COUNT; k++) {
                basis.add(random.doubles(dimension, -1, 1).toArray());
            }
            for (int iteration = 0; iteration < ITERATION_COUNT && !basis.isEmpty(); iteration++) {
                Matrix vectors = workspace.matrix(basis.size(), dimension).setAll(basis.toArray(double[][]::new));
                Matrix next = workspace.matrix(basis.size(), dimension);
                for (int k = 0; k < squaredNorms.length; k++) {
                    Matrix pointCloud = pointClouds.get(k);
                    dense.add(
                            squaredNorms[k] > 0 ? 1 / squaredNorms[k] : 0,
                            multiply(multiply(vectors, pointCloud.transpose()), pointCloud),
                            next);
                }
                basis.clear();
                appendOrthonormalized(basis, next.toRows());
            }
            return basis.toArray(double[][]::new);
        }

        /**
         * Returns the minimum-norm least-squares weights, one row per column of {@code y}, from the smaller of the
         * primal and dual systems.
         */
        double[][] solveLeastSquares(Matrix x, Matrix y) {
            boolean underdetermined = x.columns() > x.rows();
            Matrix gramFactor = underdetermined ? x : x.transpose(),
                    choleskyFactor = workspace.matrix(gramFactor.rows(), gramFactor.rows());
            double[] ridge = new double[gramFactor.rows()];
            Arrays.fill(ridge, RELATIVE_TOLERANCE * dense.computeDotProduct(x, x) + Double.MIN_NORMAL);
            new KernelMatrixBuilder(workspace)
                    .factorizeWithJitter(
                            () -> dense.multiply(gramFactor, gramFactor.transpose(), choleskyFactor),
                            ridge,
                            choleskyFactor);
            Matrix solution = underdetermined ? y : multiply(gramFactor, y);
            new Triangles(workspace).solveCholesky(choleskyFactor, solution);
            return (underdetermined ? multiply(solution.transpose(), x) : solution.transpose()).toRows();
        }
    }
}
