package org.diffeo4j.cli.plot;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.util.List;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.metadata.IIOMetadata;
import javax.imageio.metadata.IIOMetadataNode;
import javax.imageio.stream.ImageOutputStream;

/** Encodes frames as a looping GIF animation with a longer delay on the first and last frames. */
final class GifEncoder {
    private static final int FRAME_DELAY_CENTISECONDS = 8,
            FIRST_DELAY_CENTISECONDS = 100,
            LAST_DELAY_CENTISECONDS = 200;
    private static final String METADATA_FORMAT = "javax_imageio_gif_image_1.0";

    private GifEncoder() {}

    static void writeAnimation(List<? extends Plot> frames, ImageOutputStream out) throws IOException {
        GifPalette palette = new GifPalette(
                List.of(RasterCanvas.render(frames.getFirst(), 1), RasterCanvas.render(frames.getLast(), 1)));
        ImageWriter writer = ImageIO.getImageWritersByFormatName("gif").next();
        try {
            writer.setOutput(out);
            writer.prepareWriteSequence(null);
            for (int k = 0; k < frames.size(); k++) {
                BufferedImage image = palette.toIndexedImage(RasterCanvas.render(frames.get(k), 1));
                IIOMetadata metadata = writer.getDefaultImageMetadata(new ImageTypeSpecifier(image), null);
                int delay = k == 0
                        ? FIRST_DELAY_CENTISECONDS
                        : k == frames.size() - 1 ? LAST_DELAY_CENTISECONDS : FRAME_DELAY_CENTISECONDS;
                metadata.mergeTree(METADATA_FORMAT, createFrameMetadata(delay, k == 0));
                ImageWriteParam writeParam = writer.getDefaultWriteParam();
                writeParam.setProgressiveMode(ImageWriteParam.MODE_DISABLED);
                writer.writeToSequence(new IIOImage(image, null, metadata), writeParam);
            }
            writer.endWriteSequence();
        } finally {
            writer.dispose();
        }
    }

    private static IIOMetadataNode createFrameMetadata(int delayCentiseconds, boolean isFirstFrame) {
        IIOMetadataNode root = new IIOMetadataNode(METADATA_FORMAT),
                control = appendChild(root, "GraphicControlExtension");
        control.setAttribute("disposalMethod", "none");
        control.setAttribute("userInputFlag", "FALSE");
        control.setAttribute("transparentColorFlag", "FALSE");
        control.setAttribute("transparentColorIndex", "0");
        control.setAttribute("delayTime", Integer.toString(delayCentiseconds));
        if (isFirstFrame) {
            // The Netscape extension with a loop count of 0 repeats indefinitely.
            IIOMetadataNode loop = appendChild(appendChild(root, "ApplicationExtensions"), "ApplicationExtension");
            loop.setAttribute("applicationID", "NETSCAPE");
            loop.setAttribute("authenticationCode", "2.0");
            loop.setUserObject(new byte[] {1, 0, 0});
        }
        return root;
    }

    private static IIOMetadataNode appendChild(IIOMetadataNode parent, String name) {
        return (IIOMetadataNode) parent.appendChild(new IIOMetadataNode(name));
    }
}
