package org.diffeo4j.internal.store;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.diffeo4j.simd.Precision;

/** A tensor's entry in the header: its element type, its shape, and its byte offset in the data section. */
record TensorEntry(String name, Precision precision, int rowCount, int columnCount, long startOffset) {
    static TensorEntry parse(String name, Node node) {
        Precision precision = switch (node.getString("dtype")) {
            case "F32" -> Precision.FLOAT32;
            case "F64" -> Precision.FLOAT64;
            default -> throw new IllegalArgumentException("tensor \"" + name + "\" is neither F32 nor F64");
        };
        List<Long> shape = readSizePair(name, node, "shape");
        List<Long> offsets = readSizePair(name, node, "data_offsets");
        TensorEntry tensorEntry = new TensorEntry(
                name, precision, shape.getFirst().intValue(), shape.getLast().intValue(), offsets.getFirst());
        if (tensorEntry.getEndOffset() != offsets.getLast()) {
            throw new IllegalArgumentException(
                    "tensor \"%s\" has shape %s but offsets %s".formatted(name, shape, offsets));
        }
        return tensorEntry;
    }

    Node toNode() {
        return new Node()
                .put("dtype", precision == Precision.FLOAT32 ? "F32" : "F64")
                .putUnchecked("shape", List.of((long) rowCount, (long) columnCount))
                .putUnchecked("data_offsets", List.of(startOffset, getEndOffset()));
    }

    long getByteSize() {
        return (long) rowCount * columnCount * precision.bytes();
    }

    long getEndOffset() {
        return startOffset + getByteSize();
    }

    byte[] encode(double[] values) {
        ByteBuffer buffer = ByteBuffer.allocate((int) getByteSize()).order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < values.length; i++) {
            if (precision == Precision.FLOAT32) {
                buffer.putFloat((float) requireFinite((float) values[i], i));
            } else {
                buffer.putDouble(requireFinite(values[i], i));
            }
        }
        return buffer.array();
    }

    Tensor decode(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        double[] values = new double[rowCount * columnCount];
        for (int i = 0; i < values.length; i++) {
            values[i] = requireFinite(precision == Precision.FLOAT32 ? buffer.getFloat() : buffer.getDouble(), i);
        }
        return new Tensor(precision, rowCount, columnCount, values);
    }

    private double requireFinite(double value, int index) {
        if (!Double.isFinite(value)) {
            throw new IllegalArgumentException("tensor \"%s\", row %d, column %d: %s is not a finite %s"
                    .formatted(name, index / columnCount, index % columnCount, value, precision));
        }
        return value;
    }

    /** Returns two sizes that are small enough that {@link #getByteSize} cannot overflow to a valid size. */
    private static List<Long> readSizePair(String name, Node node, String key) {
        List<Long> pair = node.getList(key, Long.class);
        if (pair.size() != 2 || pair.stream().anyMatch(size -> size < 0 || size > SafetensorsFormat.MAX_FILE_BYTES)) {
            throw new IllegalArgumentException(
                    "the %s of tensor \"%s\" must be two sizes within the limit of 1 GiB".formatted(key, name));
        }
        return pair;
    }
}
