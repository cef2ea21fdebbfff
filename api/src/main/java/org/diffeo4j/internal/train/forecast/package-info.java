/**
 * Delay embeddings, seasonality detection and autoregressions for forecasting. It may import {@code train} and the
 * packages before it, but no other learner.
 */
package org.diffeo4j.internal.train.forecast;
