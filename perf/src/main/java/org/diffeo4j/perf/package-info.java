/** The {@code perf/bench} command. */
@NullMarked
package org.diffeo4j.perf;

import org.jspecify.annotations.NullMarked;
