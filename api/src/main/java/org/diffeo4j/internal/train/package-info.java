/**
 * The trainer interface, and what all trainers share: progress, cancellation, validation scores and provenance. It may
 * import {@code dataset} and the packages before it.
 */
package org.diffeo4j.internal.train;
