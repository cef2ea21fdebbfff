package org.diffeo4j.perf.spark;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.diffeo4j.perf.support.Markdown;

/** Records the duration and transferred bytes of a fit's Spark jobs, which run sequentially. */
final class JobMetricsListener extends SparkListener {
    private record JobMetrics(long startMillis, long endMillis, long shuffledBytes, long resultBytes) {}

    private final List<JobMetrics> jobs = new ArrayList<>();
    private long startMillis;
    private long shuffledBytes;
    private long resultBytes;

    @Override
    public synchronized void onJobStart(SparkListenerJobStart job) {
        startMillis = job.time();
        shuffledBytes = 0;
        resultBytes = 0;
    }

    @Override
    public synchronized void onTaskEnd(SparkListenerTaskEnd task) {
        shuffledBytes += task.taskMetrics().shuffleWriteMetrics().bytesWritten();
        resultBytes += task.taskMetrics().resultSize();
    }

    @Override
    public synchronized void onJobEnd(SparkListenerJobEnd job) {
        jobs.add(new JobMetrics(startMillis, job.time(), shuffledBytes, resultBytes));
    }

    /** The last {@code roundCount} jobs are the training rounds, and the two jobs before them scan the rows. */
    synchronized void printReport(int roundCount) {
        int firstRoundIndex = jobs.size() - roundCount, laterRoundCount = Math.max(1, roundCount - 1);
        JobMetrics samplingJob = jobs.get(firstRoundIndex - 1),
                firstRound = jobs.get(firstRoundIndex),
                lastRound = jobs.getLast();
        Markdown.printHeader("part", "seconds", "MB shuffled", "MB to the driver");
        printJob("counting", jobs.get(firstRoundIndex - 2));
        printJob("the sample", samplingJob);
        Markdown.printRow("the search, on the driver", (firstRound.startMillis - samplingJob.endMillis) / 1e3, 0, 0);
        printJob("packing, and the first round", firstRound);
        printJob(
                "each later round",
                new JobMetrics(
                        0,
                        (lastRound.endMillis - firstRound.endMillis) / laterRoundCount,
                        lastRound.shuffledBytes,
                        lastRound.resultBytes));
    }

    private static void printJob(String phase, JobMetrics job) {
        Markdown.printRow(
                phase, (job.endMillis - job.startMillis) / 1e3, job.shuffledBytes / 1e6, job.resultBytes / 1e6);
    }
}
