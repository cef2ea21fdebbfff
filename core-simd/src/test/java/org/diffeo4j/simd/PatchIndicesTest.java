package org.diffeo4j.simd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PatchIndicesTest {
    private static final PatchIndices PATCHES = new PatchIndices(3, 2, new int[] {2, 0, 2, 2});

    @ParameterizedTest
    @EnumSource(Precision.class)
    void gatherCopiesAndScatterAccumulates(Precision precision) {
        try (Workspace workspace = Workspace.open(precision)) {
            Matrix rows = workspace.matrix(2, 3).setAll(new double[] {1, 2, 3, 4, 5, 6});
            Matrix patches = PATCHES.gather(workspace, rows, workspace.buffer());
            assertThat(patches.toRows()).isDeepEqualTo(new double[][] {{3, 1}, {3, 3}, {6, 4}, {6, 6}});
            PATCHES.scatter(workspace, patches, rows);
            assertThat(rows.toArray()).containsExactly(2, 2, 12, 8, 5, 24);
        }
    }

    @Test
    void throwsWhenCoordinateOrShapeIsOutOfRange() {
        assertThatThrownBy(() -> new PatchIndices(3, 1, new int[] {3}))
                .hasMessageContaining("between 0 and 2, but was 3");
        try (Workspace workspace = Workspace.open(Precision.FLOAT32)) {
            assertThatThrownBy(() -> PATCHES.gather(workspace, workspace.matrix(2, 2), workspace.buffer()))
                    .hasMessageContaining("must be 2 x 3");
            assertThatThrownBy(() -> PATCHES.scatter(workspace, workspace.matrix(3, 2), workspace.matrix(2, 3)))
                    .hasMessageContaining("must be 4 x 2");
        }
    }
}
