package org.diffeo4j.internal.util;

/** The maximum supported input sizes. */
public final class SizeLimits {
    public static final int MAX_CONTROLS = 4096;
    public static final int MAX_STEPS = 1000;
    public static final int MAX_DIMENSION = 4096;
    public static final int MAX_CLASSES = 1000;
    public static final int MAX_DELAY = 1000;
    public static final int MAX_TARGETS = 1000;
    public static final int MAX_COLUMNS = 100_000;

    private SizeLimits() {}

    public static void requireAtMost(String itemName, int count, int limit, String remedy) {
        if (count > limit) {
            throw new IllegalArgumentException(
                    "there are " + count + " " + itemName + ", and the limit is " + limit + remedy);
        }
    }
}
