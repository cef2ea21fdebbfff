package org.diffeo4j.simd;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.util.Optional;
import org.diffeo4j.simd.concurrent.WorkerPool;

/** The SIMD capabilities of this JVM. It selects the vector or the scalar loops once, at class initialization. */
public final class SimdRuntime {
    private static final Optional<String> FALLBACK_REASON = detectFallbackReason();
    private static final Loops FLOAT32_LOOPS = FALLBACK_REASON.isEmpty() ? FloatLoops.create() : new ScalarLoops();
    private static final Loops FLOAT64_LOOPS = FALLBACK_REASON.isEmpty() ? DoubleLoops.create() : FLOAT32_LOOPS;
    private static final int VECTOR_BYTES = FALLBACK_REASON.isEmpty() ? FloatLoops.getVectorBytes() : 0;

    static {
        FALLBACK_REASON.ifPresent(reason ->
                System.getLogger("org.diffeo4j").log(Level.WARNING, "diffeo4j is using slow scalar loops: " + reason));
    }

    private SimdRuntime() {}

    /** Returns the reason for using the scalar loops, with a remedy, or empty if the vector loops are in use. */
    public static Optional<String> getFallbackReason() {
        return FALLBACK_REASON;
    }

    /** Returns the vector width in bits, which is at least 128, or 0 if the scalar loops are in use. */
    public static int getVectorBits() {
        return VECTOR_BYTES * Byte.SIZE;
    }

    /** Returns the maximum number of threads per call, including the calling thread: the available processors. */
    public static int getMaxThreadCount() {
        return WorkerPool.MAX_THREADS;
    }

    static Loops getLoops(Precision precision) {
        return precision == Precision.FLOAT32 ? FLOAT32_LOOPS : FLOAT64_LOOPS;
    }

    static int getLaneCount(Precision precision) {
        return Math.max(1, VECTOR_BYTES / precision.bytes());
    }

    /** Rounds an element count up to a multiple of the lane count. */
    static int roundUpToVectors(Precision precision, int elementCount) {
        return (elementCount + getLaneCount(precision) - 1) & -getLaneCount(precision);
    }

    private static Optional<String> detectFallbackReason() {
        if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
            return Optional.of("the Vector API is missing; start Java with --add-modules jdk.incubator.vector");
        }
        if (ModuleLayer.boot().findModule("jdk.management").isEmpty()) {
            return Optional.of("the JIT's settings cannot be read; add the module jdk.management to the runtime");
        }
        if (!getVmOption("UseCompiler").equals("true")
                || (getVmOption("TieredCompilation").equals("true")
                        && !getVmOption("TieredStopAtLevel").equals("4"))) {
            return Optional.of("only HotSpot's C2 compiles vectors; remove -Xint and -XX:TieredStopAtLevel");
        }
        if (!getVmOption("UseFMA").equals("true") || getVmOption("UseAVX").equals("0")) {
            return Optional.of("fused multiply-add is off; remove -XX:-UseFMA and -XX:UseAVX=0, or use a newer CPU");
        }
        if (FloatLoops.getVectorBytes() < 16) {
            return Optional.of("vectors are narrower than 128 bits; remove -XX:MaxVectorSize");
        }
        return Optional.empty();
    }

    private static String getVmOption(String name) {
        try {
            return ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .getVMOption(name)
                    .getValue();
        } catch (IllegalArgumentException unknownOption) {
            return "";
        }
    }
}
