package org.diffeo4j.pde;

import java.util.Arrays;

/** An immutable linear measurement: the mean of a function over grid cells with zero-based, row-major indices. */
public final class Measurement {
    final int[] cells;

    private Measurement(int[] cells) {
        if (cells.length == 0 || Arrays.stream(cells).anyMatch(cell -> cell < 0)) {
            throw new IllegalArgumentException(
                    "cells must be one or more non-negative indices, but was " + Arrays.toString(cells));
        }
        this.cells = cells;
    }

    /**
     * Returns the measurement of the value at one cell.
     *
     * @throws IllegalArgumentException if {@code cell} is negative
     */
    public static Measurement at(int cell) {
        return average(cell);
    }

    /**
     * Returns the measurement of the mean over the given cells. A repeated index counts each time.
     *
     * @throws IllegalArgumentException if there is no index, or an index is negative
     */
    public static Measurement average(int... cells) {
        return new Measurement(cells.clone());
    }

    /** Returns a copy of the cell indices. */
    public int[] cells() {
        return cells.clone();
    }

    /**
     * Applies this measurement to a function. The result is NaN if a measured value is NaN.
     *
     * @throws IndexOutOfBoundsException if a cell index is not less than {@code function.length}
     */
    public double of(double[] function) {
        return Arrays.stream(cells).mapToDouble(cell -> function[cell]).sum() / cells.length;
    }
}
