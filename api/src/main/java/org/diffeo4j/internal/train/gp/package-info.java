/**
 * Trains Gaussian processes, their warps, kernel heads and Kernel Flows. It may import {@code train} and the packages
 * before it, but no other learner.
 */
package org.diffeo4j.internal.train.gp;
