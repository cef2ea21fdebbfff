package org.diffeo4j.perf.kernel;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.diffeo4j.perf.support.Json;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.Processes;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Parameters;
import tools.jackson.core.type.TypeReference;

/** Compares the speed of kernel sums with the faster of JAX and PyTorch. */
@Command(
        name = "compare",
        description = "Times kernel sums against the faster of JAX and PyTorch, on every core."
                + " The first run installs those with micromamba.")
public final class CompareCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "SHAPE",
            showDefaultValue = Visibility.NEVER,
            description = "Such as 20000x1024x16 or 20000x1024x16:float64. The default is every shape with a target.")
    List<Shape> shapes = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<SpeedTarget> targets = shapes.isEmpty()
                ? SpeedTarget.listAll()
                : shapes.stream().map(SpeedTarget::of).toList();
        Markdown.printHeader(
                "d",
                "controls",
                "rows",
                "precision",
                "pass",
                "ours, ns a pair",
                "faster peer",
                "its ns a pair",
                "ratio",
                "target",
                "met");
        for (SpeedTarget target : targets) {
            compareWithPeers(target);
        }
        return 0;
    }

    private static void compareWithPeers(SpeedTarget target) throws IOException, InterruptedException {
        Shape shape = target.shape();
        System.err.println("timing " + shape);
        KernelTimes libraryTimes = KernelTimes.measureInNewJvm(shape);
        Map<String, KernelTimes> peerTimes = Json.MAPPER.readValue(
                Processes.runPeerScript("kernel_sum.py", shape.toArguments()), new TypeReference<>() {});
        for (Pass pass : Pass.values()) {
            Map.Entry<String, KernelTimes> fastestPeer = Collections.min(
                    peerTimes.entrySet(), Comparator.comparingDouble(peer -> pass.getNanos(peer.getValue())));
            double peerNanos = pass.getNanos(fastestPeer.getValue()), ratio = peerNanos / pass.getNanos(libraryTimes);
            Markdown.printRow(
                    shape.dimension(),
                    shape.controlCount(),
                    shape.rowCount(),
                    shape.getPrecisionName(),
                    pass,
                    pass.getNanos(libraryTimes),
                    fastestPeer.getKey(),
                    peerNanos,
                    Markdown.formatRatio(ratio),
                    Markdown.formatRatio(target.getSpeedup(pass)),
                    ratio >= target.getSpeedup(pass));
        }
    }
}
