package org.diffeo4j.internal.dataset;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.diffeo4j.data.RowStore;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.util.SizeLimits;
import org.jspecify.annotations.Nullable;

/** Validates all training rows in one pass, and collects the statistics that a sample cannot provide. */
public final class DatasetScanner implements Serializable {
    private static final long serialVersionUID = 1;
    private static final double MAX_SCALED_WEIGHT = 0x1p64;

    private final @Nullable String labelColumn;
    private final long baseRowIndex;
    private final HashMap<String, double[]> totalWeightByLabel = new HashMap<>();
    private final HashMap<String, Long> firstRowByLabel = new HashMap<>();
    private long scannedRowCount;
    private long weightedRowCount;
    private double weightScale;

    /**
     * Creates a scanner whose row indices start at {@code baseRowIndex}. {@code labelColumn} is null for regression.
     */
    DatasetScanner(@Nullable String labelColumn, long baseRowIndex) {
        this.labelColumn = labelColumn;
        this.baseRowIndex = baseRowIndex;
    }

    /** Scans all of {@code store}, passing each chunk to {@code sampler} and {@code chunkConsumer} as well. */
    DatasetScanner(
            RowStore store,
            TrainingSchema schema,
            @Nullable String labelColumn,
            ReservoirSampler sampler,
            Consumer<Table> chunkConsumer) {
        this(labelColumn, 0);
        store.forEachChunk(chunkConsumer.andThen(chunk -> {
            long firstRow = getNextRowIndex();
            sampler.addChunk(chunk, scanChunk(chunk, schema), firstRow);
        }));
        getFirstRowIndices().forEach(sampler::includeRow);
        requireWeightedRows();
    }

    /** Returns the number of rows with a positive weight. */
    public long getWeightedRowCount() {
        return weightedRowCount;
    }

    /** Returns the labels of the rows with a positive weight. For regression, the only label is the empty string. */
    public Set<String> getLabels() {
        return totalWeightByLabel.keySet();
    }

    /** Returns the first row of each label. */
    LongStream getFirstRowIndices() {
        return firstRowByLabel.values().stream().mapToLong(Long::longValue);
    }

    long getNextRowIndex() {
        return baseRowIndex + scannedRowCount;
    }

    /**
     * Returns the scale of the weight totals. It is within a factor of 2^64 of the maximum weight, so that the totals
     * neither overflow nor underflow.
     */
    public double getWeightScale() {
        return weightScale;
    }

    /** Returns the total weight of the rows with {@code label}, divided by {@link #weightScale}. */
    public double getTotalWeight(String label) {
        return totalWeightByLabel.getOrDefault(label, new double[1])[0];
    }

    public void requireWeightedRows() {
        if (weightedRowCount == 0) {
            throw new IllegalArgumentException(scannedRowCount == 0 ? "there are no rows" : "every row's weight is 0");
        }
    }

    /** Validates and counts the next chunk of rows, and returns their weights. */
    double[] scanChunk(Table chunk, TrainingSchema schema) {
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException("training was interrupted");
        }
        for (String name : schema.getNonFeatureColumns()) {
            TableColumns.requireNoMissingValues(chunk.column(name), "", scannedRowCount);
        }
        double[] weights = schema.readWeights(chunk, scannedRowCount);
        String[] labels = labelColumn == null ? null : ClassLabels.readLabels(chunk.column(labelColumn));
        for (int row = 0; row < weights.length; row++) {
            if (weights[row] > 0) {
                weightScale = weightedRowCount++ == 0 ? weights[row] : weightScale;
                increaseWeightScale(weights[row]);
                accumulateWeight(
                        getNextRowIndex() + row, labels == null ? "" : labels[row], weights[row] / weightScale);
            }
        }
        checkClassLimit();
        scannedRowCount += chunk.rows();
        return weights;
    }

    /** Merges the statistics of {@code other}, whose rows follow those of this scanner. */
    void mergeFrom(DatasetScanner other) {
        weightScale = weightedRowCount == 0 ? other.weightScale : weightScale;
        increaseWeightScale(other.weightScale);
        other.firstRowByLabel.forEach((label, row) ->
                accumulateWeight(row, label, other.getTotalWeight(label) * (other.weightScale / weightScale)));
        checkClassLimit();
        scannedRowCount += other.scannedRowCount;
        weightedRowCount += other.weightedRowCount;
    }

    /**
     * Increases the scale if {@code weight} exceeds its range, as when weights decay with age and the oldest row is
     * first. Scaling by a power of 2 is exact.
     */
    private void increaseWeightScale(double weight) {
        while (weight / weightScale > MAX_SCALED_WEIGHT) {
            weightScale *= MAX_SCALED_WEIGHT;
            totalWeightByLabel.values().forEach(total -> total[0] /= MAX_SCALED_WEIGHT);
        }
    }

    private void accumulateWeight(long row, String label, double scaledWeight) {
        double[] total = totalWeightByLabel.get(label);
        if (total == null) {
            total = new double[1];
            totalWeightByLabel.put(label, total);
            firstRowByLabel.put(label, row);
        }
        total[0] += scaledWeight;
    }

    private void checkClassLimit() {
        SizeLimits.requireAtMost(
                "classes in \"" + labelColumn + "\"",
                totalWeightByLabel.size(),
                SizeLimits.MAX_CLASSES,
                "; for a quantity, use regression");
    }
}
