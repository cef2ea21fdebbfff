/** Gaussian processes, forecasts, and the experiments of Owhadi's talk. */
@NullMarked
package org.diffeo4j.perf.gp;

import org.jspecify.annotations.NullMarked;
