package org.diffeo4j.cli.plot;

/** A figure that can be rendered in any {@link PlotFormat}. */
public abstract class Plot {
    abstract int getWidth();

    abstract int getHeight();

    abstract void draw(Canvas canvas);
}
