package org.diffeo4j.internal.train.ensemble;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.SparseRowMap;
import org.diffeo4j.simd.Workspace;

/**
 * The trainable embedding tables of one member, in one matrix. Row k of a number's table is
 *
 * <pre>
 * (b(k) + Σ w(i)) L + Σ E(i),   summed over i ≤ k
 * </pre>
 *
 * where b is fixed. Learning increments, with decay, keeps the curve smooth where there are few rows. A category's table
 * has free rows. Each table is then centered under the training distribution, so that a dropped feature adds nothing,
 * and multiplied by a gate.
 */
final class EmbeddingTables {
    private static final double INITIAL_CATEGORY_NORM = 0.5;

    /** The largest distance from the mean, in units of the initial embedding, at which a knot starts. */
    private static final double MAX_STANDARD_SCORE = 5;

    private final DenseAlgebra dense;
    private final List<Feature> features;
    private final int[] offsets;
    private final int rowCount;

    final Parameter directions;
    final Parameter scalarIncrements;
    final Parameter vectorIncrements;
    final Parameter categoryRows;
    final Parameter gates;

    /** The tables before their gates, followed by each one's mean. */
    private final Matrix ungated;

    private final Matrix ungatedGradient;
    private final Matrix tables;
    private final SparseRowMap incrementMap;
    private final SparseRowMap prefixSums;
    private final SparseRowMap directionMap;
    private final SparseRowMap categoryMap;
    private final SparseRowMap centering;
    private final SparseRowMap gating;

    /** The fixed b of every knot, in the order of {@link #directionMap}. */
    private final double[] basis;

    private final double[] termGradients;
    private double scale = 1;

    EmbeddingTables(
            Workspace workspace,
            List<Feature> features,
            List<double[]> rowFractions,
            FlowPreset preset,
            int dimension,
            RandomGenerator random) {
        dense = new DenseAlgebra(workspace);
        this.features = features;
        offsets = new int[features.size() + 1];
        Arrays.setAll(
                offsets, j -> j == 0 ? 0 : offsets[j - 1] + features.get(j - 1).tableRowCount());
        rowCount = offsets[features.size()];
        basis = IntStream.range(0, features.size())
                .mapToObj(j -> computeBasis(features.get(j).knots(), rowFractions.get(j), preset.normalScoreWeight()))
                .flatMapToDouble(Arrays::stream)
                .toArray();
        // Many features share the length of a step.
        double factor = Math.pow(features.size() / 16.0, -0.2);
        directions = Parameter.createZeros(
                workspace,
                features.size(),
                dimension,
                factor * preset.directions().rate());
        scalarIncrements = Parameter.createZeros(
                workspace, 1, basis.length + 1, preset.scalarIncrements().rate());
        vectorIncrements = Parameter.createZeros(
                workspace,
                basis.length + 1,
                dimension,
                factor * preset.vectorIncrements().rate());
        categoryRows = Parameter.createZeros(
                workspace,
                rowCount - basis.length + 1,
                dimension,
                factor * preset.categoryRows().rate());
        gates = Parameter.createZeros(
                workspace, 1, features.size(), preset.gates().rate());
        gates.value().setAll(DoubleArrays.createFilled(features.size(), 1));
        int extendedCount = rowCount + features.size();
        ungated = workspace.matrix(extendedCount, dimension);
        ungatedGradient = workspace.matrix(extendedCount, dimension);
        tables = workspace.matrix(rowCount, dimension);
        incrementMap = new SparseRowMap(workspace, basis.length + 1, extendedCount);
        prefixSums = new SparseRowMap(workspace, extendedCount, extendedCount);
        directionMap = new SparseRowMap(workspace, features.size(), extendedCount);
        categoryMap = new SparseRowMap(workspace, categoryRows.value().rows(), extendedCount);
        centering = new SparseRowMap(workspace, extendedCount, extendedCount);
        gating = new SparseRowMap(workspace, extendedCount, rowCount);
        termGradients = new double[rowCount];
        addTerms(rowFractions, random);
        initializeDirections(random);
    }

    /** Returns the first row of each table, followed by the total. */
    int[] getOffsets() {
        return offsets;
    }

    /** Multiplies all tables by a fixed factor. */
    void setScale(double newScale) {
        scale = newScale;
    }

    /** Returns the tables of the current parameters. */
    Matrix forward() {
        double[] increments = scalarIncrements.value().toArray(),
                gateValues = gates.value().toArray();
        for (int j = 0, knot = 0; j < gateValues.length; j++) {
            int knotCount = features.get(j).knots().length;
            double sum = 0;
            for (int k = 0; k < knotCount; k++, knot++) {
                sum += increments[knot] / knotCount;
                directionMap.setWeight(knot, basis[knot] + sum);
            }
            for (int row = offsets[j]; row < offsets[j + 1]; row++) {
                gating.setWeight(row, scale * gateValues[j]);
            }
        }
        dense.clear(ungated);
        incrementMap.apply(vectorIncrements.value(), ungated);
        prefixSums.apply(ungated, ungated);
        directionMap.apply(directions.value(), ungated);
        categoryMap.apply(categoryRows.value(), ungated);
        centering.apply(ungated, ungated);
        dense.clear(tables);
        gating.apply(ungated, tables);
        return tables;
    }

