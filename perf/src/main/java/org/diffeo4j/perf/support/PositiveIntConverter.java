package org.diffeo4j.perf.support;

import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Converts a command-line argument to an integer of at least 1. */
public final class PositiveIntConverter implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
        if (!text.matches("[1-9][0-9]{0,8}")) {
            throw new TypeConversionException("\"" + text + "\" is not an integer from 1 to 999999999");
        }
        return Integer.valueOf(text);
    }
}
