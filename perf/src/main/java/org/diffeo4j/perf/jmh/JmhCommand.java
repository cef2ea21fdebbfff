package org.diffeo4j.perf.jmh;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.openjdk.jmh.Main;
import picocli.CommandLine.Command;
import picocli.CommandLine.Unmatched;

/** Runs the JMH benchmarks. */
@Command(name = "jmh", description = "Runs the JMH benchmarks. Other arguments go to JMH: try -l, -lp or -prof gc.")
public final class JmhCommand implements Callable<Integer> {
    @Unmatched
    String[] arguments = {};

    /** JMH's forked JVMs inherit this JVM's flags. */
    @Override
    public Integer call() throws IOException {
        Main.main(arguments);
        return 0;
    }
}
