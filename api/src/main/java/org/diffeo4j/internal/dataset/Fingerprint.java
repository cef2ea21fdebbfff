package org.diffeo4j.internal.dataset;

import java.util.LinkedHashMap;
import java.util.Map;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.jspecify.annotations.Nullable;

/** A non-cryptographic 64-bit hash of the column names and cells of a dataset, independent of chunk boundaries. */
final class Fingerprint {
    private final Map<String, Long> hashByColumn = new LinkedHashMap<>();

    void addChunk(Table chunk) {
        for (Column column : chunk.columns()) {
            long hash = hashByColumn.computeIfAbsent(column.name(), name -> mixHash(0, name));
            switch (column) {
                case Column.Numbers numbers -> {
                    for (double value : numbers.values()) {
                        hash = mixHash(hash, Double.doubleToLongBits(value));
                    }
                }
                case Column.Text text -> {
                    for (String value : text.values()) {
                        hash = mixHash(hash, value);
                    }
                }
            }
            hashByColumn.put(column.name(), hash);
        }
    }

    /** Hashes {@code text} as a separator between two sets of rows, or as metadata. */
    void addMarker(String text) {
        hashByColumn.replaceAll((_, hash) -> mixHash(hash, text));
    }

    long computeHash() {
        return hashByColumn.values().stream().reduce(0L, Fingerprint::mixHash);
    }

    private static long mixHash(long hash, @Nullable String text) {
        long mixed = mixHash(hash, text == null ? -1 : text.length());
        for (int i = 0; text != null && i < text.length(); i++) {
            mixed = mixHash(mixed, text.charAt(i));
        }
        return mixed;
    }

    /** This function is injective in each argument, so changing a single number always changes the hash. */
    private static long mixHash(long hash, long value) {
        long mixed = (hash ^ value) * 0x9e3779b97f4a7c15L + 1;
        return mixed ^ (mixed >>> 32);
    }
}
