package org.diffeo4j.internal.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Checksum;
import org.diffeo4j.simd.Precision;

/** Encodes a {@link Node} tree as a safetensors file. */
final class ModelWriter {
    private ModelWriter() {}

    /** Returns the file's bytes in chunks. All are encoded before any is written, so an invalid tree writes nothing. */
    static List<byte[]> encode(Node tree) {
        Map<String, Tensor> tensors = new LinkedHashMap<>();
        Node headerNode =
                SafetensorsFormat.createHeader(JsonCodec.format(JsonPlaceholders.insertPlaceholders(tree, tensors)));
        Map<TensorEntry, Tensor> layout = assignOffsets(tensors);
        layout.keySet().forEach(tensorEntry -> headerNode.putUnchecked(tensorEntry.name(), tensorEntry.toNode()));
        byte[] header = padHeader(JsonCodec.format(headerNode));
        checkSize(
                header.length,
                layout.keySet().stream().mapToLong(TensorEntry::getByteSize).sum());

        byte[] lengthPrefix = ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(header.length)
                .array();
        List<byte[]> chunks = new ArrayList<>(List.of(lengthPrefix, header));
        Checksum checksum = SafetensorsFormat.startChecksum(lengthPrefix, header);
        layout.forEach((tensorEntry, tensor) -> {
            chunks.add(tensorEntry.encode(tensor.values()));
            checksum.update(chunks.getLast());
        });
        SafetensorsFormat.writeChecksum(header, checksum);
        return chunks;
    }

    /** Orders float64 tensors before float32 ones, so that every tensor is aligned if the file is memory-mapped. */
    private static Map<TensorEntry, Tensor> assignOffsets(Map<String, Tensor> tensors) {
        Map<TensorEntry, Tensor> layout = new LinkedHashMap<>();
        long end = 0;
        for (Precision precision : List.of(Precision.FLOAT64, Precision.FLOAT32)) {
            for (Map.Entry<String, Tensor> entry : tensors.entrySet()) {
                Tensor tensor = entry.getValue();
                if (tensor.precision() == precision) {
                    TensorEntry tensorEntry =
                            new TensorEntry(entry.getKey(), precision, tensor.rowCount(), tensor.columnCount(), end);
                    layout.put(tensorEntry, tensor);
                    end = tensorEntry.getEndOffset();
                }
            }
        }
        return layout;
    }

    private static byte[] padHeader(String header) {
        return (header + " ".repeat(Math.floorMod(-header.length(), Double.BYTES))).getBytes(US_ASCII);
    }

    private static void checkSize(int headerBytes, long dataBytes) {
        if (headerBytes > SafetensorsFormat.MAX_HEADER_BYTES
                || Long.BYTES + headerBytes + dataBytes > SafetensorsFormat.MAX_FILE_BYTES) {
            throw new IllegalArgumentException(
                    "the model has %d bytes of header and %d of tensors, but the limits are 100 MB of header and 1 GiB in total; train a smaller model"
                            .formatted(headerBytes, dataBytes));
        }
    }
}
