package org.diffeo4j.internal.train.distributed;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;

/**
 * A partitioned, distributed collection, which is the only cluster interface that training uses.
 *
 * <p>Tasks are stateless, so they can be retried on any machine. An {@link IllegalArgumentException} thrown by a task
 * is propagated to the caller with that type.
 */
public interface Partitions<T> extends AutoCloseable {
    /** A computation on one partition that uses at most {@code threadCount} threads. */
    @FunctionalInterface
    interface Task<T, R> extends Serializable {
        R run(int partition, int threadCount, Iterator<T> items);
    }

    /** Merges the results of adjacent partitions, given in partition order. Inputs may be results of earlier merges. */
    @FunctionalInterface
    interface Merger<R> extends Serializable {
        R apply(List<R> results);
    }

    /** Serialized data addressed to a shard. */
    record ShuffleBlock(int shard, byte[] bytes) {}

    /** Returns the number of partitions, which is at least 1. */
    int getPartitionCount();

    /** Returns how many tasks can run at once. */
    int parallelism();

    /**
     * Runs {@code task} on the partitions in [firstPartition, endPartition), and merges the results with
     * {@code merger}.
     */
    <R extends Serializable> R reduce(int firstPartition, int endPartition, Task<T, R> task, Merger<R> merger);

    default <R extends Serializable> R reduce(Task<T, R> task, Merger<R> merger) {
        return reduce(0, getPartitionCount(), task, merger);
    }

    /**
     * Returns {@code shardCount} new partitions, which are cached until closed. Each has one item: the concatenated
     * bytes of its blocks, ordered by source partition.
     */
    Partitions<byte[]> shuffleToShards(int shardCount, Task<T, Iterator<ShuffleBlock>> blockProducer);

    @Override
    void close();
}
