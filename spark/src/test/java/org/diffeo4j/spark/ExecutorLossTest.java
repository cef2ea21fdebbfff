package org.diffeo4j.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.diffeo4j.internal.train.distributed.Partitions;
import org.junit.jupiter.api.Test;

/** Tests executor failure on a loopback cluster with a master, two workers and separate executor processes. */
class ExecutorLossTest {
    private static final int ROUND_COUNT = 20;

    @Test
    void fitProducesIdenticalModelWhenExecutorIsKilled() throws IOException, TimeoutException {
        FlowClassifier classifier = RingsDataset.configureFastFit(new FlowClassifier())
                .setInputCols("a", "b")
                .setRounds(ROUND_COUNT);
        byte[] expectedBytes =
                serializeModel(classifier.fit(RingsDataset.createTrainingData(TestSessions.getSharedSession())));
        TestSessions.getSharedSession().stop();

        try (SparkSession spark = startLocalCluster()) {
            Dataset<Row> trainingData = RingsDataset.createTrainingData(spark);
            Partitions<Row> partitions = new RddPartitions<>(trainingData.javaRDD(), () -> {});
            assertThat(partitions.parallelism()).isEqualTo(2);
            assertThat(partitions.<Integer>reduce((_, threadCount, _) -> threadCount, List::getFirst))
                    .isEqualTo(2);

            ExecutorKiller executorKiller = new ExecutorKiller();
            spark.sparkContext().addSparkListener(executorKiller);
            FlowClassificationModel model = classifier.fit(trainingData);
            spark.sparkContext().listenerBus().waitUntilEmpty();
            assertThat(executorKiller.jobAtLoss)
                    .as("the job during which the executor was removed")
                    .hasValueBetween(ExecutorKiller.KILL_AT_JOB, ROUND_COUNT);
            assertThat(serializeModel(model)).isEqualTo(expectedBytes);
            assertThat(RingsDataset.computeErrorRate(model.transform(RingsDataset.createTestData(spark))))
                    .isLessThan(0.02);
        }
    }

    private static SparkSession startLocalCluster() throws IOException {
        // Spark's launcher requires a distribution directory, although the class path below contains all of Spark.
        Path sparkHome = Path.of(System.getenv("SPARK_HOME"));
        Files.createDirectories(sparkHome.resolve("jars"));
        Files.writeString(sparkHome.resolve("RELEASE"), "");
        return TestSessions.createBuilder()
                .master("local-cluster[2, 2, 1024]")
                .config("spark.task.cpus", 2)
                // Wait for both executors to register before the session starts.
                .config("spark.cores.max", 4)
                .config("spark.scheduler.minRegisteredResourcesRatio", 1.0)
                .config("spark.scheduler.maxRegisteredResourcesWaitingTime", "300s")
                .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
                .config("spark.executor.extraClassPath", System.getProperty("java.class.path"))
                .config("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
                .config("spark.shuffle.io.maxRetries", 0)
                .config("spark.locality.wait", 0)
                .getOrCreate();
    }

    private static byte[] serializeModel(FlowClassificationModel stage) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        stage.model().save(out);
        return out.toByteArray();
    }

    /**
     * Kills an executor, which is a child of this process, at the start of a round. Its shard and shuffle files are
     * lost.
     */
    private static final class ExecutorKiller extends SparkListener {
        /** The first two jobs read the rows, and each later job is one round. */
        static final int KILL_AT_JOB = 5;

        final AtomicInteger jobAtLoss = new AtomicInteger();
        private int startedJobCount;
        private boolean killed;

        @Override
        public void onJobStart(SparkListenerJobStart event) {
            startedJobCount++;
        }

        @Override
        public void onTaskStart(SparkListenerTaskStart event) {
            if (startedJobCount >= KILL_AT_JOB && !killed) {
                killed = true;
                ProcessHandle.current().children().findFirst().ifPresent(ProcessHandle::destroyForcibly);
            }
        }

        @Override
        public void onExecutorRemoved(SparkListenerExecutorRemoved event) {
            jobAtLoss.compareAndSet(0, startedJobCount);
        }
    }
}
