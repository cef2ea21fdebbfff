/** Profiling, thread scaling and throughput relative to the hardware peak. */
@NullMarked
package org.diffeo4j.perf.profile;

import org.jspecify.annotations.NullMarked;
