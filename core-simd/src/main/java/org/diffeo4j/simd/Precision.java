package org.diffeo4j.simd;

/** The IEEE 754 floating-point type of a matrix's elements. */
public enum Precision {
    /** Single precision: Java's {@code float}. */
    FLOAT32(Float.BYTES),
    /** Double precision: Java's {@code double}. */
    FLOAT64(Double.BYTES);

    private final int bytes;

    Precision(int bytes) {
        this.bytes = bytes;
    }

    /** Returns the size of one element in bytes: 4 or 8. */
    public int bytes() {
        return bytes;
    }
}
