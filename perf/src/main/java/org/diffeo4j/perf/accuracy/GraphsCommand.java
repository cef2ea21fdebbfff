package org.diffeo4j.perf.accuracy;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.data.Generator;
import org.diffeo4j.data.Sample;
import org.diffeo4j.options.Graph;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.data.Mnist;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.perf.support.Statistics;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures the test errors of the graph kernel and of equivariant flows. */
@Command(name = "graphs", description = "Gives the test errors of the graph kernel and of equivariant flows.")
public final class GraphsCommand implements Callable<Integer> {
    private static final int TEST_ROWS = 20_000;
    private static final int IMAGE_SIZE = 28;

    @Mixin
    DataDirectory dataDirectory = new DataDirectory();

    @Option(
            names = "--seeds",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            description = "The fits for each row.")
    int seedCount = 3;

    @Option(names = "--only", paramLabel = "TEXT", description = "Runs the rows whose name holds this, such as mnist.")
    String nameFilter = "";

    /** @param sampleFactory returns the training rows for a positive seed, and the test rows for its negation */
    private record BenchmarkCase(
            String name,
            String kernelOption,
            double maxError,
            IntFunction<Sample> sampleFactory,
            UnaryOperator<DiffeoClassifier.Builder> configurer) {}

    @Override
    public Integer call() throws IOException {
        Sample trainingDigits = Mnist.readPaperSubset(dataDirectory.resolve("mnist"), "train", 1500);
        Sample testDigits = Mnist.readPaperSubset(dataDirectory.resolve("mnist"), "t10k", 2000);
        List<BenchmarkCase> cases = List.of(
                new BenchmarkCase(
                        "unrotated tori, 20 columns, 2,000 rows",
                        "--graph ring",
                        0.005,
                        seed -> generateUnrotatedTori(seed > 0 ? 2000 : TEST_ROWS, seed),
                        builder -> builder.graph(Graph.ring())),
                new BenchmarkCase(
                        "segment-pairs, 200 rows",
                        "--equivariant ring",
                        0.02,
                        seed -> Generator.SEGMENT_PAIRS.sample(seed > 0 ? 200 : TEST_ROWS, seed),
                        builder -> builder.equivariant(Graph.ring())),
                new BenchmarkCase(
                        "mnist-358, 1,500 rows",
                        "--equivariant 28x28",
                        0.025,
                        seed -> seed > 0 ? trainingDigits : testDigits,
                        builder -> builder.equivariant(Graph.grid(IMAGE_SIZE, IMAGE_SIZE))));
        Markdown.printHeader("data", "kernel", "mean error", "largest error", "seconds", "bound", "holds");
        for (BenchmarkCase benchmarkCase : cases.stream()
                .filter(candidate -> candidate.name.contains(nameFilter))
                .toList()) {
            double[] errors = new double[seedCount], seconds = new double[seedCount];
            for (int i = 0; i < seedCount; i++) {
                Sample train = benchmarkCase.sampleFactory.apply(i + 1),
                        test = benchmarkCase.sampleFactory.apply(-i - 1);
                TimedFit fit = TimedFit.of(
                        benchmarkCase
                                .configurer
                                .apply(DiffeoClassifier.builder())
                                .seed(i + 1),
                        train.toTable(),
                        test.toTable());
                errors[i] = fit.error();
                seconds[i] = fit.seconds();
            }
            Markdown.printRow(
                    benchmarkCase.name,
                    "`" + benchmarkCase.kernelOption + "`",
                    Statistics.computeMean(errors),
                    Arrays.stream(errors).max().orElseThrow(),
                    Statistics.computeMean(seconds),
                    benchmarkCase.maxError,
                    Statistics.computeMean(errors) <= benchmarkCase.maxError);
        }
        return 0;
    }

    /** Generates {@link Generator#TORI} without the rotation: 3 torus columns followed by 17 noise columns. */
    private static Sample generateUnrotatedTori(int rowCount, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] x = new double[rowCount][20];
        int[] labels = IntStream.range(0, rowCount).map(row -> row % 2).toArray();
        for (int row = 0; row < rowCount; row++) {
            double t = random.nextDouble(Math.TAU), s = random.nextDouble(Math.TAU), tubeOffset = Math.cos(s) / 4;
            double[] torus = labels[row] == 0
                    ? new double[] {Math.cos(t) + tubeOffset, Math.sin(t) + tubeOffset, Math.sin(s) / 4}
                    : new double[] {Math.sin(s) / 4, 1 + Math.cos(t) + tubeOffset, Math.sin(t) + tubeOffset};
            Arrays.setAll(x[row], k -> (k < 3 ? torus[k] : random.nextGaussian()) + 0.05 * random.nextGaussian());
        }
        return new Sample(x, labels);
    }
}
