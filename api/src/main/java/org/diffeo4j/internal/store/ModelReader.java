package org.diffeo4j.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/**
 * Reads one model file. Allocation is proportional to the bytes actually read, not to the sizes that the file declares.
 */
final class ModelReader {
    private final InputStream in;
    private final String sourceName;
    private long position;

    /** @param sourceName the name of the input in error messages */
    ModelReader(InputStream in, String sourceName) {
        this.in = in;
        this.sourceName = sourceName;
    }

    <T> T read(Function<Node, T> decoder) throws IOException {
        Node tree;
        try {
            tree = readTree();
        } catch (IllegalArgumentException exception) {
            throw createException(
                    "is damaged or was altered: " + exception.getMessage() + "; copy or save it again", exception);
        }
        try {
            return decoder.apply(tree);
        } catch (IllegalArgumentException exception) {
            throw createException("does not hold a valid model of this kind: " + exception.getMessage(), exception);
        }
    }

    private Node readTree() throws IOException {
        byte[] lengthPrefix = readExactly(Long.BYTES);
        byte[] header = readHeader(
                ByteBuffer.wrap(lengthPrefix).order(ByteOrder.LITTLE_ENDIAN).getLong());
        Node headerNode = JsonCodec.parse(new String(header, ISO_8859_1));
        Node metadata = headerNode.getNode(SafetensorsFormat.METADATA_KEY);
        checkVersion(metadata.getString("version"));
        if (!metadata.getString("checksum").matches("crc32c:[0-9a-f]{8}")) {
            throw new IllegalArgumentException("its checksum is malformed");
        }
        List<TensorEntry> tensorEntries = parseTensorEntries(headerNode);

        Checksum checksum = SafetensorsFormat.startChecksum(lengthPrefix, header);
        List<byte[]> tensorData = new ArrayList<>();
        for (TensorEntry entry : tensorEntries) {
            tensorData.add(readExactly((int) entry.getByteSize()));
            checksum.update(tensorData.getLast());
        }
        if (in.read() != -1) {
            throw new IllegalArgumentException("more bytes follow its end at byte " + position);
        }
        if (!SafetensorsFormat.matchesChecksum(header, checksum)) {
            throw new IllegalArgumentException("its checksum does not match");
        }

        Map<String, Tensor> tensors = new HashMap<>();
        for (TensorEntry entry : tensorEntries.reversed()) {
            // Releasing each tensor's bytes after decoding keeps peak memory close to the model's size.
            tensors.put(entry.name(), entry.decode(tensorData.removeLast()));
        }
        return JsonPlaceholders.resolvePlaceholders(JsonCodec.parse(metadata.getString("model")), tensors);
    }

    /** Checks the signature before the length, which is meaningless in other file types. */
    private byte[] readHeader(long headerLength) throws IOException {
        byte[] signature = in.readNBytes(SafetensorsFormat.SIGNATURE.length());
        position += signature.length;
        if (!SafetensorsFormat.SIGNATURE.startsWith(new String(signature, ISO_8859_1))) {
            throw createException("is not a diffeo4j model; pass a file that diffeo4j saved", null);
        }
        if (headerLength < SafetensorsFormat.SIGNATURE.length() || headerLength > SafetensorsFormat.MAX_HEADER_BYTES) {
            throw new IllegalArgumentException(
                    "it declares a header of " + Long.toUnsignedString(headerLength) + " bytes");
        }
        byte[] remainder = readExactly((int) headerLength - signature.length);
        return ByteBuffer.allocate((int) headerLength)
                .put(signature)
                .put(remainder)
                .array();
    }

    private void checkVersion(String version) throws InvalidModelException {
        if (version.equals(Integer.toString(SafetensorsFormat.VERSION))) {
            return;
        }
        if (version.matches("[1-9][0-9]{0,8}")) {
            throw createException(
                    "has the newer format %s, and this diffeo4j reads format %d; upgrade diffeo4j"
                            .formatted(version, SafetensorsFormat.VERSION),
                    null);
        }
        throw new IllegalArgumentException("its version is malformed");
    }

    private List<TensorEntry> parseTensorEntries(Node headerNode) {
        List<TensorEntry> tensorEntries = new ArrayList<>();
        long end = 0;
        for (String name : headerNode.getEntries().keySet()) {
            if (!name.equals(SafetensorsFormat.METADATA_KEY)) {
                TensorEntry entry = TensorEntry.parse(name, headerNode.getNode(name));
                if (entry.startOffset() != end) {
                    throw new IllegalArgumentException(
                            "tensor \"" + name + "\" does not start where the previous tensor ends");
                }
                tensorEntries.add(entry);
                end = entry.getEndOffset();
            }
        }
        if (position + end > SafetensorsFormat.MAX_FILE_BYTES) {
            throw new IllegalArgumentException("it declares " + (position + end) + " bytes, over the limit of 1 GiB");
        }
        return tensorEntries;
    }

    private byte[] readExactly(int byteCount) throws IOException {
        // readNBytes allocates in proportion to the bytes read, not to byteCount.
        byte[] bytes = in.readNBytes(byteCount);
        position += bytes.length;
        if (bytes.length < byteCount) {
            throw createException("is cut short: it ends after " + position + " bytes; copy or save it again", null);
        }
        return bytes;
    }

    private InvalidModelException createException(String reason, @Nullable Throwable cause) {
        return new InvalidModelException(sourceName + " " + reason, cause);
    }
}
