package org.diffeo4j.internal.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/**
 * The constants and checksum logic shared by the model writer and reader. A safetensors file consists of the header
 * length in 8 little-endian bytes, the JSON header, and the contiguous tensor data.
 */
final class SafetensorsFormat {
    static final int MAX_FILE_BYTES = 1 << 30;

    /** The limit of the reference safetensors reader. */
    static final int MAX_HEADER_BYTES = 100_000_000;

    static final int VERSION = 1;
    static final String METADATA_KEY = "__metadata__";

    /** The header prefix in every format version. */
    static final String SIGNATURE = "{\"__metadata__\":{\"format\":\"diffeo4j\",\"version\":\"";

    /** The value of the checksum field while the checksum is computed. */
    private static final String CHECKSUM_PLACEHOLDER = "crc32c:00000000";

    private static final int CHECKSUM_OFFSET = (SIGNATURE + VERSION + "\",\"checksum\":\"crc32c:").length();
    private static final int CHECKSUM_DIGITS = 8;

    private SafetensorsFormat() {}

    /** Returns a header that contains only the metadata, with keys in the order that {@link #SIGNATURE} requires. */
    static Node createHeader(String modelJson) {
        Node metadata = new Node()
                .put("format", "diffeo4j")
                .put("version", Integer.toString(VERSION))
                .put("checksum", CHECKSUM_PLACEHOLDER)
                .put("model", modelJson);
        return new Node().putUnchecked(METADATA_KEY, metadata);
    }

    /**
     * Returns the checksum of the length prefix and header, which the caller updates with the tensor data. The digits
     * of the checksum field are treated as zeros.
     */
    static Checksum startChecksum(byte[] lengthPrefix, byte[] header) {
        int end = CHECKSUM_OFFSET + CHECKSUM_DIGITS;
        Checksum checksum = new CRC32C();
        checksum.update(lengthPrefix);
        checksum.update(header, 0, CHECKSUM_OFFSET);
        checksum.update(toHexDigits(0));
        checksum.update(header, end, header.length - end);
        return checksum;
    }

    static void writeChecksum(byte[] header, Checksum checksum) {
        System.arraycopy(toHexDigits(checksum.getValue()), 0, header, CHECKSUM_OFFSET, CHECKSUM_DIGITS);
    }

    static boolean matchesChecksum(byte[] header, Checksum checksum) {
        return Arrays.equals(
                header,
                CHECKSUM_OFFSET,
                CHECKSUM_OFFSET + CHECKSUM_DIGITS,
                toHexDigits(checksum.getValue()),
                0,
                CHECKSUM_DIGITS);
    }

    private static byte[] toHexDigits(long checksum) {
        return HexFormat.of().toHexDigits((int) checksum).getBytes(US_ASCII);
    }
}
