package org.diffeo4j.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Tests that the reader rejects corrupt model files. */
class CorruptModelFileTest {
    private final byte[] fileBytes = ModelFileFixtures.serializeTree(ModelFileFixtures.createModelTree());
    private final String header = ModelFileFixtures.extractHeader(fileBytes);

    CorruptModelFileTest() throws IOException {}

    @Test
    void readRejectsEverySingleBitFlip() {
        for (int bit = 0; bit < 8 * fileBytes.length; bit++) {
            byte[] flipped = fileBytes.clone();
            flipped[bit / 8] ^= (byte) (1 << bit % 8);
            assertRejected(flipped, "the input");
        }
    }

    @Test
    void readRejectsEveryTruncation() {
        for (int length = 0; length < fileBytes.length; length++) {
            assertRejected(Arrays.copyOf(fileBytes, length), "cut short");
        }
    }

    @Test
    void readReportsDistinctMessageForEachCorruption() {
        assertRejected("x0,x1,target\n1,2,yes\n".getBytes(UTF_8), "not a diffeo4j model");
        assertRejected(replaceInHeader("diffeo4j", "pt"), "not a diffeo4j model");
        assertRejected(replaceInHeader("\"version\":\"1\"", "\"version\":\"12\""), "newer format 12");
        assertRejected(Arrays.copyOf(fileBytes, fileBytes.length + 1), "more bytes follow");
        assertRejected(replaceInHeader("[16,28]", "[12,24]"), "does not start where");
        assertRejected(replaceInHeader("\"chain.0.weights\":", "\"other\":"), "\"chain.0.weights\" is missing");
        assertRejected(replaceInHeader("\\\"classifier\\\"", "[".repeat(100_000)), "malformed");
        fileBytes[fileBytes.length - 1]++;
        assertRejected(fileBytes, "checksum does not match");
    }

    @Test
    void readRejectsNaNWhenChecksumIsValid() {
        ByteBuffer.wrap(fileBytes).order(ByteOrder.LITTLE_ENDIAN).putFloat(fileBytes.length - 4, Float.NaN);
        assertRejected(ModelFileFixtures.withHeader(fileBytes, header), "NaN is not a finite");
    }

    @Test
    void readDoesNotAllocateUnverifiedHeaderSizes() throws ReflectiveOperationException {
        String emptyTensorEntry = "[0,3],\"data_offsets\":[28,28]";
        byte[] oversizedTensor = replaceInHeader(emptyTensorEntry, "[250000000,1],\"data_offsets\":[28,1000000028]");
        byte[] oversizedHeader = fileBytes.clone();
        ByteBuffer.wrap(oversizedHeader).order(ByteOrder.LITTLE_ENDIAN).putLong(99_000_000);
        long allocatedBefore = getAllocatedBytes();
        assertRejected(oversizedTensor, "cut short");
        assertRejected(oversizedHeader, "cut short");
        assertRejected(replaceInHeader(emptyTensorEntry, "[2000000000,1],\"data_offsets\":[28,8000000028]"), "1 GiB");
        assertRejected(
                replaceInHeader(emptyTensorEntry, "[1073741824,1073741824],\"data_offsets\":[28,28]"), "has shape");
        assertThat(getAllocatedBytes() - allocatedBefore).isLessThan(30_000_000);
    }

    @Test
    void readSucceedsOrThrowsInvalidModelWhenHeaderIsMutated() {
        Random random = new Random(4);
        for (int trial = 0; trial < 5000; trial++) {
            int offset = random.nextInt(header.length() - 10);
            int sourceOffset = random.nextInt(header.length() - 10);
            String mutated = header.substring(0, offset)
                    + header.substring(sourceOffset, sourceOffset + random.nextInt(4))
                    + header.substring(offset + random.nextInt(4));
            Throwable thrown = catchThrowable(() -> ModelFile.read(ModelFileFixtures.withHeader(fileBytes, mutated)));
            if (thrown != null) {
                assertThat(thrown).as(mutated).isInstanceOf(InvalidModelException.class);
            }
        }
    }

    @Test
    void readConvertsDecoderExceptionToInvalidModel() {
        assertThatThrownBy(() -> ModelFile.read(fileBytes, tree -> tree.getNode("head")))
                .isInstanceOf(InvalidModelException.class)
                .hasMessageContaining("\"head\" is missing");
    }

    /** Uses reflection, because tests compile as part of a module that does not read {@code jdk.management}. */
    private static long getAllocatedBytes() throws ReflectiveOperationException {
        Object threadBean = Class.forName("java.lang.management.ManagementFactory")
                .getMethod("getThreadMXBean")
                .invoke(null);
        return (long) Class.forName("com.sun.management.ThreadMXBean")
                .getMethod("getCurrentThreadAllocatedBytes")
                .invoke(threadBean);
    }

    private byte[] replaceInHeader(String target, String replacement) {
        assertThat(header).contains(target);
        return ModelFileFixtures.withHeader(fileBytes, header.replace(target, replacement));
    }

    private static void assertRejected(byte[] bytes, String expectedMessage) {
        assertThatThrownBy(() -> ModelFile.read(bytes))
                .isInstanceOf(InvalidModelException.class)
                .hasMessageContaining(expectedMessage);
    }
}
