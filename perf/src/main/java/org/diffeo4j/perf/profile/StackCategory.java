package org.diffeo4j.perf.profile;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The category of a profiler stack sample. */
enum StackCategory {
    KERNELS("kernel sums and Gram blocks"),
    DENSE("other dense algebra"),
    WAITING("waiting for a thread or a job"),
    OTHER_LIBRARY_CODE("elsewhere in the fit"),
    JVM_RUNTIME("garbage collection, other JVM work and unreadable stacks"),
    /** JIT compilation runs on separate threads and does not block the fit. */
    COMPILING("compiling");

    private static final Pattern KERNEL_FRAME = compileSimdFramePattern("KernelSumPass|Gram|PairwiseDistances");
    private static final Pattern DENSE_FRAME = compileSimdFramePattern("DenseAlgebra");
    private static final Pattern WORKERS_FRAME = compileSimdFramePattern("WorkerPool");

    private final String title;

    StackCategory(String title) {
        this.title = title;
    }

    /**
     * Counts the samples in collapsed-stack format: each line has semicolon-separated frames, root first, and a count.
     */
    static Map<StackCategory, Long> countSamples(String collapsedStacks) {
        Map<StackCategory, Long> samples = new EnumMap<>(StackCategory.class);
        collapsedStacks.lines().forEach(line -> {
            int separatorIndex = line.lastIndexOf(' ');
            samples.merge(
                    classifyStack(line.substring(0, separatorIndex)),
                    Long.parseLong(line.substring(separatorIndex + 1)),
                    Long::sum);
        });
        return samples;
    }

    String getTitle() {
        return title;
    }

    private static StackCategory classifyStack(String stack) {
        List<String> frames = Pattern.compile(";")
                .splitAsStream(stack)
                .filter(frame -> frame.startsWith("org/diffeo4j/"))
                .toList();
        if (frames.isEmpty()) {
            return stack.contains("CompileBroker::") ? COMPILING : JVM_RUNTIME;
        }
        // Tasks also run below the thread pool's frames, so a thread is waiting only if no library frame is deeper.
        if (WORKERS_FRAME.matcher(frames.getLast()).matches()) {
            return WAITING;
        }
        if (frames.stream().anyMatch(KERNEL_FRAME.asMatchPredicate())) {
            return KERNELS;
        }
        return frames.stream().anyMatch(DENSE_FRAME.asMatchPredicate()) ? DENSE : OTHER_LIBRARY_CODE;
    }

    private static Pattern compileSimdFramePattern(String classNameRegex) {
        return Pattern.compile("org/diffeo4j/simd/(" + classNameRegex + ")[.$].*");
    }
}
