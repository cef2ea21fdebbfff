package org.diffeo4j.internal.layer;

import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.simd.RowFunction;

/** Applies an encoder and then a chain to one row of raw values. */
public record EncodingRowMap(Encoder encoder, RowFunction chain, double[] point) implements RowFunction {
    public EncodingRowMap(Encoder encoder, Chain chain) {
        this(encoder, chain.createRowMap(), new double[encoder.getOutputDimension()]);
        if (encoder.getOutputDimension() != chain.getInputDimension()) {
            throw new IllegalArgumentException("the encoder has %d outputs, but the first layer has %d inputs"
                    .formatted(encoder.getOutputDimension(), chain.getInputDimension()));
        }
    }

    @Override
    public void apply(double[] raw, double[] out) {
        encoder.encodeRow(raw, point, 0);
        chain.apply(point, out);
    }

    @Override
    public RowFunction copy() {
        return new EncodingRowMap(encoder, chain.copy(), point.clone());
    }
}
