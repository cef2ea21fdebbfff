package org.diffeo4j.internal.train.ensemble;

/** One kind of member, with its hyperparameters. Each fold trains one member of it. */
interface Preset {
    /** Returns the name that a model's settings show. */
    String name();

    boolean acceptsFeature(Feature feature);

    /** Returns how many evaluations in a row may fail to improve before its training stops. */
    int getMaxStalledEvaluations();

    /** Returns a preset that costs twice as much, and is usually more accurate. */
    Preset doubleCost();

    MemberTrainer createTrainer(MemberData data);
}
