/** Benchmarks of the kernel sum and of matrix products. */
@NullMarked
package org.diffeo4j.perf.kernel;

import org.jspecify.annotations.NullMarked;
