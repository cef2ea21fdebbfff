package org.diffeo4j.internal.train.distributed;

/**
 * The settings of a distributed fit, where 0 selects any of the first three automatically from the data and the
 * cluster.
 *
 * @param workerCount the number of model replicas trained in parallel
 * @param roundCount the number of times that the replicas are averaged
 * @param sampleRowCount the approximate maximum number of rows collected on the driver
 * @param fullBatchSteps the number of full-batch L-BFGS steps after the last round
 */
public record DistributedTrainingConfig(int workerCount, int roundCount, int sampleRowCount, int fullBatchSteps) {}
