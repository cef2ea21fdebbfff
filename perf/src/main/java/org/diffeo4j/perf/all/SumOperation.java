package org.diffeo4j.perf.all;

import org.diffeo4j.perf.kernel.KernelWorkload;

/** The kinds of kernel sum that the benchmarked operations perform. */
enum SumOperation {
    FORWARD,
    GRADIENT,
    /** The gradient with respect to the rows only, not the control points or momenta. */
    INPUT_GRADIENT,
    /** The rows are the control points, so each pair is evaluated once. */
    SYMMETRIC_GRADIENT;

    Runnable toRunnable(KernelWorkload workload) {
        return switch (this) {
            case FORWARD -> workload::forward;
            case GRADIENT -> workload::computeGradient;
            case INPUT_GRADIENT -> workload::computeInputGradient;
            case SYMMETRIC_GRADIENT -> workload::computeSymmetricGradient;
        };
    }
}
