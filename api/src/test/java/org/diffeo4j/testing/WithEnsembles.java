package org.diffeo4j.testing;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.provider.MethodSource;

/** Adds the ensembles to a {@link ForEachLearner} test. Their fits take seconds, so not every test has them. */
@Retention(RetentionPolicy.RUNTIME)
@MethodSource("org.diffeo4j.testing.LearnerFixture#selectEnsembles")
public @interface WithEnsembles {}
