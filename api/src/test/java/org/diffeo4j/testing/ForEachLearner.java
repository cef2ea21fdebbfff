package org.diffeo4j.testing;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A test that runs once for each {@link LearnerFixture} but the ensembles, which {@link WithEnsembles} adds. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(value = LearnerFixture.class, mode = EnumSource.Mode.MATCH_NONE, names = "ENSEMBLE.*")
public @interface ForEachLearner {}
