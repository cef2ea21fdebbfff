package org.diffeo4j.internal.layer;

import java.util.Arrays;
import java.util.List;
import org.diffeo4j.simd.RowFunction;

/** Applies several row maps in sequence. */
final class CompositeRowMap implements RowFunction {
    private final RowFunction[] maps;
    private final double[][] intermediateBuffers;

    /** Composes {@code maps}, whose intermediate results have at most {@code maxDimension} elements. */
    CompositeRowMap(List<RowFunction> maps, int maxDimension) {
        this.maps = maps.toArray(RowFunction[]::new);
        intermediateBuffers = new double[2][maxDimension];
    }

    @Override
    public void apply(double[] in, double[] out) {
        double[] source = in;
        for (int i = 0; i < maps.length; i++) {
            double[] destination = i == maps.length - 1 ? out : intermediateBuffers[i % 2];
            maps[i].apply(source, destination);
            source = destination;
        }
    }

    @Override
    public RowFunction copy() {
        return new CompositeRowMap(Arrays.stream(maps).map(RowFunction::copy).toList(), intermediateBuffers[0].length);
    }
}
