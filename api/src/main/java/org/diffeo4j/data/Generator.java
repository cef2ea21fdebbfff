package org.diffeo4j.data;

import java.util.Arrays;
import org.diffeo4j.internal.util.EnumLabels;

/**
 * The synthetic binary classification problems of Younes's "Diffeomorphic Learning", section 8. Where the paper's text
 * and tables disagree, these follow the tables.
 *
 * <p>Labels are 0 and 1, and each consecutive pair of rows has one of each, in random order. All values are finite. The
 * same seed gives the same rows, and different seeds sample the same distribution.
 */
public enum Generator {
    /** Two linked tori, padded with Gaussian coordinates and rotated. The dimension is 3 to 4096, and 3 by default. */
    TORI(3),
    /** Gaussian points in 10 dimensions, labeled by the sine of a sum of radial functions. */
    RBF(10),
    /** Gaussian points in 3 dimensions, in spherical shells of alternating class. */
    SPHERES(3),
    /** A run of 10 or 11 equal values, of mean 1, in a circular array of 100 zeros. */
    SEGMENTS(100),
    /** Two runs, of lengths 5 and 5 or 4 and 6, in a circular array of 100 values with low background noise. */
    SEGMENT_PAIRS(100);

    /** The rotation's memory and its time per row are quadratic in the dimension. */
    private static final int MAX_TORI_DIMENSION = 4096;

    private final int defaultDimension;

    Generator(int defaultDimension) {
        this.defaultDimension = defaultDimension;
    }

    /**
     * Returns the generator with the given {@link #label}, which is case-sensitive.
     *
     * @throws IllegalArgumentException if no generator has that label
     */
    public static Generator named(String label) {
        for (Generator generator : values()) {
            if (generator.label().equals(label)) {
                return generator;
            }
        }
        throw new IllegalArgumentException("no generator is named \"%s\"; the generators are %s"
                .formatted(label, Arrays.stream(values()).map(Generator::label).toList()));
    }

    /** Returns the name used on the command line, such as {@code segment-pairs}. */
    public String label() {
        return EnumLabels.format(this);
    }

    /** Returns the default number of columns. Only {@link #TORI} supports other values. */
    public int defaultDimension() {
        return defaultDimension;
    }

    /**
     * Returns the first {@code rowCount} rows of {@link #stream}, with the {@link #defaultDimension()}.
     *
     * @throws IllegalArgumentException if {@code rowCount} is less than 1
     */
    public Sample sample(int rowCount, long seed) {
        return sample(rowCount, defaultDimension, seed);
    }

    /**
     * Returns the first {@code rowCount} rows of {@link #stream}.
     *
     * @throws IllegalArgumentException if {@code rowCount} is less than 1, or {@link #stream} rejects {@code dimension}
     */
    public Sample sample(int rowCount, int dimension, long seed) {
        if (rowCount < 1) {
            throw new IllegalArgumentException("rowCount must be at least 1, but was " + rowCount);
        }
        RowStream stream = stream(dimension, seed);
        double[][] x = new double[rowCount][dimension];
        int[] labels = new int[rowCount];
        for (int row = 0; row < rowCount; row++) {
            labels[row] = stream.next(x[row]);
        }
        return new Sample(x, labels);
    }

    /**
     * Returns an unbounded stream of rows, whose memory use does not depend on the number of rows read.
     *
     * @param dimension the number of columns: 3 to 4096 for {@link #TORI}, and {@link #defaultDimension()} otherwise
     * @throws IllegalArgumentException if {@code dimension} is out of range
     */
    public RowStream stream(int dimension, long seed) {
        checkDimension(dimension);
        RowSampler sampler = switch (this) {
            case TORI -> RowSamplers.createToriSampler(dimension);
            case RBF -> RowSamplers::sampleRbf;
            case SPHERES -> RowSamplers::sampleSpheres;
            case SEGMENTS -> RowSamplers::sampleSegments;
            case SEGMENT_PAIRS -> RowSamplers::sampleSegmentPairs;
        };
        return new BalancedRowStream(sampler, dimension, seed);
    }

    private void checkDimension(int dimension) {
        if (this == TORI && (dimension < defaultDimension || dimension > MAX_TORI_DIMENSION)) {
            throw new IllegalArgumentException("dimension must be between %d and %d for tori, but was %d"
                    .formatted(defaultDimension, MAX_TORI_DIMENSION, dimension));
        }
        if (this != TORI && dimension != defaultDimension) {
            throw new IllegalArgumentException(
                    "dimension must be %d for %s, but was %d; only tori supports other dimensions"
                            .formatted(defaultDimension, label(), dimension));
        }
    }
}
