package org.diffeo4j.internal.dataset;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.diffeo4j.data.Column;

/** Splits rows into folds without leakage between training and validation rows. */
public final class FoldSplitter {
    private static final double MIN_UNIQUE_FRACTION = 0.75;

    /** A table is discrete if a row recurs this often on average, and no column of numbers is continuous. */
    private static final int MIN_MEAN_DISCRETE_COUNT = 3;

    private static final int MIN_CONTINUOUS_VALUES = 20;

    /** Equal rows are frequent if they exceed both this count and a twentieth of the table. */
    private static final int MIN_FREQUENT_COUNT = 20;

    private FoldSplitter() {}

    /** Returns stratified folds in which rows that are equal in all {@code columns} belong to the same fold. */
    public static List<Fold> splitByGroup(List<Column> columns, int[] rows, int[] strata, int foldCount, long seed) {
        return splitByHash(hashRows(columns, rows, seed), rows, strata, foldCount);
    }

    /**
     * Returns stratified folds that keep copies of a row together. Equal rows are not copies if the table has only a few
     * combinations of discrete values, or if one combination is frequent: new rows will repeat those, and a fold that
     * held all of one would show nothing about it.
     */
    public static List<Fold> splitByFeatures(List<Column> columns, int[] rows, int[] strata, int foldCount, long seed) {
        // A constant column must not change the folds.
        List<Column> varying = columns.stream()
                .filter(column -> countDistinctCells(column, rows, 2) > 1)
                .toList();
        if (varying.isEmpty()) {
            return List.of();
        }
        long[] rowHashes = hashRows(varying, rows, seed);
        Map<Long, Integer> counts = new HashMap<>();
        Arrays.stream(rows).forEach(row -> counts.merge(rowHashes[row], 1, Integer::sum));
        boolean isDiscrete = counts.size() < rows.length / MIN_MEAN_DISCRETE_COUNT
                && varying.stream()
                        .noneMatch(column -> column instanceof Column.Numbers
                                && countDistinctCells(column, rows, MIN_CONTINUOUS_VALUES) == MIN_CONTINUOUS_VALUES);
        int maxCopyCount = isDiscrete ? 1 : Math.max(MIN_FREQUENT_COUNT, rows.length / 20);
        for (int i = 0; i < rows.length; i++) {
            if (counts.getOrDefault(rowHashes[rows[i]], 0) > maxCopyCount) {
                rowHashes[rows[i]] = mixBits(rowHashes[rows[i]] + i + 1);
            }
        }
        return splitByHash(rowHashes, rows, strata, foldCount);
    }

    private static long countDistinctCells(Column column, int[] rows, int limit) {
        return Arrays.stream(rows)
                .mapToLong(row -> hashCell(column, row))
                .distinct()
                .limit(limit)
                .count();
    }

    private static List<Fold> splitByHash(long[] rowHashes, int[] rows, int[] strata, int foldCount) {
        int[] sortedRows = sortIndices(rows, Comparator.comparingLong(row -> rowHashes[row]));
        int[] groupStarts = IntStream.range(0, sortedRows.length)
                .filter(i -> i == 0 || rowHashes[sortedRows[i]] != rowHashes[sortedRows[i - 1]])
                .toArray();
        int[] foldSizes = new int[Math.min(foldCount, groupStarts.length)], foldIndices = new int[strata.length];
        // Sorting by hash has shuffled the groups. Assign each to the smallest fold, one stratum at a time.
        for (int groupStart : sortIndices(groupStarts, Comparator.comparingInt(i -> strata[sortedRows[i]]))) {
            int smallestFold = 0;
            for (int k = 1; k < foldSizes.length; k++) {
                smallestFold = foldSizes[k] < foldSizes[smallestFold] ? k : smallestFold;
            }
            for (int i = groupStart;
                    i < sortedRows.length && rowHashes[sortedRows[i]] == rowHashes[sortedRows[groupStart]];
                    i++) {
                foldIndices[sortedRows[i]] = smallestFold;
                foldSizes[smallestFold]++;
            }
        }
        return IntStream.range(0, foldSizes.length < 2 ? 0 : foldSizes.length)
                .mapToObj(k -> new Fold(
                        filterRows(rows, row -> foldIndices[row] != k), filterRows(rows, row -> foldIndices[row] == k)))
                .toList();
    }

