package org.diffeo4j.internal.numeric;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A hash key that compares coordinates by value, for detecting duplicate rows. */
public record PointKey(double[] coordinates) {
    public PointKey {
        // Adding 0 turns -0 into 0.
        coordinates = Arrays.stream(coordinates).map(x -> x + 0.0).toArray();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PointKey point && Arrays.equals(coordinates, point.coordinates);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(coordinates);
    }
}
