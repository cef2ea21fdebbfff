/**
 * Spark ML stages: estimators that train flows on a cluster, and models that score a DataFrame with a classifier or
 * regressor.
 */
@NullMarked
package org.diffeo4j.spark;

import org.jspecify.annotations.NullMarked;
