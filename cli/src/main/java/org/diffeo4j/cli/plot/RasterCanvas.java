package org.diffeo4j.cli.plot;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.geom.AffineTransform;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Path2D;
import java.awt.image.BufferedImage;

/** A canvas that renders with Java 2D, which requires a font but no display. */
final class RasterCanvas implements Canvas {
    private final Graphics2D graphics;

    private RasterCanvas(Graphics2D graphics) {
        this.graphics = graphics;
    }

    /** Java 2D reports a missing library or font with several error types, none of which states the remedy. */
    static void requireFonts() {
        System.setProperty("java.awt.headless", "true");
        try {
            Graphics2D graphics = new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB).createGraphics();
            graphics.drawString("t", 0, 0);
            graphics.dispose();
        } catch (RuntimeException | LinkageError | InternalError exception) {
            throw new IllegalStateException(
                    "PNG and GIF need fonts, and Java found none; install fontconfig and a font such as DejaVu, or write an .svg file",
                    exception);
        }
    }

    /** Renders a plot at {@code scale} image pixels per plot pixel. */
    static BufferedImage render(Plot plot, int scale) {
        BufferedImage image =
                new BufferedImage(scale * plot.getWidth(), scale * plot.getHeight(), BufferedImage.TYPE_INT_RGB);
        Graphics2D graphics = image.createGraphics();
        graphics.scale(scale, scale);
        graphics.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        graphics.setRenderingHint(RenderingHints.KEY_STROKE_CONTROL, RenderingHints.VALUE_STROKE_PURE);
        graphics.setRenderingHint(RenderingHints.KEY_FRACTIONALMETRICS, RenderingHints.VALUE_FRACTIONALMETRICS_ON);
        RasterCanvas canvas = new RasterCanvas(graphics);
        canvas.fillRectangle(0, 0, plot.getWidth(), plot.getHeight(), Colors.BACKGROUND, 1);
        plot.draw(canvas);
        graphics.dispose();
        return image;
    }

    @Override
    public void drawPolyline(double[] x, double[] y, int color, double width) {
        graphics.setColor(new Color(color));
        graphics.setStroke(new BasicStroke((float) width, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND));
        graphics.draw(createPath(x, y));
    }

    @Override
    public void fillPolygon(double[] x, double[] y, int color, double opacity) {
        graphics.setColor(new Color(color | (int) Math.round(255 * opacity) << 24, true));
        graphics.fill(createPath(x, y));
    }

    @Override
    public void fillCircle(double x, double y, double radius, int color) {
        graphics.setColor(new Color(color));
        graphics.fill(new Ellipse2D.Double(x - radius, y - radius, 2 * radius, 2 * radius));
    }

    @Override
    public void drawText(double x, double y, Anchor anchor, int fontSize, int color, String text) {
        String sanitizedText = TextLabels.replaceControlCharacters(text);
        graphics.setColor(new Color(color));
        graphics.setFont(new Font(Font.SANS_SERIF, Font.PLAIN, fontSize));
        double width = graphics.getFontMetrics()
                .getStringBounds(sanitizedText, graphics)
                .getWidth();
        AffineTransform savedTransform = graphics.getTransform();
        if (anchor == Anchor.VERTICAL) {
            graphics.rotate(-Math.PI / 2, x, y);
        }
        double anchorOffset = switch (anchor) {
            case START -> 0;
            case MIDDLE, VERTICAL -> width / 2;
            case END -> width;
        };
        graphics.drawString(sanitizedText, (float) (x - anchorOffset), (float) y);
        graphics.setTransform(savedTransform);
    }

    private static Path2D createPath(double[] x, double[] y) {
        Path2D path = new Path2D.Double();
        for (int k = 0; k < x.length; k++) {
            if (!Double.isNaN(y[k])) {
                if (k == 0 || Double.isNaN(y[k - 1])) {
                    path.moveTo(x[k], y[k]);
                }
                path.lineTo(x[k], y[k]);
            }
        }
        return path;
    }
}
