package org.diffeo4j.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.ImageInputStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.diffeo4j.cli.report.TrainingLog;
import org.diffeo4j.data.Column;
import org.diffeo4j.options.Progress;
import org.diffeo4j.options.ProgressListener;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** Tests the {@code plot} command, its row sampling and the training log. */
class PlotCommandTest {
    private static final String INNER_LABEL = "</text><b>&amp;", OUTER_LABEL = "out\u0001er";

    @TempDir
    static Path directory;

    private static Path ringsCsv, model, svg;

    @BeforeAll
    static void trainRingsModel() throws IOException {
        ringsCsv = writeRingsCsv("rings", row -> row % 2 == 0 ? INNER_LABEL : OUTER_LABEL);
        model = trainModel(ringsCsv, "--search=false --iterations 300 --controls 16");
        svg = directory.resolve("picture.svg");
    }

    @Test
    void plotSeparatesClassesAlongFirstAxisAtFinalTime() throws Exception {
        assertThat(hasClassOverlap("0")).isTrue();
        assertThat(hasClassOverlap("1")).isFalse();
    }

    @Test
    void plotEscapesClassNamesInSvg() throws Exception {
        CommandResult.execute("plot", model, ringsCsv, "--out", svg).assertSuccess();
        assertThat(readSvgTexts())
                .contains(INNER_LABEL, "out er", "t = 0.3", "discriminant direction", "principal component 1");
        assertThat(readSvgElements("b")).isEmpty();
    }

    @Test
    void plotSampleIsDeterministicForSeed() throws Exception {
        CommandResult.execute("plot", model, ringsCsv, "--rows 20 --seed 1 --out", svg)
                .assertSuccess();
        String firstSvg = Files.readString(svg);
        assertThat(readSvgTexts()).contains("20 of 60 rows, coloured by y");
        CommandResult.executeWithInput(Files.readString(ringsCsv), "plot", model, "- --rows 20 --seed 1 --out", svg)
                .assertSuccess();
        assertThat(svg).hasContent(firstSvg);
        CommandResult.execute("plot", model, ringsCsv, "--rows 20 --seed 2 --out", svg)
                .assertSuccess();
        assertThat(Files.readString(svg)).isNotEqualTo(firstSvg);
    }

    @Test
    void reservoirSampleIsUniformWhenInputIsSorted() {
        ReservoirSampler sampler = new ReservoirSampler(400, 0);
        for (int chunkStart = 0; chunkStart < 10_000; chunkStart += 250) {
            sampler.addChunk(List.of(new Column.Numbers(
                    "row",
                    IntStream.range(chunkStart, chunkStart + 250)
                            .asDoubleStream()
                            .toArray())));
        }
        double[] sampledValues = ((Column.Numbers) sampler.toTable().column("row")).values();
        assertThat(sampledValues).hasSize(400).doesNotHaveDuplicates();
        assertThat(Arrays.stream(sampledValues).average().orElseThrow()).isCloseTo(5000, within(500.0));
    }

    @Test
    void plotRendersBothClassColorsInPngAndGif() throws IOException {
        Path png = directory.resolve("still.PNG"), gif = directory.resolve("moving.gif");
        CommandResult.execute("plot", model, ringsCsv, "--times 1 --out", png).assertSuccess();
        assertThat(getDistinctColors(ImageIO.read(png.toFile()))).contains(0x0072b2, 0xd55e00);
        CommandResult.execute("plot", model, ringsCsv, "--out", gif).assertSuccess();
        try (ImageInputStream in = ImageIO.createImageInputStream(gif.toFile())) {
            ImageReader reader = ImageIO.getImageReaders(in).next();
            reader.setInput(in);
            assertThat(reader.getNumImages(true)).isEqualTo(41);
            assertThat(Arrays.equals(readPixels(reader.read(0)), readPixels(reader.read(40))))
                    .isFalse();
            assertThat(getDistinctColors(reader.read(20))).contains(0x0072b2, 0xd55e00);
        }
    }

