package org.diffeo4j.internal.train.ensemble;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;
import org.junit.jupiter.api.Test;

class EmbeddingTablesTest {
    private static final double STEP = 1e-5;

    @Test
    void gradientsMatchFiniteDifferences() {
        SplittableRandom random = new SplittableRandom(1);
        List<Feature> features = List.of(
                new Feature(0, Feature.Kind.NUMBER, new double[] {-1, 0, 2, 7}, 4, new float[0][]),
                new Feature(1, Feature.Kind.CATEGORY, new double[0], 3, new float[0][]),
                new Feature(2, Feature.Kind.NUMBER, new double[] {0, 1}, 2, new float[0][]));
        List<double[]> rowFractions =
                List.of(new double[] {0.1, 0.4, 0.3, 0.2}, new double[] {0.2, 0.5, 0.3}, new double[] {0.6, 0.4});
        try (Workspace workspace = Workspace.open(Precision.FLOAT64, 1)) {
            EmbeddingTables tables =
                    new EmbeddingTables(workspace, features, rowFractions, FlowPreset.CLEAN, 5, random);
            tables.setScale(0.7);
            List<Parameter> parameters = List.of(
                    tables.directions,
                    tables.scalarIncrements,
                    tables.vectorIncrements,
                    tables.categoryRows,
                    tables.gates);
            parameters.forEach(parameter -> parameter
                    .value()
                    .setAll(random.doubles(parameter.value().toArray().length).toArray()));
            double[] coefficients = random.doubles(9 * 5).toArray();
            tables.forward();
            tables.adjoint(workspace.matrix(9, 5).setAll(coefficients));
            for (Parameter parameter : parameters) {
                double[] values = parameter.value().toArray(),
                        gradient = parameter.gradient().toArray();
                for (int index = 0; index < values.length; index++) {
                    double[] shifted = values.clone();
                    shifted[index] += STEP;
                    parameter.value().setAll(shifted);
                    double upper = computeObjective(tables, coefficients);
                    parameter.value().setAll(values);
                    assertThat(gradient[index])
                            .isCloseTo((upper - computeObjective(tables, coefficients)) / STEP, within(1e-6));
                }
            }
        }
    }

    private static double computeObjective(EmbeddingTables tables, double[] coefficients) {
        double[] values = tables.forward().toArray();
        return IntStream.range(0, values.length)
                .mapToDouble(index -> values[index] * coefficients[index])
                .sum();
    }
}
