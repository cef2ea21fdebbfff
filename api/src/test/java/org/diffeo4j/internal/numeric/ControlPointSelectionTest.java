package org.diffeo4j.internal.numeric;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.diffeo4j.options.Controls;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests the control point selection methods. */
class ControlPointSelectionTest {
    /** Rows 1 to 20 are the candidates. They lie on four distinct points, three of which have one row each. */
    private static final int[] ROW_POSITIONS =
            IntStream.range(0, 21).map(row -> row < 4 ? row : 0).toArray();

    @ParameterizedTest
    @EnumSource(Controls.class)
    void selectionReturnsDistinctCandidateRows(Controls method) {
        assertThat(selectControls(method, 100))
                .doesNotHaveDuplicates()
                .doesNotContain(0)
                .contains(1, 2, 3);
    }

    @ParameterizedTest
    @EnumSource(names = {"BY_CLASS", "KMEANS_PLUS_PLUS"})
    void selectionIncludesRareClassesAndIsolatedPoints(Controls method) {
        assertThat(selectControls(method, 4)).hasSize(4).contains(1, 2, 3);
    }

    @Test
    void kMeansSelectsNoDuplicatePoints() {
        assertThat(selectControls(Controls.KMEANS_PLUS_PLUS, 10)).hasSize(4);
    }

    private static int[] selectControls(Controls method, int count) {
        try (Workspace workspace = Workspace.open(Precision.FLOAT32)) {
            Matrix x = workspace
                    .matrix(ROW_POSITIONS.length, 1)
                    .setAll(IntStream.of(ROW_POSITIONS).asDoubleStream().toArray());
            return ControlPointSelector.selectRows(
                    workspace,
                    method,
                    count,
                    x,
                    IntStream.range(1, 21).toArray(),
                    ROW_POSITIONS,
                    new SplittableRandom(1));
        }
    }
}
