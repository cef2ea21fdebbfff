package org.diffeo4j.internal.util;

import java.util.Locale;

/** Rejects an operation before it starts if its estimated memory exceeds the JVM's limit. */
public final class MemoryCheck {
    private MemoryCheck() {}

    /** Compares with the maximum heap size, which is also the default limit on off-heap memory. */
    public static void requireAvailable(String operation, double requiredBytes, String remedy) {
        long maxBytes = Runtime.getRuntime().maxMemory();
        if (requiredBytes > maxBytes) {
            throw new IllegalArgumentException(String.format(
                    Locale.ROOT,
                    "%s needs about %,.0f MB, and this JVM may use %,.0f MB; %s, or raise -Xmx",
                    operation,
                    requiredBytes / 1e6,
                    maxBytes / 1e6,
                    remedy));
        }
    }
}
