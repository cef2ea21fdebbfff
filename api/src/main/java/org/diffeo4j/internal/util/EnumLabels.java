package org.diffeo4j.internal.util;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The labels of enum constants in options and Spark parameters: {@code PER_COLUMN} is {@code per-column}. */
public final class EnumLabels {
    private EnumLabels() {}

    public static String format(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Returns the constant with this label, in any letter case, or throws {@link IllegalArgumentException}. */
    public static <E extends Enum<?>> E parse(E[] constants, String label) {
        List<String> labels = Arrays.stream(constants).map(EnumLabels::format).toList();
        int index = labels.indexOf(label.toLowerCase(Locale.ROOT));
        if (index < 0) {
            throw new IllegalArgumentException("\"" + label + "\" is not one of " + String.join(", ", labels));
        }
        return constants[index];
    }
}
