package org.diffeo4j.cli.plot;

/** Sanitizes, truncates and measures label text without font metrics. */
final class TextLabels {
    /** From this code point on, most scripts use full-width glyphs. */
    private static final int FIRST_FULL_WIDTH_CODE_POINT = 0x2e80;

    private TextLabels() {}

    /**
     * XML cannot contain control characters, even escaped, and bidirectional controls would reorder the adjacent text.
     */
    static String replaceControlCharacters(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cs}\\u202A-\\u202E\\u2066-\\u2069\\uFFFE\\uFFFF]", " ");
    }

    static String truncate(String text, int maxLength) {
        return text.codePointCount(0, text.length()) <= maxLength
                ? text
                : text.substring(0, text.offsetByCodePoints(0, maxLength - 1)) + "…";
    }

    /** Returns a width in pixels that is sufficient for the common sans-serif fonts. */
    static double estimateWidth(String text, int fontSize) {
        return fontSize
                * text.codePoints()
                        .mapToDouble(codePoint -> codePoint >= FIRST_FULL_WIDTH_CODE_POINT
                                ? 1
                                : Character.isLowerCase(codePoint) ? 0.6 : 0.7)
                        .sum();
    }
}
