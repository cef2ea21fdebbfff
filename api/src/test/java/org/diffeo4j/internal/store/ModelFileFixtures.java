package org.diffeo4j.internal.store;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.diffeo4j.simd.Precision.FLOAT32;
import static org.diffeo4j.simd.Precision.FLOAT64;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;

/** A small model tree, and utilities that parse and edit its file independently of the reader. */
final class ModelFileFixtures {
    static final List<String> LABELS = List.of("", "1.10", "q\"\\\n", "é漢😀", "\ud800");

    private ModelFileFixtures() {}

    static Node createModelTree() {
        Node flow = new Node()
                .putTensors(
                        "momenta",
                        List.of(
                                new Tensor(FLOAT32, 1, 3, new double[] {0.1, -2, 3}),
                                new Tensor(FLOAT32, 0, 3, new double[0])));
        Node linear = new Node().put("weights", new Tensor(FLOAT64, 2, 1, new double[] {0.1, 1e300}));
        return new Node()
                .put("kind", "classifier")
                .put("seed", Long.MIN_VALUE)
                .put("settings", new Node().put("scale", 2.0).put("whiten", true))
                .putStrings("classes", LABELS)
                .putNodes("chain", List.of(linear, flow));
    }

    static byte[] serializeTree(Node tree) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ModelFile.write(tree, out);
        return out.toByteArray();
    }

    static String extractHeader(byte[] fileBytes) {
        return new String(
                fileBytes,
                8,
                (int) ByteBuffer.wrap(fileBytes).order(LITTLE_ENDIAN).getLong(),
                ISO_8859_1);
    }

    /** Returns the file with its header replaced by {@code header}, and the length and checksum updated. */
    static byte[] withHeader(byte[] fileBytes, String header) {
        int dataStart = 8 + extractHeader(fileBytes).length();
        byte[] edited = ByteBuffer.allocate(8 + header.length() + fileBytes.length - dataStart)
                .order(LITTLE_ENDIAN)
                .putLong(header.length())
                .put(header.replaceFirst("crc32c:[0-9a-f]{8}", "crc32c:00000000")
                        .getBytes(ISO_8859_1))
                .put(fileBytes, dataStart, fileBytes.length - dataStart)
                .array();
        CRC32C checksum = new CRC32C();
        checksum.update(edited);
        return new String(edited, ISO_8859_1)
                .replaceFirst("crc32c:00000000", "crc32c:%08x".formatted(checksum.getValue()))
                .getBytes(ISO_8859_1);
    }
}
