package org.diffeo4j.cli.plot;

/** Assigns colors to the points of a flow plot, and draws the matching legend, annotations and marginal plot. */
public abstract sealed class ColorMapping permits ClassColorMapping, TargetColorMapping {
    abstract int getColor(int pointIndex);

    /** Returns the fraction by which the farthest point is blended with the background, as a depth cue. */
    abstract double getDepthFade();

    abstract int getLegendHeight(double width);

    abstract void drawLegend(Canvas canvas, double left, double top, double width);

    /** Draws annotations over a scatter panel. */
    abstract void drawAnnotations(Panel panel, double[] x, double[] y);

    /** Returns the height of the marginal plot along the first axis, or 0 if there is none. */
    abstract int getMarginalHeight();

    abstract String getMarginalLabel();

    abstract void drawMarginal(Canvas canvas, double left, double top, double width, AxisRange xRange, double[] x);
}
