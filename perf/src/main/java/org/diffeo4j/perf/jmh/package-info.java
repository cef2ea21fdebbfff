/** JMH benchmarks. */
@NullMarked
package org.diffeo4j.perf.jmh;

import org.jspecify.annotations.NullMarked;
