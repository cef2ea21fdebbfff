package org.diffeo4j.internal.gp;

import java.io.Serial;

/** Thrown when a kernel matrix has no Cholesky factorization, even with the maximum jitter. */
public final class IndefiniteKernelException extends IllegalArgumentException {
    @Serial
    private static final long serialVersionUID = 1;

    IndefiniteKernelException() {
        super("the kernel's matrix is not finite and positive definite on these rows, even with jitter;"
                + " check the kernel's formula, and that its scales suit the inputs");
    }
}
