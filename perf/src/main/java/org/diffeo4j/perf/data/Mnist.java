package org.diffeo4j.perf.data;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.function.IntPredicate;
import org.diffeo4j.data.Sample;

/** Reads the MNIST splits {@code train} and {@code t10k}, with pixel values scaled to [0, 1]. */
public final class Mnist {
    private static final Set<Integer> PAPER_DIGITS = Set.of(3, 5, 8);
    private static final int PIXEL_COUNT = 28 * 28;
    private static final int IMAGES_HEADER_BYTES = 16;
    private static final int LABELS_HEADER_BYTES = 8;

    private Mnist() {}

    /** Reads the subset in Younes's paper: the first images of 3, 5 and 8. */
    public static Sample readPaperSubset(Path directory, String splitName, int rowCount) throws IOException {
        return readImages(directory, splitName, rowCount, PAPER_DIGITS::contains);
    }

    public static Sample readFirstRows(Path directory, String splitName, int rowCount) throws IOException {
        return readImages(directory, splitName, rowCount, _ -> true);
    }

    private static Sample readImages(Path directory, String splitName, int rowCount, IntPredicate digitFilter)
            throws IOException {
        try (DataInputStream images = new DataInputStream(
                        CsvFiles.openStream(directory.resolve(splitName + "-images-idx3-ubyte.gz")));
                DataInputStream digits = new DataInputStream(
                        CsvFiles.openStream(directory.resolve(splitName + "-labels-idx1-ubyte.gz")))) {
            images.skipNBytes(IMAGES_HEADER_BYTES);
            digits.skipNBytes(LABELS_HEADER_BYTES);
            double[][] x = new double[rowCount][PIXEL_COUNT];
            int[] labels = new int[rowCount];
            byte[] image = new byte[PIXEL_COUNT];
            for (int row = 0; row < rowCount; ) {
                images.readFully(image);
                int digit = digits.readUnsignedByte();
                if (digitFilter.test(digit)) {
                    Arrays.setAll(x[row], pixel -> Byte.toUnsignedInt(image[pixel]) / 255.0);
                    labels[row++] = digit;
                }
            }
            return new Sample(x, labels);
        }
    }
}
