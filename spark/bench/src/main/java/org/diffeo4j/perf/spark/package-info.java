/** Training and scoring on an embedded Spark. */
@NullMarked
package org.diffeo4j.perf.spark;

import org.jspecify.annotations.NullMarked;
