package org.diffeo4j.simd;

/** Thrown when a coordinate of a point is NaN or infinite. */
public final class NonFiniteException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    public NonFiniteException(String message) {
        super(message);
    }
}
