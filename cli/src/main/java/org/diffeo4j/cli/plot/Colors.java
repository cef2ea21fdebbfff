package org.diffeo4j.cli.plot;

/** Colors as 0xRRGGBB integers, so that SVG output loads no Java 2D class. */
final class Colors {
    static final int BACKGROUND = 0xffffff,
            FOREGROUND = 0x222222,
            SECONDARY_TEXT = 0x666666,
            GRID = 0xe8e8e8,
            UNKNOWN = 0xaaaaaa;
    static final int BLUE = 0x0072b2, RED = 0xd55e00;

    /** The first six are from the Okabe-Ito palette, which is safe for color-blind readers. */
    private static final int[] CLASS_PALETTE = {
        BLUE, RED, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x6a3d9a, 0x8c564b, 0x9aae1f, 0x3d3d3d
    };

    /** Viridis without its lightest yellow, which has too little contrast on a white background. */
    private static final int[] COLORMAP = {0x440154, 0x414487, 0x2a788e, 0x22a884, 0x7ad151, 0xe5d81c};

    private Colors() {}

    static int getClassColor(int index) {
        if (index < CLASS_PALETTE.length) {
            return CLASS_PALETTE[index];
        }
        int color = 0;
        for (int channel = 0; channel < 3; channel++) {
            double cosine = Math.cos(index + channel * 2 * Math.PI / 3);
            color = color << 8 | (int) Math.round(95 + 35 * (index % 3) + 88 * cosine);
        }
        return color;
    }

    /** Returns the colormap's color at {@code fraction}, from 0 to 1. */
    static int sampleColormap(double fraction) {
        double position = Math.clamp(fraction, 0, 1) * (COLORMAP.length - 1);
        int lowerIndex = Math.min((int) position, COLORMAP.length - 2);
        return interpolate(COLORMAP[lowerIndex], COLORMAP[lowerIndex + 1], position - lowerIndex);
    }

    static int interpolate(int from, int to, double fraction) {
        int color = 0;
        for (int shift = 0; shift < 24; shift += 8) {
            color |= (int) Math.round((1 - fraction) * (from >> shift & 255) + fraction * (to >> shift & 255)) << shift;
        }
        return color;
    }

    static int computeSquaredDistance(int first, int second) {
        int sum = 0;
        for (int shift = 0; shift < 24; shift += 8) {
            int difference = (first >> shift & 255) - (second >> shift & 255);
            sum += difference * difference;
        }
        return sum;
    }
}
