/** Timing, statistics, subprocess and output utilities shared by the benchmarks. */
@NullMarked
package org.diffeo4j.perf.support;

import org.jspecify.annotations.NullMarked;
