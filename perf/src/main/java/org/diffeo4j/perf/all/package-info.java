/**
 * Benchmarks of every operation of every learner at two input sizes, relative to peak throughput, and of cold starts.
 */
@NullMarked
package org.diffeo4j.perf.all;

import org.jspecify.annotations.NullMarked;
