/** Single-row classification latency, compared with LIBSVM and XGBoost4J. */
@NullMarked
package org.diffeo4j.perf.latency;

import org.jspecify.annotations.NullMarked;
