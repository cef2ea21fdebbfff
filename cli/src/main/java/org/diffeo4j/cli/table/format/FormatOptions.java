package org.diffeo4j.cli.table.format;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.diffeo4j.cli.table.cell.DateOrder;
import org.diffeo4j.cli.table.cell.DecimalMark;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The file format options: a picocli mixin for every command that reads a table. */
public final class FormatOptions {
    @Option(
            names = "--separator",
            paramLabel = "CHAR",
            converter = SeparatorConverter.class,
            description = "The character between cells, or tab, or space. Default: detected.")
    @Nullable
    Character separator;

    @Option(
            names = "--decimal",
            paramLabel = "point|comma",
            converter = DecimalMarkConverter.class,
            description = "The decimal mark. Default: detected.")
    @Nullable
    DecimalMark decimalMark;

    @Option(
            names = "--date-order",
            paramLabel = "dmy|mdy",
            description = "Whether 01/02/2024 starts with the day or the month. Default: detected.")
    @Nullable
    DateOrder dateOrder;

    @Option(names = "--header", negatable = true, description = "Whether a row names the columns. Default: detected.")
    @Nullable
    Boolean header;

    @Option(names = "--encoding", paramLabel = "NAME", description = "The text encoding. Default: UTF-8.")
    Charset encoding = StandardCharsets.UTF_8;

    @Option(
            names = "--temporary-folder",
            paramLabel = "DIR",
            description = "Where training keeps rows that are too many for memory. Default: the system's.")
    Path temporaryDirectory = Path.of(System.getProperty("java.io.tmpdir"));

    public @Nullable DecimalMark getDecimalMark() {
        return decimalMark;
    }

    public @Nullable DateOrder getDateOrder() {
        return dateOrder;
    }

    public boolean isHeaderSpecified() {
        return header != null;
    }

    public Charset getEncoding() {
        return encoding;
    }

    public Path getTemporaryDirectory() {
        return temporaryDirectory;
    }

    /** Returns a copy of the format options with {@code --no-header} set. */
    public FormatOptions withoutHeader() {
        FormatOptions copy = new FormatOptions();
        copy.separator = separator;
        copy.decimalMark = decimalMark;
        copy.dateOrder = dateOrder;
        copy.header = false;
        copy.encoding = encoding;
        return copy;
    }

    static final class SeparatorConverter implements ITypeConverter<Character> {
        @Override
        public Character convert(String value) {
            String text = switch (value) {
                case "tab", "\\t" -> "\t";
                case "space" -> " ";
                default -> value;
            };
            if (text.length() != 1 || "\"\r\n".contains(text)) {
                throw new TypeConversionException(
                        TextUtils.quote(value) + " is not a valid separator; pass one character, tab or space");
            }
            return text.charAt(0);
        }
    }

    static final class DecimalMarkConverter implements ITypeConverter<DecimalMark> {
        @Override
        public DecimalMark convert(String value) {
            return switch (value) {
                case "point", "." -> DecimalMark.POINT;
                case "comma", "," -> DecimalMark.COMMA;
                default ->
                    throw new TypeConversionException(
                            TextUtils.quote(value) + " is not a decimal mark; pass point or comma");
            };
        }
    }
}
