/**
 * Trains a classifier with Younes's Algorithm 1. It may import {@code train} and the packages before it, but no other
 * learner.
 */
package org.diffeo4j.internal.train.paper;
