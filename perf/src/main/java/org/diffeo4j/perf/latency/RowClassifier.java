package org.diffeo4j.perf.latency;

/** A classifier that stores the test rows in its native input format, so that timings exclude conversion. */
@FunctionalInterface
interface RowClassifier {
    String predictLabel(int row);
}
