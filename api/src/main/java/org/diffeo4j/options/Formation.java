package org.diffeo4j.options;

import static java.lang.Double.parseDouble;
import static java.lang.Integer.parseInt;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.internal.util.SizeLimits;
import org.diffeo4j.simd.Radial;

/**
 * Owhadi's idea formation: an immutable sequence of blocks. A classifier or regressor adds the encoder before it and
 * the linear head after it.
 *
 * {@snippet :
 * Formation chain = Formation.of()
 *         .linear(12)
 *         .flow(Radial.MATERN1, 0.5, 2)
 *         .linear(6)
 *         .resNet(64, 2);
 * ClassifierModel model = DiffeoClassifier.builder().formation(chain).build().fit(x, labels);
 * }
 *
 * <p>Scales are in units of the median distance between encoded rows. Methods that append a block return a new
 * formation. NaN or an argument outside its documented range throws {@link IllegalArgumentException}.
 *
 * @param blocks the blocks in order of application; the list is copied
 */
public record Formation(List<Block> blocks) {

    /** One block of a formation. */
    public sealed interface Block {}

    /**
     * A learned linear map.
     *
     * @param dimension the output dimension, in [1, 4096]
     */
    public record Linear(int dimension) implements Block {
        public Linear {
            ArgumentChecks.requireInRange("the linear block's dimension", dimension, 1, SizeLimits.MAX_DIMENSION);
        }
    }

    /**
     * A flow along the vector field of a radial kernel.
     *
     * @param profile any profile except {@link Radial#MATERN0}
     * @param scale the length scale, in [1e-6, 1e6]
     * @param features the number of random Fourier features, in [1, 4096], or 0 to use control points
     * @param steps the number of steps, in [1, 1000]
     */
    public record Kernel(Radial profile, double scale, int features, int steps) implements Block {
        public Kernel {
            ArgumentChecks.requireDifferentiable(profile);
            ArgumentChecks.requireInRange("the flow block's scale", scale, 1e-6, 1e6);
            ArgumentChecks.requireInRange("the number of features", features, 0, SizeLimits.MAX_DIMENSION);
            ArgumentChecks.requireStepCount(steps);
        }
    }

    /**
     * A sequence of residual steps.
     *
     * @param width the number of hidden units, in [1, 4096], or 0 to apply the activation to the coordinates directly
     * @param steps the number of steps, in [1, 1000]
     */
    public record ResNet(int width, int steps) implements Block {
        public ResNet {
            ArgumentChecks.requireInRange("the number of hidden units", width, 0, SizeLimits.MAX_DIMENSION);
            ArgumentChecks.requireStepCount(steps);
        }
    }

    public Formation {
        blocks = List.copyOf(blocks);
    }

    /** Returns the empty formation. */
    public static Formation of() {
        return new Formation(List.of());
    }

    /**
     * Parses the format of {@link #toString}, such as {@code linear(12).flow(matern1, 0.5, 2).resNet(64, 2)}.
     * Whitespace is ignored.
     *
     * @throws IllegalArgumentException if the text is empty or malformed, or an argument is out of range
     */
    public static Formation parse(String expression) {
        Formation formation = of();
        for (String call : expression.replaceAll("\\s", "").split("(?<=\\))\\.", -1)) {
            String[] tokens = call.replaceFirst("\\)$", "").split("[(,]", -1);
            try {
                formation = switch (tokens[0] + "/" + (tokens.length - 1)) {
                    case "linear/1" -> formation.linear(parseInt(tokens[1]));
                    case "flow/3" ->
                        formation.flow(Radial.named(tokens[1]), parseDouble(tokens[2]), parseInt(tokens[3]));
                    case "randomFeatures/4" ->
                        formation.randomFeatures(
                                Radial.named(tokens[1]),
                                parseDouble(tokens[2]),
                                parseInt(tokens[3]),
                                parseInt(tokens[4]));
                    case "resNet/1" -> formation.resNet(parseInt(tokens[1]));
                    case "resNet/2" -> formation.resNet(parseInt(tokens[1]), parseInt(tokens[2]));
                    default -> throw createParseException(call);
                };
            } catch (NumberFormatException exception) {
                throw createParseException(call);
            }
        }
        return formation;
    }

    /**
     * Appends a learned linear map, which is initialized to add dummy dimensions or to project onto the principal
     * components.
     *
     * @param dimension the output dimension, in [1, 4096]
     */
    public Formation linear(int dimension) {
        return appendBlock(new Linear(dimension));
    }

    /**
     * Appends a flow on control points.
     *
     * @param kernel any profile except {@link Radial#MATERN0}
     * @param scale the length scale, in [1e-6, 1e6]
     * @param steps the number of steps, in [1, 1000]
     */
    public Formation flow(Radial kernel, double scale, int steps) {
        return appendBlock(new Kernel(kernel, scale, 0, steps));
    }

    /**
     * As {@link #flow}, but approximates the kernel with random Fourier features instead of control points.
     *
     * @param features the number of features, in [1, 4096]
     */
    public Formation randomFeatures(Radial kernel, double scale, int features, int steps) {
        ArgumentChecks.requireInRange("the number of features", features, 1, SizeLimits.MAX_DIMENSION);
        return appendBlock(new Kernel(kernel, scale, features, steps));
    }

    /**
     * Appends Owhadi's ResNet block z ← z + relu(z) W + b, whose energy is the sum of squares of W and b.
     *
     * @param steps the number of steps, in [1, 1000]
     */
    public Formation resNet(int steps) {
        return appendBlock(new ResNet(0, steps));
    }

    /**
     * As {@link #resNet(int)}, but applies relu to a learned hidden layer instead of z.
     *
     * @param width the number of hidden units, in [1, 4096]
     */
    public Formation resNet(int width, int steps) {
        ArgumentChecks.requireInRange("the number of hidden units", width, 1, SizeLimits.MAX_DIMENSION);
        return appendBlock(new ResNet(width, steps));
    }

    /** Returns the chain of method calls that creates this formation, in the format of {@link #parse}. */
    @Override
    public String toString() {
        return blocks.stream().map(Formation::formatBlock).collect(Collectors.joining("."));
    }

    private static String formatBlock(Block block) {
        return switch (block) {
            case Linear(int dimension) -> "linear(" + dimension + ")";
            case Kernel(Radial profile, double scale, int features, int steps) ->
                (features == 0 ? "flow(" : "randomFeatures(") + profile.label() + ", " + scale + ", "
                        + (features == 0 ? "" : features + ", ") + steps + ")";
            case ResNet(int width, int steps) -> "resNet(" + (width == 0 ? "" : width + ", ") + steps + ")";
        };
    }

    private static IllegalArgumentException createParseException(String call) {
        return new IllegalArgumentException(
                "\"" + call + "\" is not a block; expected linear(DIMENSION), flow(KERNEL,SCALE,STEPS),"
                        + " randomFeatures(KERNEL,SCALE,FEATURES,STEPS), resNet(STEPS) or resNet(WIDTH,STEPS),"
                        + " separated by dots");
    }

    private Formation appendBlock(Block block) {
        return new Formation(Stream.concat(blocks.stream(), Stream.of(block)).toList());
    }
}
