package org.diffeo4j.cli.table.cell;

import java.util.HashSet;
import java.util.Set;

/**
 * Counts distinct strings, up to one more than the category limit. It stores hashes, because the strings may be long.
 */
public final class DistinctCounter {
    private static final long FNV_PRIME = 0x100000001b3L;

    private final Set<Long> hashes = new HashSet<>();
    private long totalCount;

    void add(String text) {
        if (hashes.size() <= TableLimits.MAX_CATEGORIES) {
            long hash = text.length();
            for (int i = 0; i < text.length(); i++) {
                hash = (hash * FNV_PRIME) ^ text.charAt(i);
            }
            hashes.add(hash);
            totalCount++;
        }
    }

    public int getDistinctCount() {
        return hashes.size();
    }

    /** Returns the fraction of the counted strings that were first occurrences, from 0 to 1. */
    public double getDistinctFraction() {
        return totalCount == 0 ? 0 : (double) hashes.size() / totalCount;
    }
}