    /** Returns folds, latest first, each of which validates on one period and trains on the rows before it. */
    public static List<Fold> splitByTime(double[] times, int[] rows, int foldCount) {
        double[] sortedTimes =
                Arrays.stream(rows).mapToDouble(row -> times[row]).sorted().toArray();
        List<Fold> folds = new ArrayList<>();
        double end = Double.POSITIVE_INFINITY;
        for (int k = foldCount; k > 0; k--) {
            double from = sortedTimes[(int) ((long) sortedTimes.length * k / (foldCount + 1))], to = end;
            if (from > sortedTimes[0] && from < to) {
                folds.add(new Fold(
                        filterRows(rows, row -> times[row] < from),
                        filterRows(rows, row -> times[row] >= from && times[row] < to)));
                end = from;
            }
        }
        return folds;
    }

    /**
     * Returns the holdout rows that do not duplicate a training row, or none if too few are estimated to be unique.
     *
     * @param trainingRows a uniform sample of the {@code totalRowCount} training rows
     */
    public static int[] removeDuplicateRows(
            List<Column> columns, int[] holdoutRows, int[] trainingRows, long totalRowCount) {
        if (holdoutRows.length == 0) {
            return holdoutRows;
        }
        long[] rowHashes = hashRows(
                columns,
                IntStream.concat(Arrays.stream(holdoutRows), Arrays.stream(trainingRows))
                        .toArray(),
                0);
        Map<Long, Integer> duplicateCounts = new HashMap<>();
        Arrays.stream(holdoutRows).forEach(row -> duplicateCounts.put(rowHashes[row], 0));
        Arrays.stream(trainingRows)
                .forEach(row ->
                        duplicateCounts.computeIfPresent(rowHashes[row], (_, duplicateCount) -> duplicateCount + 1));
        IntFunction<int[]> rowsByDuplicateCount = duplicateCount ->
                filterRows(holdoutRows, row -> duplicateCounts.getOrDefault(rowHashes[row], 0) == duplicateCount);
        int[] uniqueRows = rowsByDuplicateCount.apply(0);
        // Good-Turing estimate: the rows with one duplicate in the sample predict how many have a duplicate only
        // outside it.
        double estimatedUnsampledDuplicates =
                rowsByDuplicateCount.apply(1).length * ((double) totalRowCount / trainingRows.length - 1);
        return uniqueRows.length - estimatedUnsampledDuplicates < MIN_UNIQUE_FRACTION * holdoutRows.length
                ? new int[0]
                : uniqueRows;
    }

    /** Returns the hashes of {@code rows}, in an array indexed by row. */
    private static long[] hashRows(List<Column> columns, int[] rows, long seed) {
        long[] rowHashes = new long[columns.getFirst().rows()];
        Arrays.fill(rowHashes, seed);
        for (Column column : columns) {
            for (int row : rows) {
                rowHashes[row] = mixBits(rowHashes[row] + hashCell(column, row));
            }
        }
        return rowHashes;
    }

    private static long hashCell(Column column, int row) {
        return switch (column) {
            // Adding 0 turns -0 into 0.
            case Column.Numbers numbers -> Double.doubleToLongBits(numbers.values()[row] + 0.0);
            case Column.Text text -> Objects.hashCode(text.values()[row]);
        };
    }

    /** The finalizer of SplitMix64. */
    private static long mixBits(long value) {
        long z = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 31);
    }

    private static int[] sortIndices(int[] values, Comparator<Integer> comparator) {
        return Arrays.stream(values)
                .boxed()
                .sorted(comparator)
                .mapToInt(Integer::intValue)
                .toArray();
    }

    private static int[] filterRows(int[] rows, IntPredicate predicate) {
        return Arrays.stream(rows).filter(predicate).toArray();
    }
}
