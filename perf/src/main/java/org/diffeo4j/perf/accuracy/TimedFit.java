package org.diffeo4j.perf.accuracy;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.data.Table;
import org.diffeo4j.perf.data.PublicTable;

/** A classifier fitted on one thread, its test error, and that thread's CPU time. */
record TimedFit(ClassifierModel model, double error, double seconds) {
    static TimedFit of(DiffeoClassifier.Builder builder, Table train, Table test) {
        ThreadMXBean threadBean = ManagementFactory.getThreadMXBean();
        long start = threadBean.getCurrentThreadCpuTime();
        ClassifierModel model =
                builder.threads(1).build().fit(train, PublicTable.TARGET).withThreads(1);
        double seconds = (threadBean.getCurrentThreadCpuTime() - start) / 1e9;
        return new TimedFit(model, model.evaluate(test).error(), seconds);
    }
}
