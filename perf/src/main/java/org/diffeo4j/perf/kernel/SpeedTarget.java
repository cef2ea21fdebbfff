package org.diffeo4j.perf.kernel;

import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.simd.Precision;

/** The target speedup over the fastest peer at a shape. */
record SpeedTarget(Shape shape, double forwardSpeedup, double gradientSpeedup) {
    static List<SpeedTarget> listAll() {
        List<SpeedTarget> targets = new ArrayList<>(List.of(
                new SpeedTarget(Shape.forDimension(4), 2, 4),
                new SpeedTarget(Shape.forDimension(16), 1.7, 3),
                new SpeedTarget(Shape.forDimension(100), 1.35, 1.7),
                new SpeedTarget(Shape.forDimension(784), 1.1, 1),
                new SpeedTarget(new Shape(20_000, 1024, 16, Precision.FLOAT64), 1.7, 2)));
        // Sizes that are not multiples of the vector or tile width must not be disproportionately slow.
        for (int dimension : new int[] {3, 7, 33, 250}) {
            for (int controlCount : new int[] {100, 1000}) {
                targets.add(createParityTarget(
                        new Shape(dimension < 250 ? 20_000 : 4000, controlCount, dimension, Precision.FLOAT32)));
            }
        }
        return targets;
    }

    static SpeedTarget of(Shape shape) {
        return listAll().stream()
                .filter(target -> target.shape.equals(shape))
                .findFirst()
                .orElse(createParityTarget(shape));
    }

    double getSpeedup(Pass pass) {
        return pass == Pass.FORWARD ? forwardSpeedup : gradientSpeedup;
    }

    private static SpeedTarget createParityTarget(Shape shape) {
        return new SpeedTarget(shape, 1, 1);
    }
}
