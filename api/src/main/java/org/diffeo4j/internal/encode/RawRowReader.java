package org.diffeo4j.internal.encode;

/** A thread-safe source of rows of raw values for an {@link Encoder}. */
@FunctionalInterface
public interface RawRowReader {
    void readRow(int rowIndex, double[] raw);
}
