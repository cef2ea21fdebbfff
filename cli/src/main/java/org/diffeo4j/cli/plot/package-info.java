/** Plots of flows, forecasts and training curves, and their SVG, PNG and GIF renderers. */
@NullMarked
package org.diffeo4j.cli.plot;

import org.jspecify.annotations.NullMarked;
