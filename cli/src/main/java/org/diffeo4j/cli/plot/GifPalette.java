package org.diffeo4j.cli.plot;

import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A palette shared by all frames of an animation, because ImageIO's per-frame palettes cause flicker. */
final class GifPalette {
    private static final int PALETTE_SIZE = 256;

    private final int[] colors = new int[PALETTE_SIZE];
    private final Map<Integer, Integer> indexByColor = new HashMap<>();

    /** Greedily adds the color with the largest quantization error, weighted by its pixel count. */
    GifPalette(List<BufferedImage> samples) {
        Map<Integer, Integer> pixelCounts = new TreeMap<>();
        for (BufferedImage image : samples) {
            for (int color : readPixels(image)) {
                pixelCounts.merge(color, 1, Integer::sum);
            }
        }
        int[] distinctColors =
                pixelCounts.keySet().stream().mapToInt(Integer::intValue).toArray();
        int[] weights =
                pixelCounts.values().stream().mapToInt(Integer::intValue).toArray();
        long[] quantizationErrors = new long[distinctColors.length];
        Arrays.fill(quantizationErrors, Long.MAX_VALUE);
        int nextColor = Colors.BACKGROUND;
        for (int k = 0; k < PALETTE_SIZE; k++) {
            colors[k] = nextColor;
            int maxErrorIndex = 0;
            for (int i = 0; i < distinctColors.length; i++) {
                quantizationErrors[i] = Math.min(
                        quantizationErrors[i],
                        (long) weights[i] * Colors.computeSquaredDistance(distinctColors[i], nextColor));
                maxErrorIndex = quantizationErrors[i] > quantizationErrors[maxErrorIndex] ? i : maxErrorIndex;
            }
            nextColor = distinctColors[maxErrorIndex];
        }
    }

    BufferedImage toIndexedImage(BufferedImage image) {
        IndexColorModel colorModel =
                new IndexColorModel(Byte.SIZE, PALETTE_SIZE, colors, 0, false, -1, DataBuffer.TYPE_BYTE);
        BufferedImage indexed =
                new BufferedImage(image.getWidth(), image.getHeight(), BufferedImage.TYPE_BYTE_INDEXED, colorModel);
        int[] pixels = readPixels(image);
        byte[] paletteIndices = new byte[pixels.length];
        for (int i = 0, previousColor = ~pixels[0], index = 0; i < pixels.length; i++) {
            if (pixels[i] != previousColor) {
                previousColor = pixels[i];
                index = indexByColor.computeIfAbsent(previousColor, this::findNearestIndex);
            }
            paletteIndices[i] = (byte) index;
        }
        indexed.getRaster().setDataElements(0, 0, image.getWidth(), image.getHeight(), paletteIndices);
        return indexed;
    }

    private int findNearestIndex(int color) {
        int nearestIndex = 0;
        for (int k = 1; k < PALETTE_SIZE; k++) {
            nearestIndex = Colors.computeSquaredDistance(color, colors[k])
                            < Colors.computeSquaredDistance(color, colors[nearestIndex])
                    ? k
                    : nearestIndex;
        }
        return nearestIndex;
    }

    private static int[] readPixels(BufferedImage image) {
        return (int[]) image.getRaster().getDataElements(0, 0, image.getWidth(), image.getHeight(), null);
    }
}
