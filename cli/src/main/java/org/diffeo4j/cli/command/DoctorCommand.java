package org.diffeo4j.cli.command;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.blas.OpenBlas;
import org.diffeo4j.cli.report.ErrorFormatter;
import org.diffeo4j.cli.report.TextTable;
import org.diffeo4j.simd.SimdRuntime;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code doctor} subcommand, which checks the JVM and native libraries and measures throughput. */
@Command(name = "doctor", description = "Check and benchmark the environment, and recommend fixes.")
public final class DoctorCommand extends Subcommand {
    @Option(names = "--time", paramLabel = "TIME", description = "The duration of each measurement. Default: 2s.")
    Duration measurementTime = Duration.ofSeconds(2);

    private final TextTable table = new TextTable();
    private final List<String> recommendations = new ArrayList<>();

    @Override
    public void run() throws IOException {
        checkJava();
        checkVectorApi();
        boolean hasBlas = checkBlas();
        table.addRow("threads", SimdRuntime.getMaxThreadCount())
                .addRow("heap limit", (Runtime.getRuntime().maxMemory() >> 20) + " MB");
        ThroughputBenchmark benchmark = new ThroughputBenchmark(measurementTime);
        addThroughputRow("Java product", benchmark.measureJavaProduct());
        if (hasBlas) {
            addThroughputRow("OpenBLAS product", benchmark.measureBlasProduct());
        }
        addThroughputRow("kernel sum", benchmark.measureKernelSum());
        recommendations.forEach(recommendation -> table.addRow("to fix", recommendation));
        context.getOutput().write((recommendations.isEmpty() ? table.addRow("to fix", "nothing") : table).toString());
    }

    private void checkJava() {
        table.addRow("Java", Runtime.version() + ", " + System.getProperty("java.vm.name"))
                .addRow("system", System.getProperty("os.name") + ", " + System.getProperty("os.arch"));
        if (Runtime.version().compareTo(Runtime.Version.parse("25.0.3")) < 0) {
            recommendations.add("before Java 25.0.3, the G1 collector can move pinned arrays; install a later JDK");
        }
    }

    private void checkVectorApi() {
        String useFma = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .getVMOption("UseFMA")
                .getValue();
        table.addRow(
                        "vectors",
                        SimdRuntime.getFallbackReason().isEmpty()
                                ? SimdRuntime.getVectorBits() + " bits"
                                : "none: scalar loops")
                .addRow("FMA", formatBoolean(Boolean.parseBoolean(useFma)));
        SimdRuntime.getFallbackReason().ifPresent(recommendations::add);
    }

    private boolean checkBlas() {
        // Read before any native call, because by default the JVM enables native access, with a warning, at the first
        // one.
        boolean nativeAccessEnabled = OpenBlas.class.getModule().isNativeAccessEnabled();
        table.addRow("native access", formatBoolean(nativeAccessEnabled));
        if (!nativeAccessEnabled) {
            recommendations.add("native access is not enabled; start Java with --enable-native-access=ALL-UNNAMED");
        }
        try {
            String blasDescription = OpenBlas.getBuildInfo();
            table.addRow("BLAS", blasDescription);
            if (SimdRuntime.getVectorBits() == 512 && blasDescription.matches(".*core (Haswell|Zen)")) {
                recommendations.add(
                        "OpenBLAS uses half of this CPU's vector width, which slows Gaussian processes; set OPENBLAS_CORETYPE=SkylakeX");
            }
            return true;
        } catch (IllegalStateException exception) {
            table.addRow("BLAS", "none: models can predict, but not be trained");
            recommendations.add(ErrorFormatter.formatError(exception));
            return false;
        }
    }

    private void addThroughputRow(String name, double gigaflops) {
        table.addRow(name, TextTable.formatNumber(gigaflops) + " GFLOP/s");
    }

    private static String formatBoolean(boolean value) {
        return value ? "yes" : "no";
    }
}
