package org.diffeo4j.cli.option;

/** The values of {@code --method}. */
public enum MethodName {
    FLOW,
    PAPER,
    GP,
    WARPED_GP,
    KERNEL_FLOW;

    public boolean hasKernelHead() {
        return isGaussianProcess() || this == KERNEL_FLOW;
    }

    boolean isGaussianProcess() {
        return this == GP || this == WARPED_GP;
    }
}