    /** Sets the parameters' gradients, given the gradient in the tables of the last {@link #forward}. */
    void adjoint(Matrix tableGradient) {
        gating.computeWeightGradient(ungated, tableGradient, termGradients);
        double[] gateGradients = new double[features.size()], incrementGradients = new double[basis.length + 1];
        for (int j = 0; j < gateGradients.length; j++) {
            for (int row = offsets[j]; row < offsets[j + 1]; row++) {
                gateGradients[j] += scale * termGradients[row];
            }
        }
        gates.gradient().setAll(gateGradients);
        for (Matrix gradient : new Matrix[] {
            ungatedGradient, directions.gradient(), vectorIncrements.gradient(), categoryRows.gradient()
        }) {
            dense.clear(gradient);
        }
        gating.applyTranspose(tableGradient, ungatedGradient);
        centering.applyTranspose(ungatedGradient, ungatedGradient);
        categoryMap.applyTranspose(ungatedGradient, categoryRows.gradient());
        directionMap.applyTranspose(ungatedGradient, directions.gradient());
        directionMap.computeWeightGradient(directions.value(), ungatedGradient, termGradients);
        for (int j = gateGradients.length - 1, knot = basis.length - 1; j >= 0; j--) {
            int knotCount = features.get(j).knots().length;
            double sum = 0;
            for (int k = 0; k < knotCount; k++, knot--) {
                sum += termGradients[knot];
                incrementGradients[knot] = sum / knotCount;
            }
        }
        scalarIncrements.gradient().setAll(incrementGradients);
        prefixSums.applyTranspose(ungatedGradient, ungatedGradient);
        incrementMap.applyTranspose(ungatedGradient, vectorIncrements.gradient());
    }

    private void addTerms(List<double[]> rowFractions, RandomGenerator random) {
        int dimension = tables.columns();
        double[] initialRows = new double[categoryRows.value().rows() * dimension];
        for (int j = 0, knot = 0, category = 0; j < features.size(); j++) {
            double[] fractions = rowFractions.get(j);
            int knotCount = features.get(j).knots().length;
            for (int k = 0, row = offsets[j]; k < fractions.length; k++, row++) {
                if (knotCount > 0) {
                    incrementMap.addTerm(knot++, row, 1.0 / knotCount);
                    directionMap.addTerm(j, row, 0);
                    if (k > 0) {
                        prefixSums.addTerm(row - 1, row, 1);
                    }
                } else {
                    // A rare category starts near the mean, where an unseen one stays.
                    double deviation =
                            INITIAL_CATEGORY_NORM * Math.sqrt(fractions[k] / (fractions[k] + 0.01) / dimension);
                    for (int i = 0; i < dimension; i++) {
                        initialRows[category * dimension + i] = deviation * random.nextGaussian();
                    }
                    categoryMap.addTerm(category++, row, 1);
                }
                centering.addTerm(row, rowCount + j, fractions[k]);
                gating.addTerm(row, row, 0);
            }
            for (int row = offsets[j]; row < offsets[j + 1]; row++) {
                centering.addTerm(rowCount + j, row, -1);
            }
        }
        categoryRows.value().setAll(initialRows);
    }

    /** Gives the numbers random unit directions, orthogonal within each group of {@code dimension}. */
    private void initializeDirections(RandomGenerator random) {
        int dimension = tables.columns();
        List<double[]> group = new ArrayList<>();
        for (int j = 0; j < features.size(); j++) {
            if (features.get(j).knots().length > 0) {
                if (group.size() == dimension) {
                    group.clear();
                }
                double[] direction = DoubleStream.generate(random::nextGaussian)
                        .limit(dimension)
                        .toArray();
                for (double[] other : group) {
                    double overlap = IntStream.range(0, dimension)
                            .mapToDouble(i -> direction[i] * other[i])
                            .sum();
                    Arrays.setAll(direction, i -> direction[i] - overlap * other[i]);
                }
                double length = DoubleArrays.computeDistance(direction, new double[dimension]);
                Arrays.setAll(direction, i -> direction[i] / length);
                group.add(direction);
                directions.value().rows(j, j + 1).setAll(direction);
            }
        }
    }

    /** Mixes each knot's normal score with its standardized value, whose tails are softened unless the score has no weight. */
    private static double[] computeBasis(double[] knots, double[] fractions, double normalScoreWeight) {
        double[] values = standardize(
                Arrays.stream(knots)
                        .map(knot -> (knot / 2 - knots[0] / 2)
                                / Math.max(Double.MIN_NORMAL, knots[knots.length - 1] / 2 - knots[0] / 2))
                        .toArray(),
                fractions);
        double[] scores = new double[knots.length];
        double below = 0;
        for (int k = 0; k < knots.length; k++) {
            double quantile = Math.clamp(below + fractions[k] / 2, 0.002, 0.998);
            // The logistic quantile function is close to the normal one.
            scores[k] = StrictMath.log(quantile / (1 - quantile));
            below += fractions[k];
        }
        double[] normalScores = standardize(scores, fractions);
        return normalScoreWeight == 0
                ? values
                : standardize(
                        IntStream.range(0, knots.length)
                                .mapToDouble(k -> normalScoreWeight * normalScores[k]
                                        + (1 - normalScoreWeight)
                                                * values[k]
                                                / Math.sqrt(1 + values[k] * values[k] / 16))
                                .toArray(),
                        fractions);
    }

    /** The deviation has a floor, so that the few rows of a rare value do not lie far from all others. */
    private static double[] standardize(double[] values, double[] fractions) {
        double mean = IntStream.range(0, values.length)
                .mapToDouble(k -> fractions[k] * values[k])
                .sum();
        double variance = IntStream.range(0, values.length)
                .mapToDouble(k -> fractions[k] * (values[k] - mean) * (values[k] - mean))
                .sum();
        double deviation = Math.max(
                Math.sqrt(variance),
                Arrays.stream(values)
                        .map(value -> Math.abs(value - mean) / MAX_STANDARD_SCORE)
                        .max()
                        .orElse(0));
        return Arrays.stream(values)
                .map(value -> deviation > 0 ? (value - mean) / deviation : 0)
                .toArray();
    }
}
