package org.diffeo4j.cli.table.cell;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Normalizes user text for comparison, and formats it for messages. */
public final class TextUtils {
    private static final int MAX_QUOTED_LENGTH = 60;
    private static final int MAX_LISTED_ITEMS = 12;

    private TextUtils() {}

    /** Composes accents with their letters; macOS stores them decomposed. */
    public static String normalizeNfc(String text) {
        return isAscii(text) ? text : Normalizer.normalize(text, Normalizer.Form.NFC);
    }

    /** Composes accents, and replaces full-width characters and special spaces by their compatibility equivalents. */
    static String normalizeNfkc(String text) {
        return isAscii(text) ? text : Normalizer.normalize(text, Normalizer.Form.NFKC);
    }

    /** Returns the text in NFKC form and lower case, without spaces. */
    public static String normalizeCaseAndSpaces(String text) {
        return normalizeNfkc(text).toLowerCase(Locale.ROOT).replace(" ", "");
    }

    /** A fast path that avoids loading the Unicode tables in most runs. */
    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 127) {
                return false;
            }
        }
        return true;
    }

    public static String quote(String text) {
        return '"' + sanitizeAndTruncate(text) + '"';
    }

    /** Replaces line breaks and other control characters, which a terminal would interpret, by spaces. */
    public static String replaceControlCharacters(String text) {
        StringBuilder result = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            result.append(Character.isISOControl(text.charAt(i)) ? ' ' : text.charAt(i));
        }
        return result.toString();
    }

    /** Truncates the text and applies {@link #replaceControlCharacters}. */
    static String sanitizeAndTruncate(String text) {
        return replaceControlCharacters(
                text.length() > MAX_QUOTED_LENGTH ? text.substring(0, MAX_QUOTED_LENGTH) + "..." : text);
    }

    /** Formats an option and its column name argument, quoted for a shell. */
    public static String formatOption(String flag, String columnName) {
        return flag + " "
                + (columnName.matches("[\\w.-]+")
                        ? columnName
                        : "'" + sanitizeAndTruncate(columnName).replace("'", "'\\''") + "'");
    }

    public static String formatCount(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    public static String formatList(List<String> items) {
        List<String> displayedItems = new ArrayList<>();
        for (String item : items.subList(0, Math.min(items.size(), MAX_LISTED_ITEMS))) {
            displayedItems.add(sanitizeAndTruncate(item));
        }
        if (items.size() > MAX_LISTED_ITEMS) {
            displayedItems.set(MAX_LISTED_ITEMS - 1, "... " + sanitizeAndTruncate(items.getLast()));
        }
        return String.join(", ", displayedItems);
    }
}
