package org.diffeo4j.internal.settings;

/** The learners that a {@link Setting} can apply to. */
public enum LearnerType {
    FLOW_CLASSIFIER("flow classification"),
    FLOW_REGRESSOR("flow regression"),
    PAPER("the method paper"),
    GAUSSIAN_PROCESS("the method gp"),
    WARPED_GAUSSIAN_PROCESS("the method warped-gp"),
    KERNEL_FLOW("the method kernel-flow"),
    REGISTRATION("landmark registration"),
    FORECASTER("forecasting");

    private final String displayName;

    LearnerType(String displayName) {
        this.displayName = displayName;
    }

    public String getDisplayName() {
        return displayName;
    }
}
