package org.diffeo4j.cli.option;

import java.time.Duration;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.diffeo4j.cli.table.Task;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.diffeo4j.internal.util.EnumLabels;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.options.Controls;
import org.diffeo4j.options.Formation;
import org.diffeo4j.options.Scaling;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;
import picocli.CommandLine;
import picocli.CommandLine.TypeConversionException;

/** Parses durations and kebab-case enum values, in the format that {@code inspect} prints. */
public final class OptionConverters {
    private OptionConverters() {}

    public static CommandLine registerConverters(CommandLine parser) {
        registerEnumConverter(parser, Task.class);
        registerEnumConverter(parser, MethodName.class);
        registerEnumConverter(parser, Criterion.class);
        registerEnumConverter(parser, Precision.class);
        registerEnumConverter(parser, Scaling.class);
        registerEnumConverter(parser, Radial.class);
        registerEnumConverter(parser, Controls.class);
        return parser.registerConverter(Formation.class, text -> convert(() -> Formation.parse(text)))
                .registerConverter(Duration.class, OptionConverters::parseDuration);
    }

    static Duration parseDuration(String text) {
        Matcher matcher = Pattern.compile("([0-9]*\\.?[0-9]+)(ms|s|m|h)").matcher(text);
        if (!matcher.matches()) {
            throw new TypeConversionException(TextUtils.quote(text)
                    + " is not a duration; expected a number and a unit, such as 500ms, 30s, 5m or 1.5h");
        }
        double unitNanos = switch (matcher.group(2)) {
            case "ms" -> 1e6;
            case "s" -> 1e9;
            case "m" -> 60e9;
            default -> 3600e9;
        };
        return Duration.ofNanos(Math.round(Double.parseDouble(matcher.group(1)) * unitNanos));
    }

    private static <E extends Enum<E>> void registerEnumConverter(CommandLine parser, Class<E> type) {
        parser.registerConverter(type, text -> parseEnumConstant(type.getEnumConstants(), text));
    }

    public static <E extends Enum<?>> E parseEnumConstant(E[] constants, String text) {
        return convert(() -> EnumLabels.parse(constants, text));
    }

    private static <T> T convert(Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException exception) {
            throw new TypeConversionException(exception.getMessage());
        }
    }
}
