package org.diffeo4j;

import java.util.List;
import org.diffeo4j.data.Input;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.predict.Scorer;
import org.diffeo4j.simd.RowFunction;
import org.jspecify.annotations.Nullable;

/**
 * Scores single rows in microseconds on the calling thread, without allocation, locking or native calls. It holds a few
 * kilobytes of scratch memory and is not thread-safe.
 *
 * <p>An array or memory segment holds one finite value per input for each row, in the predictor's column order. A
 * segment is in native byte order and needs no alignment. For text or missing values, use {@link #row}. A prediction
 * throws {@link IllegalArgumentException} if an input or output has the wrong length, a value is NaN or infinite, an
 * array or segment is passed to a model with a text input, or a {@link Row} belongs to another model.
 */
public abstract sealed class RowPredictor permits ClassifierModel.Predictor, RegressorModel.Predictor {
    /** C2 compiles a method after about 15,000 calls. */
    private static final int MIN_WARMUP_CALLS = 20_000;

    /** After the minimum call count, warm-up ends when the batch time has not improved for this long. */
    private static final long STEADY_STATE_NANOS = 400_000_000;

    private static final long MAX_WARMUP_NANOS = 10_000_000_000L;

    /** Receives array and segment arguments, so that the caller's {@link #row()} is not overwritten. */
    final Row scratchRow;

    private final Encoder encoder;
    private final RowFunction rowMap;
    private final Row row;
    private final double[] outputs;

    RowPredictor(Scorer scorer, @Nullable List<String> columnNames) {
        encoder = scorer.getEncoder();
        List<String> names = columnNames != null
                ? columnNames
                : encoder.getInputs().stream().map(Input::name).toList();
        scratchRow = new Row(encoder, names);
        row = new Row(encoder, names);
        rowMap = scorer.createRowMap();
        outputs = new double[scorer.getOutputDimension()];
    }

    /** Returns this predictor's reusable input row. Every call returns the same instance. */
    public final Row row() {
        return row;
    }

    /**
     * Predicts synthetic rows until the JIT compiler reaches a steady state, which typically takes 1 to 2 seconds and
     * stops after about 10. Compiled code is shared, so one call also warms up all current and future predictors of
     * similar models in this JVM.
     */
    public final void warmUp() {
        long startNanos = System.nanoTime(), lastImprovementNanos = startNanos, minBatchNanos = Long.MAX_VALUE;
        for (int callCount = 0; ; ) {
            long batchStartNanos = System.nanoTime();
            for (int i = 0; i < 100; i++) {
                scratchRow.setSyntheticValues(callCount++);
                runWarmupPredictions(scratchRow);
            }
            long nowNanos = System.nanoTime();
            if (nowNanos - batchStartNanos < 0.9 * minBatchNanos || callCount < MIN_WARMUP_CALLS) {
                minBatchNanos = Math.min(minBatchNanos, nowNanos - batchStartNanos);
                lastImprovementNanos = nowNanos;
            }
            if (nowNanos - lastImprovementNanos > STEADY_STATE_NANOS || nowNanos - startNanos > MAX_WARMUP_NANOS) {
                return;
            }
        }
    }

    /** Calls each type of prediction method on a row. */
    abstract void runWarmupPredictions(Row sample);

    /** Returns the chain's outputs, in an array that the next call reuses. */
    final double[] computeOutputs(Row input) {
        rowMap.apply(input.getRawValues(encoder), outputs);
        return outputs;
    }

    static void requireLength(int actual, int expected) {
        if (actual != expected) {
            throw new IllegalArgumentException("the output array length must be " + expected + ", not " + actual);
        }
    }
}
