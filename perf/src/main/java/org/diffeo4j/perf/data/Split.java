package org.diffeo4j.perf.data;

import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/** The zero-based indices of the training rows and the test rows. */
public record Split(int[] train, int[] test) {
    /** Reads a line that lists the test rows. */
    static Split parse(String line, int rowCount) {
        BitSet testRows = new BitSet(rowCount);
        Arrays.stream(line.strip().split("\\s+")).mapToInt(Integer::parseInt).forEach(row -> {
            if (row < 0 || row >= rowCount) {
                throw new IllegalArgumentException(
                        "a split contains row " + row + ", but row indices must be from 0 to " + (rowCount - 1));
            }
            testRows.set(row);
        });
        return new Split(
                IntStream.range(0, rowCount).filter(row -> !testRows.get(row)).toArray(),
                testRows.stream().toArray());
    }
}
