package org.diffeo4j.internal.train.distributed;

import static org.diffeo4j.internal.settings.SettingCatalog.BATCH_SIZE;
import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.LEARNING_RATE;
import static org.diffeo4j.internal.settings.SettingCatalog.MEMORY_LIMITS;

import java.io.Serializable;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.flow.FlowHyperparameters;

/**
 * The division of a distributed final run into rounds. In each round, every worker runs several steps on a separate
 * shard.
 *
 * <p>Averaging K workers reduces the variance, but does not increase the distance covered. Each worker therefore
 * samples 1/√K of a local run's rows rather than 1/K, and the reduction is split between the step count and the batch
 * size.
 *
 * @param stepCount the total number of steps per worker
 * @param momentum the coefficient of {@link RoundMomentum}
 */
record RoundSchedule(
        int workerCount,
        int shardCount,
        int roundCount,
        int stepCount,
        int batchSize,
        double learningRate,
        double momentum)
        implements Serializable {
    private static final int MIN_ROWS_PER_WORKER = 20_000;
    private static final int MAX_WORKERS = 32;

    /** With more workers, reducing the step count loses accuracy, so only the batch size is reduced. */
    private static final int MAX_WORKERS_FOR_STEP_REDUCTION = 8;

    private static final int MIN_BATCH_SIZE = 48;

    /** The states of few workers drift apart less than those of many, so they are averaged less often. */
    private static final int ROUNDS_PER_WORKER = 10;

    private static final int DEFAULT_ROUND_COUNT = 32;
    private static final int MIN_STEPS_PER_ROUND = 25;
    private static final int MAX_STEPS_PER_ROUND = 1000;

    private static final double MOMENTUM = 0.75;

    /** With fewer rounds the momentum cannot accumulate and decay, so its coefficient is reduced. */
    private static final int ROUNDS_FOR_FULL_MOMENTUM = 16;

    /** Derives the schedule from the hyperparameters of a local run. Values set by the caller take precedence. */
    static RoundSchedule of(
            DistributedTrainingConfig config,
            int slotCount,
            long rowCount,
            int rowBytes,
            FlowHyperparameters hyperparameters,
            Settings settings) {
        int workerCount = config.workerCount() > 0
                ? config.workerCount()
                : Math.clamp(rowCount / MIN_ROWS_PER_WORKER, 1, Math.min(slotCount, MAX_WORKERS));
        int shardCount = workerCount
                * Math.toIntExact(Math.ceilDiv(
                        rowCount * rowBytes,
                        workerCount * settings.get(MEMORY_LIMITS).windowBytes()));
        double stepDivisor = Math.pow(Math.min(workerCount, MAX_WORKERS_FOR_STEP_REDUCTION), 0.25),
                batchDivisor = Math.sqrt(workerCount) / stepDivisor;
        int stepCount = settings.isSet(ITERATIONS)
                ? settings.get(ITERATIONS)
                : (int) Math.ceil(hyperparameters.iterations() / stepDivisor);
        int batchSize = settings.isSet(BATCH_SIZE)
                ? settings.get(BATCH_SIZE)
                : Math.max(MIN_BATCH_SIZE, (int) Math.round(hyperparameters.batchSize() / batchDivisor));
        long defaultRoundCount = workerCount == 1
                ? 1
                : Math.clamp(
                        stepCount / MIN_STEPS_PER_ROUND,
                        1,
                        Math.min(DEFAULT_ROUND_COUNT, ROUNDS_PER_WORKER * workerCount));
        defaultRoundCount =
                Math.max(defaultRoundCount, workerCount == 1 ? 1 : Math.ceilDiv(stepCount, MAX_STEPS_PER_ROUND));
        if (shardCount > workerCount) {
            // Use enough rounds that no shard is read twice in one round while other shards are unread.
            defaultRoundCount = Math.max(
                    defaultRoundCount, Math.ceilDiv((long) stepCount * batchSize, Math.ceilDiv(rowCount, shardCount)));
        }
        int roundCount = Math.clamp(config.roundCount() > 0 ? config.roundCount() : defaultRoundCount, 1, stepCount);
        double momentum = workerCount == 1 ? 0 : MOMENTUM * Math.min(1, (roundCount - 1.0) / ROUNDS_FOR_FULL_MOMENTUM);
        // The learning rate scales with the square root of the total batch size, and momentum multiplies it by 1 / (1 -
        // momentum).
        double learningRateFactor =
                Math.min(1, (1 - momentum) * Math.sqrt((double) workerCount * batchSize / hyperparameters.batchSize()));
        double learningRate = settings.isSet(LEARNING_RATE)
                ? settings.get(LEARNING_RATE)
                : learningRateFactor * hyperparameters.learningRate();
        return new RoundSchedule(workerCount, shardCount, roundCount, stepCount, batchSize, learningRate, momentum);
    }

    int getFirstStep(int round) {
        return (int) ((long) stepCount * round / roundCount);
    }

    int getFirstShard(int round) {
        return (int) ((long) round * workerCount % shardCount);
    }
}
