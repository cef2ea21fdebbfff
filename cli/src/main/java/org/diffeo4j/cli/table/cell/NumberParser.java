package org.diffeo4j.cli.table.cell;

import tools.jackson.core.io.NumberInput;

/** Parses a number literal (sign, digits, fraction and exponent) directly from a character buffer. */
public final class NumberParser {
    /** Every integer with this many digits, and each of {@code POWERS_OF_TEN}, is exactly representable as a double. */
    private static final int MAX_EXACT_DIGITS = 15;

    private static final double[] POWERS_OF_TEN = {
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
        1e20, 1e21, 1e22
    };
    private static final int INVALID_EXPONENT = 100_000_000;

    private NumberParser() {}

    public static double parse(String text) {
        return parse(text.toCharArray(), 0, text.length(), '.');
    }

    /** Returns the nearest double, or NaN if the text is not a finite number. */
    public static double parse(char[] chars, int from, int to, char decimalMark) {
        int start = skipSign(chars, from, to);
        long mantissa = 0;
        int markIndex = -1;
        int end = start;
        for (; end < to; end++) {
            if (isDigit(chars[end])) {
                mantissa = 10 * mantissa + (chars[end] - '0');
            } else if (chars[end] == decimalMark && markIndex < 0) {
                markIndex = end;
            } else {
                break;
            }
        }
        int digitCount = end - start - (markIndex < 0 ? 0 : 1);
        int exponent = end == to ? 0 : parseExponent(chars, end, to);
        if (digitCount == 0 || exponent == INVALID_EXPONENT) {
            return Double.NaN;
        }
        int power = exponent - (markIndex < 0 ? 0 : end - markIndex - 1);
        if (digitCount > MAX_EXACT_DIGITS || Math.abs(power) >= POWERS_OF_TEN.length) {
            // Jackson's parser rounds like the JDK's, and is several times faster on 17 digits.
            double value = decimalMark == '.'
                    ? NumberInput.parseDouble(chars, from, to - from, true)
                    : NumberInput.parseDouble(new String(chars, from, to - from).replace(decimalMark, '.'), true);
            return Double.isFinite(value) ? value : Double.NaN;
        }
        // One operation on two exact numbers rounds correctly (Clinger's fast path).
        double value = power < 0 ? mantissa / POWERS_OF_TEN[-power] : mantissa * POWERS_OF_TEN[power];
        return chars[from] == '-' ? -value : value;
    }

    private static int parseExponent(char[] chars, int from, int to) {
        int start = skipSign(chars, from + 1, to);
        if ((chars[from] != 'e' && chars[from] != 'E') || start == to || to - start > 8) {
            return INVALID_EXPONENT;
        }
        int exponent = 0;
        for (int i = start; i < to; i++) {
            if (!isDigit(chars[i])) {
                return INVALID_EXPONENT;
            }
            exponent = 10 * exponent + (chars[i] - '0');
        }
        return chars[from + 1] == '-' ? -exponent : exponent;
    }

    private static int skipSign(char[] chars, int from, int to) {
        return from < to && (chars[from] == '-' || chars[from] == '+') ? from + 1 : from;
    }

    static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }
}
