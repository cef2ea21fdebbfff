/** Test errors compared with those of Younes's paper and of scikit-learn. */
@NullMarked
package org.diffeo4j.perf.accuracy;

import org.jspecify.annotations.NullMarked;
