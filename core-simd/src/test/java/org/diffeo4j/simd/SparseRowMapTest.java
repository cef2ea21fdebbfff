package org.diffeo4j.simd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.within;

import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks sparse row maps against naive loops. */
class SparseRowMapTest {
    @ParameterizedTest
    @EnumSource
    void productsMatchNaiveLoops(Precision precision) {
        SplittableRandom random = new SplittableRandom(1);
        for (int width = 1; width <= 70; width += 3) {
            try (Workspace workspace = Workspace.open(precision, 1)) {
                double[] source = random.doubles(7L * width).toArray(),
                        target = random.doubles(5L * width).toArray();
                double[] expectedTarget = target.clone(),
                        expectedSource = source.clone(),
                        expectedDots = new double[40],
                        dots = new double[40];
                SparseRowMap map = new SparseRowMap(workspace, 7, 5);
                for (int term = 0; term < dots.length; term++) {
                    int sourceRow = random.nextInt(7), targetRow = random.nextInt(5);
                    double weight = random.nextGaussian();
                    map.addTerm(sourceRow, targetRow, weight);
                    for (int k = 0; k < width; k++) {
                        expectedTarget[targetRow * width + k] += weight * source[sourceRow * width + k];
                        expectedSource[sourceRow * width + k] += weight * target[targetRow * width + k];
                        expectedDots[term] += source[sourceRow * width + k] * target[targetRow * width + k];
                    }
                }
                Matrix sourceMatrix = workspace.matrix(7, width).setAll(source),
                        targetMatrix = workspace.matrix(5, width).setAll(target);
                map.computeWeightGradient(sourceMatrix, targetMatrix, dots);
                assertThat(dots).containsExactly(expectedDots, within(1e-4));
                map.apply(sourceMatrix, targetMatrix);
                assertThat(targetMatrix.toArray()).containsExactly(expectedTarget, within(1e-4));
                map.applyTranspose(targetMatrix.setAll(target), sourceMatrix);
                assertThat(sourceMatrix.toArray()).containsExactly(expectedSource, within(1e-4));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void interpolationClampsAboveAndSkipsNegativePositions(Precision precision) {
        try (Workspace workspace = Workspace.open(precision, 1)) {
            SparseRowMap map = new SparseRowMap(workspace, 4, 4);
            map.addInterpolation(1, 3, new float[] {0, 1.25f, 9, -1}, 4);
            Matrix target = workspace.matrix(4, 1);
            map.apply(workspace.matrix(4, 1).setAll(new double[] {100, 1, 2, 6}), target);
            assertThat(target.toArray()).containsExactly(1, 3, 6, 0);
            assertThatIndexOutOfBoundsException().isThrownBy(() -> map.addTerm(4, 0, 1));
        }
    }
}
