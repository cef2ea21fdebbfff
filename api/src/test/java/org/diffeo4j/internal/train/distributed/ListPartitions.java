package org.diffeo4j.internal.train.distributed;

import java.io.ByteArrayOutputStream;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** In-memory partitions whose tasks run on the calling thread. */
public record ListPartitions<T>(List<List<T>> items, int parallelism) implements Partitions<T> {
    @Override
    public int getPartitionCount() {
        return items.size();
    }

    @Override
    public <R extends Serializable> R reduce(int first, int end, Task<T, R> task, Merger<R> merge) {
        return merge.apply(
                IntStream.range(first, end).mapToObj(k -> runTask(task, k)).toList());
    }

    @Override
    public Partitions<byte[]> shuffleToShards(int shardCount, Task<T, Iterator<ShuffleBlock>> partitioner) {
        List<ByteArrayOutputStream> bytes =
                Stream.generate(ByteArrayOutputStream::new).limit(shardCount).toList();
        for (int k = 0; k < getPartitionCount(); k++) {
            runTask(partitioner, k)
                    .forEachRemaining(block -> bytes.get(block.shard()).writeBytes(block.bytes()));
        }
        return new ListPartitions<>(
                bytes.stream().map(shard -> List.of(shard.toByteArray())).toList(), parallelism);
    }

    @Override
    public void close() {}

    private <R> R runTask(Task<T, R> task, int partition) {
        return task.run(partition, 1, items.get(partition).iterator());
    }
}
