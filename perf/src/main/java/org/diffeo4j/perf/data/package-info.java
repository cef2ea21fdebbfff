/** Readers of the public data, which is not part of this repository. */
@NullMarked
package org.diffeo4j.perf.data;

import org.jspecify.annotations.NullMarked;
