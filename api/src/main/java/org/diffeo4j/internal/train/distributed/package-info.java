/**
 * Trains a flow on partitioned rows, through interfaces that the Spark module implements. It may import {@code train}
 * and the packages before it, but no other learner except {@code train.flow}.
 */
package org.diffeo4j.internal.train.distributed;
