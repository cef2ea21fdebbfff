/**
 * Trains a flow on minibatches: hyperparameter search, the final run, checkpoints and warm starts. It may import
 * {@code train} and the packages before it, but no other learner.
 */
package org.diffeo4j.internal.train.flow;
