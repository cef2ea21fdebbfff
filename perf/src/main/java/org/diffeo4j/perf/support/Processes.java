package org.diffeo4j.perf.support;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs subprocesses to completion and returns their standard output. They inherit this process's standard error. */
public final class Processes {
    /** The minimal JVM flags that training requires. */
    public static final List<String> REQUIRED_JVM_FLAGS =
            List.of("--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED");

    private static final List<String> JVM_FLAG_VARIABLES =
            List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private Processes() {}

    public static String runDiffeo(List<?> arguments) throws IOException, InterruptedException {
        return runAndCaptureOutput(createDiffeoCommand(arguments));
    }

    /** Makes the launcher rebuild stale modules, so that later timings exclude the build. */
    public static void buildDiffeo() throws IOException, InterruptedException {
        runDiffeo(List.of("--version"));
    }

    /** Returns the seconds of the whole process, including JVM startup, input, JIT compilation and output. */
    public static double timeDiffeo(List<?> arguments) throws IOException, InterruptedException {
        long start = System.nanoTime();
        runDiffeo(arguments);
        return Timing.getElapsedSeconds(start);
    }

    /** Returns the command without starting it, for a caller that monitors or kills the process. */
    public static ProcessBuilder createDiffeoCommand(List<?> arguments) {
        return createCommand(List.of(resolveRepositoryPath("diffeo")), arguments);
    }

    /** Runs a script of perf/peers. */
    public static String runPeerScript(String script, List<?> arguments) throws IOException, InterruptedException {
        return runPython(Stream.concat(Stream.of(resolveRepositoryPath("perf/peers/" + script)), arguments.stream())
                .toList());
    }

    /** Runs the Python interpreter of the environment that has the peer libraries. */
    public static String runPython(List<?> arguments) throws IOException, InterruptedException {
        return runAndCaptureOutput(createCommand(List.of(resolveRepositoryPath("perf/peers/python")), arguments));
    }

    /** Runs a perf/bench subcommand in a new JVM with this JVM's flags. */
    public static String runBenchCommand(List<?> arguments) throws IOException, InterruptedException {
        return runAndCaptureOutput(createJavaCommand(
                ManagementFactory.getRuntimeMXBean().getInputArguments(), "org.diffeo4j.perf.Main", arguments));
    }

    /** Runs {@code mainClass} in a new JVM with exactly the given {@code flags}. */
    public static String runJava(List<String> flags, Class<?> mainClass, List<?> arguments)
            throws IOException, InterruptedException {
        return runAndCaptureOutput(createJavaCommand(flags, mainClass.getName(), arguments));
    }

    /** Like {@link #runJava}, but the child inherits standard output. */
    public static void runJavaWithInheritedOutput(List<String> flags, Class<?> mainClass, List<?> arguments)
            throws IOException, InterruptedException {
        runAndCaptureOutput(
                createJavaCommand(flags, mainClass.getName(), arguments).redirectOutput(Redirect.INHERIT));
    }

    private static ProcessBuilder createJavaCommand(List<String> flags, String mainClass, List<?> arguments) {
        List<String> program = new ArrayList<>();
        program.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        program.addAll(flags);
        program.add(mainClass);
        ProcessBuilder builder = createCommand(program, arguments);
        JVM_FLAG_VARIABLES.forEach(builder.environment()::remove);
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        return builder;
    }

    private static ProcessBuilder createCommand(List<String> program, List<?> arguments) {
        List<String> commandLine = new ArrayList<>(program);
        arguments.forEach(argument -> commandLine.add(argument.toString()));
        return new ProcessBuilder(commandLine).redirectError(Redirect.INHERIT);
    }

    private static String runAndCaptureOutput(ProcessBuilder builder) throws IOException, InterruptedException {
        Process process = builder.start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        int status = process.waitFor();
        if (status != 0) {
            throw new IOException(String.join(" ", builder.command()) + " exited with status " + status);
        }
        return output;
    }

    public static String resolveRepositoryPath(String file) {
        String root = System.getenv("DIFFEO_ROOT");
        if (root == null) {
            throw new IllegalStateException("DIFFEO_ROOT is not set; start this command through perf/bench");
        }
        return Path.of(root, file).toString();
    }
}
