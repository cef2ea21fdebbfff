package org.diffeo4j.blas;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.bytedeco.javacpp.Loader;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace.MatrixMultiplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The library is loaded once per process, so most of these tests start a child JVM. */
class NativeLibraryTest {
    private static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";
    private static final String EXCLUDE_NO_JAR = "none of them";

    /** Prints one line for each entry point that fails. */
    static final class ChildProcessMain {
        public static void main(String[] arguments) {
            MatrixMultiplier multiplier = OpenBlas.getMultiplier();
            Matrix identity = Matrix.copyOf(Arena.global(), Precision.FLOAT64, new double[][] {{1}});
            Matrix result = Matrix.allocate(Arena.global(), Precision.FLOAT64, 1, 1);
            Thread.currentThread().interrupt();
            for (Runnable entryPoint : List.<Runnable>of(
                    () -> multiplier.multiply(identity, identity, result, false),
                    () -> Factorizations.tryFactorizeCholesky(identity),
                    OpenBlas::load)) {
                try {
                    entryPoint.run();
                } catch (IllegalStateException exception) {
                    System.out.println(exception.getMessage());
                }
            }
        }
    }

    @Test
    void getBuildInfoReportsVersionAndCore() {
        // The number of call permits depends on OpenBLAS's MAX_THREADS.
        assertThat(OpenBlas.getBuildInfo()).contains("OpenBLAS 0.3.34", "MAX_THREADS=64", "; core ");
    }

    @Test
    void loadWithBindingsReturnsLibraryFile() throws Exception {
        assertThat(NativeJarLoader.loadWithBindings()).isRegularFile();
    }

    @Test
    void loadPrintsNothingWhenCacheIsEmpty(@TempDir Path cacheDirectory) throws Exception {
        assertThat(runChildProcess(EXCLUDE_NO_JAR, NATIVE_ACCESS, "-Dorg.bytedeco.javacpp.cachedir=" + cacheDirectory))
                .isEmpty();
    }

    @Test
    void loadReportsMissingNativeJar() throws Exception {
        assertAllErrorsContain(
                runChildProcess(Loader.getPlatform(), NATIVE_ACCESS), "classifier " + Loader.getPlatform());
    }

    @Test
    void loadReportsMissingJavaJars() throws Exception {
        assertAllErrorsContain(runChildProcess("bytedeco", NATIVE_ACCESS), "jars are missing");
    }

    @Test
    void loadReportsDeniedNativeAccess() throws Exception {
        assertAllErrorsContain(
                runChildProcess(EXCLUDE_NO_JAR, "--illegal-native-access=deny"), "--enable-native-access");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void loadReportsUnusableCacheDirectory(@TempDir Path cacheDirectory) throws Exception {
        // File permissions do not restrict root, but a directory at the lock file's path does.
        Files.createDirectory(cacheDirectory.resolve(".lock"));
        assertAllErrorsContain(
                runChildProcess(EXCLUDE_NO_JAR, NATIVE_ACCESS, "-Dorg.bytedeco.javacpp.cachedir=" + cacheDirectory),
                "cache directory");
    }

    private static void assertAllErrorsContain(List<String> lines, String expectedText) {
        assertThat(lines).hasSize(3).allSatisfy(line -> assertThat(line).contains(expectedText));
    }

    private static List<String> runChildProcess(String excludedJarName, String... flags) throws Exception {
        String classPath = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !(entry.endsWith(".jar") && entry.contains(excludedJarName)))
                .collect(Collectors.joining(File.pathSeparator));
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString());
        builder.command().addAll(List.of(flags));
        builder.command().addAll(List.of("-cp", classPath, ChildProcessMain.class.getName()));
        // The JVM prints a notice for each of these variables that is set.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        Process process = builder.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output.lines().toList();
    }
}
