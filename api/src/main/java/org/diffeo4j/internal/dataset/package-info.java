/**
 * Validated training rows: scanning, sampling, folds, windows and minibatches. It may import {@code stage} and the
 * packages before it.
 */
package org.diffeo4j.internal.dataset;
