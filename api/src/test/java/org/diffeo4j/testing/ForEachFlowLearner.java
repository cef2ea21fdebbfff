package org.diffeo4j.testing;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.diffeo4j.FlowBuilder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A test that runs once for each {@link LearnerFixture} that a {@link FlowBuilder} builds. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(
        value = LearnerFixture.class,
        names = {"FLOW", "PAPER", "REGRESSOR"})
public @interface ForEachFlowLearner {}