    @Test
    void plotSupportsMulticlassRegressorAndGaussianProcessModels() throws Exception {
        Path multiclassCsv = writeRingsCsv("many", row -> "c" + row % 12),
                regressionCsv = writeRingsCsv("numbers", row -> Double.toString(Math.sin(row)));
        CommandResult.execute(
                        "plot",
                        trainModel(multiclassCsv, "--search=false " + CommandResult.FAST_FIT_OPTIONS),
                        multiclassCsv,
                        "--out",
                        svg)
                .assertSuccess();
        assertThat(readSvgTexts()).contains("c11", "discriminant 3");
        CommandResult.execute(
                        "plot",
                        trainModel(regressionCsv, "--search=false " + CommandResult.FAST_FIT_OPTIONS),
                        regressionCsv,
                        "--out",
                        svg)
                .assertSuccess();
        assertThat(readSvgTexts()).contains("y", "t = 1");
        assertThat(readSvgElements("circle").stream()
                        .map(circle -> circle.getAttribute("fill"))
                        .distinct())
                .hasSizeGreaterThan(30);
        assertThat(CommandResult.execute("plot", trainModel(regressionCsv, "--method gp"), regressionCsv, "--out", svg)
                        .assertSuccess()
                        .err())
                .contains("no flow");
    }

    @Test
    void plotRendersRowsWithUnknownOrMissingClass() throws Exception {
        CommandResult.executeWithInput("a,b,y\n1,2,new\n", "plot", model, "- --out", svg)
                .assertSuccess();
        assertThat(readSvgTexts()).contains("missing, or new to the model");
        CommandResult.executeWithInput("a,b\n0,1\n0,3\n", "plot", model, "- --predicted --out", svg)
                .assertSuccess();
        assertThat(readSvgTexts()).contains("2 rows, coloured by predicted y");
        assertThat(Files.readString(svg)).doesNotContain("NaN");
    }

    @Test
    void trainingLogRecordsOnlyTrainingPhaseAndCanBePlotted() throws Exception {
        Path file = directory.resolve("log.csv");
        try (TrainingLog log = new TrainingLog(file)) {
            ProgressListener listener = log.wrapListener(progress -> progress.fraction() < 1);
            for (int step = 0; step <= 4; step++) {
                Progress progress = new Progress(
                        step == 0 ? "choosing" : "training", step / 4.0, Math.pow(10, -step), Duration.ofSeconds(step));
                assertThat(listener.onProgress(progress)).isEqualTo(step < 4);
            }
            assertThat(Files.readAllLines(file)).hasSize(5).contains("training,1,0.25,0.1,");
        }
        CommandResult.execute("plot --curve", file, "--out", svg).assertSuccess();
        assertThat(readSvgTexts()).contains("training loss", "0.001", "seconds").doesNotContain("validation error");
    }

    @Test
    void trainWritesLogWithValidationError() throws Exception {
        Path log = directory.resolve("fit.csv");
        Object[] trainArguments = {
            "train",
            ringsCsv,
            "--target y --search=false",
            CommandResult.FAST_FIT_OPTIONS,
            "--model",
            directory.resolve("logged")
        };
        CommandResult.execute(trainArguments, "--log", ringsCsv).assertFailure(2, "data file");
        CommandResult.execute(trainArguments, "--validation", ringsCsv, "--log", log)
                .assertSuccess();
        CommandResult.execute("plot --curve", log, "--out", svg).assertSuccess();
        assertThat(readSvgTexts()).contains("training loss", "validation error");
    }

