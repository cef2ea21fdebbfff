package org.diffeo4j.cli.table.cell;

import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import org.jspecify.annotations.Nullable;

/**
 * Parses one cell as a date and time. Month names are English, and a time without an offset is UTC. Pattern-based
 * parsing would take longer than the rest of the row.
 */
public final class DateParser {
    private static final Month[] MONTHS = Month.values();
    /** As in POSIX: 69 is 1969, and 68 is 2068. */
    private static final int TWO_DIGIT_YEAR_BASE = 1969;

    private static final int MAX_OFFSET_MINUTES = 18 * 60;
    private static final double SECONDS_PER_DAY = 86_400;

    private final String text;
    private int position;
    /** Cleared by the first invalid field. Parsing continues, but its result is discarded. */
    private boolean valid = true;

    private DateParser(String text) {
        this.text = text;
    }

    /** Returns the date, or null if {@code text} is not a date. */
    public static @Nullable ParsedDate parse(String text) {
        DateParser parser = new DateParser(text);
        return switch (parser.countDigitsAhead()) {
            case 0 -> parser.parseMonthNameFirst();
            case 1, 2 -> parser.parseYearLast();
            case 4 -> parser.parseYearFirst();
            default -> null;
        };
    }

    /** {@code 2024-01-31}, {@code 2024/1/31}, {@code 2024.01.31} or {@code 2024-01}. */
    private @Nullable ParsedDate parseYearFirst() {
        int year = parseInteger(4, 4);
        char separator = readChar();
        boolean isDayOptional = separator == '-' && countDigitsAhead() == 2;
        int month = parseInteger(1, 2);
        boolean hasDay = skipChar(separator);
        valid &= year >= 1000 && year < 3000 && "-/.".indexOf(separator) >= 0 && (hasDay || isDayOptional);
        return completeDate(year, month, hasDay ? parseInteger(1, 2) : 1, false);
    }

    /** {@code 31.01.2024}, {@code 31 Jan 2024}, or in either order {@code 31/01/24} and {@code 1-31-2024}. */
    private @Nullable ParsedDate parseYearLast() {
        int day = parseInteger(1, 2);
        char separator = readChar();
        boolean hasMonthName = countDigitsAhead() == 0;
        int month = hasMonthName ? parseMonthName() : parseInteger(1, 2);
        valid &= hasMonthName
                ? (separator == '-' || separator == ' ') && (skipChar('-') || skipChar(' '))
                : "-/.".indexOf(separator) >= 0 && skipChar(separator);
        return completeDate(
                separator == '.' ? parseInteger(4, 4) : parseYear(), month, day, !hasMonthName && separator != '.');
    }

    /** {@code Jan 31, 2024}. */
    private @Nullable ParsedDate parseMonthNameFirst() {
        int month = parseMonthName();
        valid &= skipChar(' ');
        int day = parseInteger(1, 2);
        skipChar(',');
        valid &= skipChar(' ');
        return completeDate(parseYear(), month, day, false);
    }

    private @Nullable ParsedDate completeDate(int year, int month, int day, boolean isOrderAmbiguous) {
        double dayFraction = valid && position < text.length() ? parseTimeOfDay() / SECONDS_PER_DAY : 0;
        if (!valid || position != text.length()) {
            return null;
        }
        double dayFirst = toEpochDay(year, month, day) + dayFraction;
        double monthFirst = isOrderAmbiguous ? toEpochDay(year, day, month) + dayFraction : dayFirst;
        return Double.isNaN(dayFirst) && Double.isNaN(monthFirst) ? null : new ParsedDate(dayFirst, monthFirst);
    }

    private static double toEpochDay(int year, int month, int day) {
        boolean isValidDate =
                month >= 1 && month <= 12 && day >= 1 && day <= Month.of(month).length(Year.isLeap(year));
        return isValidDate ? (double) LocalDate.of(year, month, day).toEpochDay() : Double.NaN;
    }

    /** Parses {@code T18:00:00.5+01:00} or {@code , 6:00 PM} to seconds since midnight UTC. */
    private double parseTimeOfDay() {
        valid &= skipChar('T') || skipChar(' ') || (skipChar(',') && skipChar(' '));
        int hour = parseInteger(1, 2);
        valid &= skipChar(':');
        int minute = parseInteger(2, 2);
        double second = skipChar(':') ? parseSeconds() : 0;
        skipChar(' ');
        boolean isPm = text.regionMatches(true, position, "PM", 0, 2);
        if (isPm || text.regionMatches(true, position, "AM", 0, 2)) {
            hour = hour % 12 + (isPm ? 12 : 0);
            position += 2;
        }
        skipChar(' ');
        valid &= hour < 24 && minute < 60;
        return (3600 * hour + 60 * minute + second) - 60 * parseOffsetMinutes();
    }

    private double parseSeconds() {
        int start = position, integerSeconds = parseInteger(2, 2);
        valid &= integerSeconds < 60;
        if (!skipChar('.')) {
            return integerSeconds;
        }
        valid &= countDigitsAhead() > 0;
        position += countDigitsAhead();
        return NumberParser.parse(text.substring(start, position));
    }

    private int parseOffsetMinutes() {
        int sign = skipChar('+') ? 1 : skipChar('-') ? -1 : 0;
        if (sign == 0) {
            position += text.startsWith("Z", position) ? 1 : text.startsWith("UTC", position) ? 3 : 0;
            return 0;
        }
        int hours = parseInteger(2, 2), minutes = skipChar(':') || countDigitsAhead() > 0 ? parseInteger(2, 2) : 0;
        valid &= minutes < 60 && 60 * hours + minutes <= MAX_OFFSET_MINUTES;
        return sign * (60 * hours + minutes);
    }

    private int parseYear() {
        return countDigitsAhead() == 2
                ? TWO_DIGIT_YEAR_BASE + Math.floorMod(parseInteger(2, 2) - TWO_DIGIT_YEAR_BASE, 100)
                : parseInteger(4, 4);
    }

    /** Parses three or more letters of a month name, and returns the month from 1 to 12, or 0 for any other text. */
    private int parseMonthName() {
        int start = position;
        while (position < text.length() && text.charAt(position) <= 'z' && Character.isLetter(text.charAt(position))) {
            position++;
        }
        for (int month = 0; position - start >= 3 && month < MONTHS.length; month++) {
            if (MONTHS[month].name().regionMatches(true, 0, text, start, position - start)) {
                return month + 1;
            }
        }
        return 0;
    }

    private int parseInteger(int minDigits, int maxDigits) {
        int digitCount = Math.min(countDigitsAhead(), maxDigits), value = 0;
        valid &= digitCount >= minDigits;
        for (int k = 0; k < digitCount; k++) {
            value = 10 * value + (text.charAt(position++) - '0');
        }
        return value;
    }

    private int countDigitsAhead() {
        int end = position;
        while (end < text.length() && NumberParser.isDigit(text.charAt(end))) {
            end++;
        }
        return end - position;
    }

    private char readChar() {
        return position < text.length() ? text.charAt(position++) : '\0';
    }

    private boolean skipChar(char expected) {
        boolean matches = position < text.length() && text.charAt(position) == expected;
        position += matches ? 1 : 0;
        return matches;
    }
}
