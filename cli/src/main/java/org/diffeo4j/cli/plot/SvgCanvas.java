package org.diffeo4j.cli.plot;

import java.util.HexFormat;

/** A canvas that generates SVG, which requires no fonts and no graphics library. */
final class SvgCanvas implements Canvas {
    private final StringBuilder svg = new StringBuilder();

    private SvgCanvas() {}

    static String render(Plot plot) {
        SvgCanvas canvas = new SvgCanvas();
        canvas.openTag("svg")
                .appendAttribute("xmlns", "http://www.w3.org/2000/svg")
                .appendAttribute("width", plot.getWidth())
                .appendAttribute("height", plot.getHeight())
                .appendAttribute("viewBox", "0 0 " + plot.getWidth() + " " + plot.getHeight())
                .appendAttribute("font-family", "sans-serif")
                .appendAttribute("stroke-linecap", "round")
                .appendAttribute("stroke-linejoin", "round")
                .closeTag(">");
        canvas.fillRectangle(0, 0, plot.getWidth(), plot.getHeight(), Colors.BACKGROUND, 1);
        plot.draw(canvas);
        canvas.closeTag("</svg>");
        return canvas.svg.toString();
    }

    @Override
    public void drawPolyline(double[] x, double[] y, int color, double width) {
        openTag("path")
                .appendAttribute("d", formatPathData(x, y))
                .appendAttribute("fill", "none")
                .appendAttribute("stroke", formatColor(color))
                .appendAttribute("stroke-width", width)
                .closeTag("/>");
    }

    @Override
    public void fillPolygon(double[] x, double[] y, int color, double opacity) {
        openTag("path")
                .appendAttribute("d", formatPathData(x, y) + "Z")
                .appendAttribute("fill", formatColor(color))
                .appendAttribute("fill-opacity", Double.toString(opacity))
                .closeTag("/>");
    }

    @Override
    public void fillCircle(double x, double y, double radius, int color) {
        openTag("circle")
                .appendAttribute("cx", x)
                .appendAttribute("cy", y)
                .appendAttribute("r", radius)
                .appendAttribute("fill", formatColor(color))
                .closeTag("/>");
    }

    @Override
    public void drawText(double x, double y, Anchor anchor, int fontSize, int color, String text) {
        openTag("text")
                .appendAttribute("x", x)
                .appendAttribute("y", y)
                .appendAttribute("font-size", fontSize)
                .appendAttribute("fill", formatColor(color));
        switch (anchor) {
            case START -> {}
            case MIDDLE -> appendAttribute("text-anchor", "middle");
            case END -> appendAttribute("text-anchor", "end");
            case VERTICAL ->
                appendAttribute("text-anchor", "middle")
                        .appendAttribute("transform", "rotate(-90 " + formatNumber(x) + " " + formatNumber(y) + ")");
        }
        String escaped = TextLabels.replaceControlCharacters(text)
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;");
        closeTag(">" + escaped + "</text>");
    }

    private SvgCanvas openTag(String element) {
        svg.append('<').append(element);
        return this;
    }

    /** The value is not escaped, because no attribute contains user-supplied text. */
    private SvgCanvas appendAttribute(String attribute, String value) {
        svg.append(' ').append(attribute).append("=\"").append(value).append('"');
        return this;
    }

    private SvgCanvas appendAttribute(String attribute, double value) {
        return appendAttribute(attribute, formatNumber(value));
    }

    private void closeTag(String suffix) {
        svg.append(suffix).append('\n');
    }

    private static String formatPathData(double[] x, double[] y) {
        StringBuilder path = new StringBuilder();
        for (int k = 0; k < x.length; k++) {
            if (!Double.isNaN(y[k])) {
                boolean startsSegment = k == 0 || Double.isNaN(y[k - 1]);
                path.append(startsSegment ? 'M' : 'L')
                        .append(formatNumber(x[k]))
                        .append(' ')
                        .append(formatNumber(y[k]))
                        .append(startsSegment ? "h0" : "");
            }
        }
        return path.toString();
    }

    private static String formatNumber(double pixels) {
        return Double.toString(Math.rint(10 * pixels) / 10);
    }

    private static String formatColor(int color) {
        return "#" + HexFormat.of().toHexDigits(color, 6);
    }
}
