package org.diffeo4j.perf.all;

/** The allowed exponent of an operation's time in the row count N, from the cost table in docs/performance.md. */
record Complexity(double exponent) {}
