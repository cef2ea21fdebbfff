package org.diffeo4j.internal.train.flow;

import java.util.stream.IntStream;
import org.diffeo4j.internal.train.FlowStructure;
import org.diffeo4j.simd.PatchIndices;

/**
 * A half-open range of coordinates or channels. An invertible flow uses the leapfrog scheme: alternately, each half of
 * the coordinates moves along a field that depends only on the other half. Such a shear is the exact flow of its field,
 * so it is invertible.
 */
record CoordinateRange(int from, int to) {
    /** Returns the range of coordinates that step t reads. */
    static CoordinateRange getReadRange(FlowStructure structure, int t, int dimension) {
        if (!structure.invertible()) {
            return new CoordinateRange(0, dimension);
        }
        requireSplittableDimension(structure, dimension);
        return t % 2 == 0
                ? new CoordinateRange(0, (dimension + 1) / 2)
                : new CoordinateRange((dimension + 1) / 2, dimension);
    }

    static CoordinateRange getUpdateRange(FlowStructure structure, int t, int dimension) {
        return getReadRange(structure, t + 1, dimension);
    }

    static void requireSplittableDimension(FlowStructure structure, int dimension) {
        if (structure.invertible() && dimension < 2) {
            throw new IllegalArgumentException(
                    "an invertible flow needs at least 2 dimensions, but has " + dimension + "; add a dummy dimension");
        }
    }

    int getSize() {
        return to - from;
    }

    IntStream streamIndices() {
        return IntStream.range(from, to);
    }

    PatchIndices toPatches(int dimension) {
        return new PatchIndices(dimension, getSize(), streamIndices().toArray());
    }
}
