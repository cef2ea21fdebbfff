package org.diffeo4j.perf.kernel;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.diffeo4j.simd.Precision;
import picocli.CommandLine.TypeConversionException;

/** The size of a kernel sum, written {@code 20000x1024x16} or {@code 20000x1024x16:float64}. */
public record Shape(int rowCount, int controlCount, int dimension, Precision precision) {
    private static final Pattern SYNTAX = Pattern.compile("([1-9]\\d*)x([1-9]\\d*)x([1-9]\\d*)(?::float(32|64))?");

    public static Shape parse(String text) {
        Matcher matcher = SYNTAX.matcher(text);
        if (!matcher.matches()) {
            throw new TypeConversionException("\"" + text
                    + "\" is not a shape; write ROWSxCONTROLSxDIM, as in 20000x1024x16 or 20000x1024x16:float64");
        }
        return new Shape(
                Integer.parseInt(matcher.group(1)),
                Integer.parseInt(matcher.group(2)),
                Integer.parseInt(matcher.group(3)),
                "64".equals(matcher.group(4)) ? Precision.FLOAT64 : Precision.FLOAT32);
    }

    /** Returns the default shape for {@code dimension}. Higher dimensions use fewer rows. */
    public static Shape forDimension(int dimension) {
        return new Shape(dimension < 100 ? 20_000 : dimension < 250 ? 8000 : 2000, 1024, dimension, Precision.FLOAT32);
    }

    public long getPairCount() {
        return (long) rowCount * controlCount;
    }

    String getPrecisionName() {
        return precision.name().toLowerCase(Locale.ROOT);
    }

    /** Returns the arguments of the kernel command and of the peers' script. */
    List<Object> toArguments() {
        return List.of(rowCount, controlCount, dimension, getPrecisionName());
    }

    @Override
    public String toString() {
        return rowCount + "x" + controlCount + "x" + dimension
                + (precision == Precision.FLOAT32 ? "" : ":" + getPrecisionName());
    }
}
