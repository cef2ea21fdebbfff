package org.diffeo4j.spark;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterators;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.spark.HashPartitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.storage.StorageLevel;
import org.diffeo4j.internal.train.distributed.Partitions;
import scala.Function1;
import scala.Tuple2;

/**
 * Runs the library's tasks on an RDD, and merges in a fixed order so that the loss of an executor does not change the
 * result.
 */
record RddPartitions<T>(JavaRDD<T> rdd, Runnable releaseAction) implements Partitions<T> {
    /** The maximum number of results that one task, or the driver, merges. */
    private static final int FAN_IN = 8;

    /** Pairs bytes with the key that determines their merge order. */
    private static Tuple2<Long, byte[]> withSortKey(long sortKey, byte[] bytes) {
        return new Tuple2<>(sortKey, bytes);
    }

    @Override
    public int getPartitionCount() {
        return rdd.getNumPartitions();
    }

    @Override
    public int parallelism() {
        double cpusPerTask = getSparkContext().getConf().getDouble("spark.task.cpus", 1);
        return Math.max(1, (int) (getSparkContext().defaultParallelism() / cpusPerTask));
    }

    @Override
    public <R extends Serializable> R reduce(int startPartition, int endPartition, Task<T, R> task, Merger<R> merge) {
        Broadcast<byte[]> broadcastTask = getSparkContext().broadcast(JavaSerialization.serialize(task));
        try {
            JavaRDD<Tuple2<Long, byte[]>> partitionResults = rdd.mapPartitionsWithIndex(
                    (partition, items) -> {
                        R result = runTask(JavaSerialization.deserialize(broadcastTask.value()), partition, items);
                        return List.of(withSortKey(partition - startPartition, JavaSerialization.serialize(result)))
                                .iterator();
                    },
                    false);
            JavaRDD<Tuple2<Long, byte[]>> results = partitionResults.wrapRDD(
                    PartitionPruningRDD.create(partitionResults.rdd(), (Function1<Object, Object> & Serializable)
                            index -> startPartition <= (int) index && (int) index < endPartition));
            for (int resultCount = endPartition - startPartition; resultCount > FAN_IN; ) {
                resultCount = Math.ceilDiv(resultCount, FAN_IN);
                results = results.groupBy(result -> (int) (result._1() / FAN_IN), resultCount)
                        .map(group ->
                                withSortKey(group._1(), JavaSerialization.serialize(mergeResults(group._2(), merge))));
            }
            return mergeResults(results.collect(), merge);
        } catch (Exception exception) {
            // Scala throws the checked SparkException without declaring it.
            if (exception.getCause() instanceof IllegalArgumentException cause) {
                throw new IllegalArgumentException(cause.getMessage(), exception);
            }
            throw exception;
        } finally {
            broadcastTask.unpersist(false);
        }
    }

    @Override
    public Partitions<byte[]> shuffleToShards(int shardCount, Task<T, Iterator<ShuffleBlock>> partitioner) {
        Broadcast<byte[]> broadcastTask = getSparkContext().broadcast(JavaSerialization.serialize(partitioner));
        JavaRDD<Tuple2<Integer, Tuple2<Long, byte[]>>> blocks = rdd.mapPartitionsWithIndex(
                (partition, items) -> {
                    Iterator<ShuffleBlock> partitionBlocks =
                            runTask(JavaSerialization.deserialize(broadcastTask.value()), partition, items);
                    AtomicLong nextSortKey = new AtomicLong((long) partition << 40);
                    return toStream(partitionBlocks)
                            .map(block -> new Tuple2<>(
                                    block.shard(), withSortKey(nextSortKey.getAndIncrement(), block.bytes())))
                            .iterator();
                },
                false);
        JavaRDD<byte[]> shardRdd = JavaPairRDD.fromJavaRDD(blocks)
                .partitionBy(new HashPartitioner(shardCount))
                .values()
                .mapPartitions(parts ->
                        List.of(concatenate(sortByKey(toStream(parts)))).iterator())
                .setName("diffeo4j shards")
                .persist(StorageLevel.MEMORY_AND_DISK());
        return new RddPartitions<>(shardRdd, () -> {
            shardRdd.unpersist(false);
            broadcastTask.unpersist(false);
        });
    }

    @Override
    public void close() {
        releaseAction.run();
    }

    private JavaSparkContext getSparkContext() {
        return JavaSparkContext.fromSparkContext(rdd.context());
    }

    @SuppressWarnings("deprecation") // Spark 4.2 has cpus(), but not its replacement.
    private static <T, R> R runTask(Task<T, R> task, int partition, Iterator<T> items) {
        return task.run(partition, TaskContext.get().cpus(), items);
    }

    private static <R> R mergeResults(Iterable<Tuple2<Long, byte[]>> results, Merger<R> merge) {
        return merge.apply(sortByKey(toStream(results.iterator())).stream()
                .map(JavaSerialization::<R>deserialize)
                .toList());
    }

    private static List<byte[]> sortByKey(Stream<Tuple2<Long, byte[]>> parts) {
        return parts.sorted(Comparator.comparing(Tuple2::_1)).map(Tuple2::_2).toList();
    }

    private static byte[] concatenate(List<byte[]> parts) {
        ByteBuffer buffer =
                ByteBuffer.allocate(parts.stream().mapToInt(part -> part.length).sum());
        parts.forEach(buffer::put);
        return buffer.array();
    }

    private static <E> Stream<E> toStream(Iterator<E> items) {
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(items, 0), false);
    }
}
