/**
 * Applies a fitted chain to tables: outputs, inverses, derivatives and samples. It may import {@code layer} and the
 * packages before it.
 */
package org.diffeo4j.internal.predict;
