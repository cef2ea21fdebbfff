package org.diffeo4j.cli.plot;

/** A drawing surface, with coordinates in pixels from the top left corner and colors as 0xRRGGBB. */
interface Canvas {
    /** The alignment of a text relative to its anchor point, which is on the baseline. */
    enum Anchor {
        START,
        MIDDLE,
        END,
        /** Centered, and rotated to read from bottom to top. */
        VERTICAL
    }

    /** Draws a polyline. A NaN in {@code y} breaks the line, and an isolated point is drawn as a dot. */
    void drawPolyline(double[] x, double[] y, int color, double width);

    void fillPolygon(double[] x, double[] y, int color, double opacity);

    void fillCircle(double x, double y, double radius, int color);

    void drawText(double x, double y, Anchor anchor, int fontSize, int color, String text);

    default void fillRectangle(double left, double top, double width, double height, int color, double opacity) {
        fillPolygon(
                new double[] {left, left + width, left + width, left},
                new double[] {top, top, top + height, top + height},
                color,
                opacity);
    }
}
