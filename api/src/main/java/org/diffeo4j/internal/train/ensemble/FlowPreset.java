package org.diffeo4j.internal.train.ensemble;

/**
 * The hyperparameters of a member that is column embeddings, a flow and a linear head. They were selected on the
 * out-of-fold loss of training rows.
 *
 * @param drawFactor a member draws this many rows times the square root of its row count
 * @param stepCount the flow's Euler steps; with 0 the member is additive
 * @param controlDistance the initial median distance between control points, in kernel scales
 * @param normalScoreWeight how far a number starts as its normal score, and not as its standardized value
 * @param noise the length of the random shift of each embedded row
 * @param dropout the probability that a row loses a feature
 * @param averagingWindow the fraction of the schedule over which the parameters are averaged
 * @param constantRateFraction the fraction of the schedule before the cosine decay of the learning rates
 */
record FlowPreset(
        String name,
        double drawFactor,
        int controlCount,
        int stepCount,
        double controlDistance,
        double normalScoreWeight,
        Rate directions,
        Rate scalarIncrements,
        Rate vectorIncrements,
        Rate categoryRows,
        Rate gates,
        Rate momenta,
        Rate offsets,
        Rate head,
        double noise,
        double dropout,
        double beta2,
        double averagingWindow,
        double constantRateFraction,
        boolean usesNumberStatistics)
        implements Preset {
    /** An AdamW learning rate and its weight decay. For the gates, the decay is a lasso penalty. */
    record Rate(double rate, double decay) {
        static final Rate FROZEN = new Rate(0, 0);
    }

    /** Linear in each number, with a coefficient for each category. It is the baseline that a model must match. */
    static final FlowPreset LINEAR = new FlowPreset(
            "linear",
            512,
            0,
            0,
            2.3,
            0,
            new Rate(0.03, 0.03),
            Rate.FROZEN,
            Rate.FROZEN,
            new Rate(0.02, 0.1),
            Rate.FROZEN,
            Rate.FROZEN,
            Rate.FROZEN,
            new Rate(0.03, 0.01),
            0,
            0,
            0.97,
            0.1,
            0.2,
            false);

    /** For weak signal: strong decay, noise and dropout. */
    static final FlowPreset NOISY = new FlowPreset(
            "noisy",
            2048,
            64,
            2,
            2.3,
            0.9,
            new Rate(0.016, 0.06),
            new Rate(0.13, 0.017),
            new Rate(0.007, 0.08),
            new Rate(0.0046, 1.0),
            new Rate(0.05, 0.06),
            new Rate(0.013, 0.35),
            new Rate(0.04, 0.04),
            new Rate(0.016, 0.016),
            0.32,
            0.03,
            0.965,
            0.03,
            0.9,
            true);

    /** For targets that the features nearly determine. */
    static final FlowPreset CLEAN = new FlowPreset(
            "clean",
            3072,
            64,
            2,
            2.6,
            0.75,
            new Rate(0.006, 0.03),
            new Rate(0.22, 0.011),
            new Rate(0.05, 0.23),
            new Rate(0.008, 0.7),
            new Rate(0.036, 0.02),
            new Rate(0.022, 0.09),
            new Rate(0.03, 0.035),
            new Rate(0.024, 0.016),
            0.09,
            0.004,
            0.977,
            0.09,
            0.27,
            false);

    static final FlowPreset DEEP = CLEAN.withSize("deep", 4608, 96, 4);

    /** Returns this preset with another name and size. */
    FlowPreset withSize(String newName, double newDrawFactor, int newControlCount, int newStepCount) {
        return new FlowPreset(
                newName,
                newDrawFactor,
                newControlCount,
                newStepCount,
                controlDistance,
                normalScoreWeight,
                directions,
                scalarIncrements,
                vectorIncrements,
                categoryRows,
                gates,
                momenta,
                offsets,
                head,
                noise,
                dropout,
                beta2,
                averagingWindow,
                constantRateFraction,
                usesNumberStatistics);
    }

    @Override
    public boolean acceptsFeature(Feature feature) {
        return usesNumberStatistics || feature.kind() != Feature.Kind.NUMBER_STATISTIC;
    }

    @Override
    public int getMaxStalledEvaluations() {
        return 3;
    }

    @Override
    public Preset doubleCost() {
        return withSize(name + "+", 1.5 * drawFactor, controlCount + 32, stepCount);
    }

    @Override
    public MemberTrainer createTrainer(MemberData data) {
        return new FlowMemberTrainer(this, data);
    }
}
