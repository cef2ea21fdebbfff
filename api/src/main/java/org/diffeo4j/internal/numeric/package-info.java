/**
 * Principal components, eigenvalue estimates, whitening, distances and control point selection. It may import
 * {@code encode} and the packages before it.
 */
package org.diffeo4j.internal.numeric;
