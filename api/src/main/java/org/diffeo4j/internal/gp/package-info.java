/**
 * The linear algebra of Gaussian processes: covariances, criteria and conditioning. It may import {@code gp.expression}
 * and the packages before it.
 */
package org.diffeo4j.internal.gp;
