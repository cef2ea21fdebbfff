package org.diffeo4j.internal.train.flow;

import java.util.List;
import java.util.Set;
import org.diffeo4j.internal.store.Keyed;

/** A modification of the default hyperparameters. The search determines which ones reduce the validation loss. */
enum SearchCandidate implements Keyed {
    /** A smaller kernel scale, for targets with fine-scale structure. */
    SMALL_SCALE("FINE"),
    /** A larger kernel scale. */
    LARGE_SCALE("WIDE"),
    /** More steps with a kernel scale larger than the data's extent, for smooth targets in high dimensions. */
    GLOBAL_SCALE("BROAD"),
    /** No learned linear map or warp, for small datasets whose input metric is already informative. */
    FROZEN_LINEAR_MAP("RIGID"),
    /** As {@link #FROZEN_LINEAR_MAP}, on about the leading quarter of the principal components, for many correlated columns. */
    FROZEN_PCA("PRINCIPAL"),
    /** A linear map to about a quarter of the coordinates, which offsets the cost of twice as many control points. */
    REDUCED_DIMENSION("COMPACT"),
    /** The Gaussian kernel, whose tails are lighter than Matérn's. */
    GAUSSIAN_KERNEL("GAUSSIAN"),
    /** Stronger penalties, for noisy targets. */
    STRONG_REGULARIZATION("STIFF"),
    /** Weaker penalties, for targets with little noise. */
    WEAK_REGULARIZATION("SUPPLE"),
    /** One step with twice as many control points, which is smoother at the same cost. */
    SINGLE_STEP("SHALLOW"),
    /** Twice as many steps, for highly nonlinear targets. */
    EXTRA_STEPS("DEEP"),
    /** More input noise. */
    EXTRA_NOISE("NOISY"),
    /** A third of the iterations, which stops training before it overfits. */
    FEWER_ITERATIONS("BRIEF"),
    /** The second plausible scaling, for columns that may share one unit. */
    ALTERNATIVE_SCALING("RESCALED"),
    /** A higher learning rate for the linear map, for inputs with many irrelevant directions. */
    HIGH_LINEAR_LEARNING_RATE("EAGER");

    /** Sets of candidates that modify the same hyperparameter. */
    private static final List<Set<SearchCandidate>> CONFLICT_GROUPS = List.of(
            Set.of(SMALL_SCALE, LARGE_SCALE, GLOBAL_SCALE),
            Set.of(GLOBAL_SCALE, SINGLE_STEP, EXTRA_STEPS),
            Set.of(FROZEN_LINEAR_MAP, FROZEN_PCA, HIGH_LINEAR_LEARNING_RATE),
            Set.of(STRONG_REGULARIZATION, WEAK_REGULARIZATION),
            Set.of(SINGLE_STEP, REDUCED_DIMENSION));

    private final String key;

    SearchCandidate(String key) {
        this.key = key;
    }

    @Override
    public String getKey() {
        return key;
    }

    boolean conflictsWith(SearchCandidate other) {
        return CONFLICT_GROUPS.stream().anyMatch(group -> group.contains(this) && group.contains(other))
                || this == other;
    }
}
