package org.diffeo4j.blas;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Links the float32 and float64 variants of a BLAS or LAPACK routine as one method handle. */
final class RoutineLinker {
    // The values of the enums in cblas.h and lapacke.h.
    static final int ROW_MAJOR = 101;
    static final int COLUMN_MAJOR = 102;
    static final int LOWER = 122;
    static final int NON_UNIT = 131;
    static final int LEFT = 141;
    static final int RIGHT = 142;
    private static final int NO_TRANSPOSE = 111;
    private static final int TRANSPOSE = 112;

    private RoutineLinker() {}

    static int getTransposeFlag(boolean transposed) {
        return transposed ? TRANSPOSE : NO_TRANSPOSE;
    }

    /**
     * Returns a handle whose additional first argument is true for float32, and whose real scalars are doubles.
     *
     * @param name the symbol, with {@code ?} for the precision prefix
     * @param signature a type code per argument, a colon, and the result's type code if any: {@code i} for an int,
     *     {@code c} for a char, {@code r} for a real and {@code p} for a pointer
     */
    static MethodHandle link(String name, String signature) {
        NativeLibrary library = NativeLibrary.load();
        MethodHandle float64Handle =
                library.linkFunction(name.replace('?', 'd'), parseSignature(signature, JAVA_DOUBLE));
        MethodHandle float32Handle =
                library.linkFunction(name.replace('?', 's'), parseSignature(signature, JAVA_FLOAT));
        return MethodHandles.guardWithTest(
                MethodHandles.identity(boolean.class),
                MethodHandles.dropArguments(
                        MethodHandles.explicitCastArguments(float32Handle, float64Handle.type()), 0, boolean.class),
                MethodHandles.dropArguments(float64Handle, 0, boolean.class));
    }

    private static FunctionDescriptor parseSignature(String signature, MemoryLayout realLayout) {
        int colonIndex = signature.indexOf(':');
        MemoryLayout[] arguments = new MemoryLayout[colonIndex];
        for (int i = 0; i < colonIndex; i++) {
            arguments[i] = getLayout(signature.charAt(i), realLayout);
        }
        return signature.endsWith(":")
                ? FunctionDescriptor.ofVoid(arguments)
                : FunctionDescriptor.of(getLayout(signature.charAt(colonIndex + 1), realLayout), arguments);
    }

    private static MemoryLayout getLayout(char typeCode, MemoryLayout realLayout) {
        return switch (typeCode) {
            case 'i' -> JAVA_INT;
            case 'c' -> JAVA_BYTE;
            case 'r' -> realLayout;
            case 'p' -> ADDRESS;
            default -> throw new IllegalArgumentException("typeCode must be i, c, r or p, but was " + typeCode);
        };
    }
}
