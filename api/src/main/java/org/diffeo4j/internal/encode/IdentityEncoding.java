package org.diffeo4j.internal.encode;

import java.util.Arrays;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.encode.NumericEncoder.TailTransform;

/** Creates encoders that leave numbers unscaled, for kernels whose scales and periods are in the data's units. */
public final class IdentityEncoding {
    private IdentityEncoding() {}

    /** Returns an encoder with one coordinate for each column. A missing cell becomes its column's mean. */
    public static Encoder createEncoder(Table table) {
        return new Encoder(table.columns().stream()
                .map(IdentityEncoding::createColumnEncoder)
                .toList());
    }

    /** Returns the encoder of a number that is an input but has no coordinate, because only derived features read it. */
    public static ColumnEncoder createEmptyEncoder(String name) {
        return new NumericEncoder(name, TailTransform.IDENTITY, 0, 0, 0, 0);
    }

    private static NumericEncoder createColumnEncoder(Column column) {
        if (!(column instanceof Column.Numbers numbers)) {
            throw new IllegalArgumentException("column \"" + column.name()
                    + "\" holds text, which a given kernel cannot read; set a scaling, or leave the kernel unset");
        }
        double mean = Arrays.stream(numbers.values())
                .filter(x -> !Double.isNaN(x))
                .average()
                .orElse(0);
        return new NumericEncoder(column.name(), TailTransform.IDENTITY, mean, 0, 1, 0);
    }
}
