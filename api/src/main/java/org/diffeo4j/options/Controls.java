package org.diffeo4j.options;

/** The strategy that selects a flow's initial control points from the training rows. */
public enum Controls {
    /** Uniform random sampling. */
    RANDOM,
    /** Stratified sampling, with equal counts from each class or from each range of the target. */
    BY_CLASS,
    /** k-means++ seeding: probability is proportional to the squared distance from the nearest selected row. */
    KMEANS_PLUS_PLUS
}
