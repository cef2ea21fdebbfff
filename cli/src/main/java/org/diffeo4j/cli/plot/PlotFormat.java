package org.diffeo4j.cli.plot;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import javax.imageio.ImageIO;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** The file formats of a plot, of which GIF is animated. */
public enum PlotFormat {
    SVG,
    PNG,
    GIF;

    /** PNG is rendered at this scale for high-density displays. */
    private static final int PNG_SCALE = 2;

    /** Returns the allowed format that matches the file extension, after checking that this JVM can render it. */
    public static PlotFormat fromFileName(Path file, PlotFormat... allowedFormats) {
        PlotFormat format = Arrays.stream(allowedFormats)
                .filter(candidate -> file.toString().toLowerCase(Locale.ROOT).endsWith(candidate.getExtension()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the plot file name " + file + " must end with "
                        + Arrays.stream(allowedFormats)
                                .map(PlotFormat::getExtension)
                                .collect(Collectors.joining(" or "))));
        if (format != SVG) {
            RasterCanvas.requireFonts();
        }
        return format;
    }

    /**
     * Writes the frames of an animation, or the first frame as a static image. The file is opened only after rendering
     * succeeds.
     */
    public void write(List<? extends Plot> frames, Path file) throws IOException {
        Files.write(
                file,
                this == SVG
                        ? SvgCanvas.render(frames.getFirst()).getBytes(StandardCharsets.UTF_8)
                        : encodeRaster(frames));
    }

    private byte[] encodeRaster(List<? extends Plot> frames) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ImageOutputStream out = new MemoryCacheImageOutputStream(bytes)) {
            if (this == GIF) {
                GifEncoder.writeAnimation(frames, out);
            } else {
                ImageIO.write(RasterCanvas.render(frames.getFirst(), PNG_SCALE), "png", out);
            }
        }
        return bytes.toByteArray();
    }

    private String getExtension() {
        return "." + name().toLowerCase(Locale.ROOT);
    }
}