    @Test
    void plotReportsCauseAndPreservesExistingFileWhenArgumentsAreInvalid() throws IOException {
        Files.writeString(svg, "old");
        CommandResult.execute("plot", model, "--out", svg).assertFailure(2, "a model and a table");
        CommandResult.execute("plot", model, ringsCsv, "--out", directory.resolve("a.jpg"))
                .assertFailure(2, ".svg or .png or .gif");
        CommandResult.execute("plot", model, svg, "--out", svg).assertFailure(2, "would overwrite");
        CommandResult.execute("plot", model, ringsCsv, "--times 0,NaN --out", svg)
                .assertFailure(2, "from 0 to 1");
        CommandResult.execute("plot", model, ringsCsv, "--times 1 --out", directory.resolve("a.gif"))
                .assertFailure(2, "--times does not apply");
        CommandResult.execute("plot", model, ringsCsv, "--rows 1 --out", svg).assertFailure(2, "--rows");
        CommandResult.execute("plot", model, ringsCsv, "--out", directory.resolve("no/a.svg"))
                .assertFailure(1, "does not exist");
        CommandResult.executeWithInput("a,b\n0,1\n", "plot", model, "- --out", svg)
                .assertFailure(1, "\"y\"");
        CommandResult.executeWithInput("a,b,y\n", "plot", model, "- --out", svg).assertFailure(1, "no rows");
        CommandResult.execute("plot --curve", ringsCsv, "--out", svg).assertFailure(1, "\"seconds\"");
        CommandResult.execute("demo --out", directory.resolve("no/a.svg")).assertFailure(1, "does not exist");
        assertThat(svg).hasContent("old");
    }

    /** Returns whether the x ranges of the two classes overlap in the first view at {@code time}. */
    private static boolean hasClassOverlap(String time) throws Exception {
        CommandResult.execute("plot", model, ringsCsv, "--times", time, "--out", svg)
                .assertSuccess();
        // The first two circles belong to the legend. Only the first class has a blue channel greater than its red
        // channel.
        var xStatisticsByClass = readSvgElements("circle").subList(2, 62).stream()
                .collect(Collectors.partitioningBy(
                        circle -> circle.getAttribute("fill")
                                        .substring(5)
                                        .compareTo(circle.getAttribute("fill").substring(1, 3))
                                > 0,
                        Collectors.summarizingDouble(circle -> Double.parseDouble(circle.getAttribute("cx")))));
        assertThat(xStatisticsByClass.get(true).getCount()).isEqualTo(30);
        return xStatisticsByClass.get(true).getMax()
                >= xStatisticsByClass.get(false).getMin();
    }

    private static Path writeRingsCsv(String name, IntFunction<String> targetFormatter) throws IOException {
        return Files.writeString(
                directory.resolve(name + ".csv"),
                IntStream.range(0, 60)
                        .mapToObj(row -> (1 + row % 2 * 2) * Math.cos(row) + "," + (1 + row % 2 * 2) * Math.sin(row)
                                + "," + targetFormatter.apply(row))
                        .collect(Collectors.joining("\n", "a,b,y\n", "\n")));
    }

    private static Path trainModel(Path data, String options) {
        Path file = Path.of(data + ".model");
        CommandResult.execute("train", data, "--target y --model", file, options)
                .assertSuccess();
        return file;
    }

    private static List<String> readSvgTexts() throws Exception {
        return readSvgElements("text").stream().map(Element::getTextContent).toList();
    }

    private static List<Element> readSvgElements(String name) throws Exception {
        NodeList nodes = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(svg.toFile())
                .getElementsByTagName(name);
        return IntStream.range(0, nodes.getLength())
                .mapToObj(k -> (Element) nodes.item(k))
                .toList();
    }

    private static int[] getDistinctColors(BufferedImage image) {
        return Arrays.stream(readPixels(image))
                .filter(pixel -> pixel != 0xffffff)
                .distinct()
                .toArray();
    }

    private static int[] readPixels(BufferedImage image) {
        return Arrays.stream(image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth()))
                .map(pixel -> pixel & 0xffffff)
                .toArray();
    }
}
