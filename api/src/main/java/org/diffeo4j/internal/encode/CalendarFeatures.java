package org.diffeo4j.internal.encode;

import java.util.Arrays;
import org.diffeo4j.internal.store.Node;

/**
 * The day of the week (1 is Monday), hour, month and day of the month of a number of days since 1970, each counted from
 * 1. They are 0 for a missing cell.
 */
public record CalendarFeatures(int inputIndex) implements DerivedFeatures {
    static final String KIND = "calendar";

    /** The coordinates. */
    public static final int DAY_OF_WEEK = 0, HOUR = 1, MONTH = 2, DAY_OF_MONTH = 3;

    private static final int DAYS_PER_400_YEARS = 146_097;
    private static final int DAYS_FROM_MARCH_OF_YEAR_0 = 719_468;

    @Override
    public int getOutputDimension() {
        return 4;
    }

    @Override
    public int[] getInputIndices() {
        return new int[] {inputIndex};
    }

    @Override
    public void encode(double[] raw, double[] out, int offset) {
        if (Double.isNaN(raw[inputIndex])) {
            Arrays.fill(out, offset, offset + getOutputDimension(), 0);
            return;
        }
        // Whole seconds, so that 07:00 does not round to 06:59. LocalDate would allocate.
        long seconds = Math.round(raw[inputIndex] * 86_400), day = Math.floorDiv(seconds, 86_400);
        int dayOfEra = Math.floorMod(day + DAYS_FROM_MARCH_OF_YEAR_0, DAYS_PER_400_YEARS);
        int yearOfEra = (dayOfEra - dayOfEra / 1460 + dayOfEra / 36_524 - dayOfEra / 146_096) / 365;
        int daysFromMarch = dayOfEra - (365 * yearOfEra + yearOfEra / 4 - yearOfEra / 100);
        int monthsFromMarch = (5 * daysFromMarch + 2) / 153, hour = Math.floorMod(seconds, 86_400) / 3600;
        int dayOfMonth = daysFromMarch - (153 * monthsFromMarch + 2) / 5 + 1;
        out[offset + DAY_OF_WEEK] = Math.floorMod(day + 3, 7) + 1;
        out[offset + HOUR] = hour + 1;
        out[offset + MONTH] = (monthsFromMarch + 2) % 12 + 1;
        out[offset + DAY_OF_MONTH] = dayOfMonth;
    }

    @Override
    public Node toNode() {
        return new Node().put("kind", KIND).put("input", inputIndex);
    }
}
