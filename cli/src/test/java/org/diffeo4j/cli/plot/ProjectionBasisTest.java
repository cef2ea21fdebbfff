package org.diffeo4j.cli.plot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests the directions that {@link ProjectionBasis} selects. */
class ProjectionBasisTest {
    /** The vertices of a box with sides 1, 2, 5 and 3, far from the origin, with a constant fifth coordinate. */
    private static final double[][] BOX_VERTICES = IntStream.range(0, 16)
            .mapToObj(k -> new double[] {100 + (k & 1), 2 * (k >> 1 & 1), 5 * (k >> 2 & 1), 3 * (k >> 3), 7})
            .toArray(double[][]::new);

    @Test
    void basisOrdersDiscriminantBeforeOrthogonalPrincipalComponents() {
        ProjectionBasis basis = ProjectionBasis.of(
                List.<double[][]>of(BOX_VERTICES),
                Arrays.stream(BOX_VERTICES)
                        .map(z -> new double[] {9 + 3 * z[0] - 4 * z[1]})
                        .toArray(double[][]::new));
        assertThat(basis.discriminantCount()).isOne();
        assertThat(basis.directions()[0]).containsExactly(new double[] {0.6, -0.8, 0, 0, 0}, within(1e-7));
        assertThat(Math.abs(basis.directions()[1][2])).isCloseTo(1, within(1e-9));
        assertThat(Math.abs(basis.directions()[2][3])).isCloseTo(1, within(1e-9));
    }

    @Test
    void basisUsesMinimumNormWeightsWhenUnderdetermined() {
        double[][] points = {{1, 1, 1, 1}, {1, 4, 1, 5}};
        ProjectionBasis basis = ProjectionBasis.of(List.<double[][]>of(points), new double[][] {{0}, {1}});
        assertThat(basis.directions()[0]).containsExactly(new double[] {0, 0.6, 0, 0.8}, within(1e-7));
    }

    @Test
    void basisHasOnlyPrincipalComponentsWhenScoreIsConstant() {
        ProjectionBasis basis = ProjectionBasis.of(List.<double[][]>of(BOX_VERTICES), new double[16][1]);
        assertThat(basis.getAxisLabel(0)).isEqualTo("principal component 1");
        assertThat(Math.abs(basis.project(BOX_VERTICES)[0][0])).isCloseTo(2.5, within(1e-9));
    }
}
