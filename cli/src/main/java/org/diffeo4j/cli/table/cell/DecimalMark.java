package org.diffeo4j.cli.table.cell;

/** The decimal separator of a number; the other mark may be a grouping separator. */
public enum DecimalMark {
    POINT('.', ','),
    COMMA(',', '.');

    private static final char MINUS_SIGN = 0x2212;

    private final char mark;
    private final String groupingSeparators;

    DecimalMark(char mark, char groupingSeparator) {
        this.mark = mark;
        groupingSeparators = groupingSeparator + " '’";
    }

    public static boolean isNumberWithEitherMark(Row row, int column) {
        return !Double.isNaN(POINT.parseNumber(row, column)) || !Double.isNaN(COMMA.parseNumber(row, column));
    }

    /** Returns the cell's value, or NaN if it is not a number when read with this mark. */
    double parseNumber(Row row, int column) {
        double value = row.parseNumberLiteral(column, mark);
        return Double.isNaN(value) && row.isNumberCandidate(column) ? parseFormattedNumber(row.getText(column)) : value;
    }

    /** Parses a spreadsheet-formatted number: {@code 12%}, {@code -$1,234.50}, {@code 1 234,5 €}. */
    private double parseFormattedNumber(String cellText) {
        String text = TextUtils.normalizeNfkc(cellText).replace(MINUS_SIGN, '-');
        String sign = text.startsWith("-") || text.startsWith("+") ? text.substring(0, 1) : "";
        text = text.substring(sign.length());
        if (text.isEmpty()) {
            return Double.NaN;
        }
        // An exponent divides by 100 without a second rounding.
        String exponent = text.endsWith("%") ? "e-2" : "";
        if (text.endsWith("%") || isCurrency(text.charAt(text.length() - 1))) {
            text = text.substring(0, text.length() - 1);
        } else if (isCurrency(text.charAt(0))) {
            text = text.substring(1);
        }
        char[] literal = (sign + removeGroupingSeparators(text.strip()) + exponent).toCharArray();
        return NumberParser.parse(literal, 0, literal.length, mark);
    }

    private static boolean isCurrency(char c) {
        return Character.getType(c) == Character.CURRENCY_SYMBOL;
    }

    /** Removes separators between groups of three digits. Returns any other text unchanged. */
    private String removeGroupingSeparators(String text) {
        int end = text.indexOf(mark) < 0 ? text.length() : text.indexOf(mark);
        if (end < 5 || end % 4 == 0 || text.charAt(0) == '0' || groupingSeparators.indexOf(text.charAt(end - 4)) < 0) {
            return text;
        }
        StringBuilder digits = new StringBuilder();
        for (int i = 0; i < end; i++) {
            boolean isGroupBoundary = (end - i) % 4 == 0;
            if (isGroupBoundary ? text.charAt(i) != text.charAt(end - 4) : !NumberParser.isDigit(text.charAt(i))) {
                return text;
            }
            if (!isGroupBoundary) {
                digits.append(text.charAt(i));
            }
        }
        return digits + text.substring(end);
    }
}
