/** Training on many rows, through the command line. */
@NullMarked
package org.diffeo4j.perf.large;

import org.jspecify.annotations.NullMarked;
