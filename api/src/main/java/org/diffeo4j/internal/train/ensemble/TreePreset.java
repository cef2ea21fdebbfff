package org.diffeo4j.internal.train.ensemble;

/**
 * The hyperparameters of a member that is gradient-boosted trees. Sharp thresholds and exact rules cost a smooth flow
 * many control points, and cost trees one split.
 *
 * @param leafFactor a tree has this many leaves times the square root of the row count
 * @param gainNoise the standard deviation of the noise on a split's score, relative to that of a useless split
 */
record TreePreset(
        String name,
        double learningRate,
        int maxRoundCount,
        double leafFactor,
        double featureFraction,
        double ridge,
        double gainNoise)
        implements Preset {
    /** A round grows a tree for each class, so more classes than this would cost more than the flows. */
    static final int MAX_OUTPUT_COUNT = 12;

    static final TreePreset TREES = new TreePreset("trees", 0.055, 900, 0.25, 0.5, 1.5, 0.5);

    @Override
    public boolean acceptsFeature(Feature feature) {
        return feature.kind() != Feature.Kind.NUMBER_STATISTIC;
    }

    @Override
    public int getMaxStalledEvaluations() {
        return 1;
    }

    @Override
    public Preset doubleCost() {
        return new TreePreset(
                name + "+", learningRate / 1.5, maxRoundCount * 2, leafFactor * 1.3, featureFraction, ridge, gainNoise);
    }

    @Override
    public MemberTrainer createTrainer(MemberData data) {
        return new TreeMemberTrainer(this, data);
    }
}
