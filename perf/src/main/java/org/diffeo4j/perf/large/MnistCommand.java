package org.diffeo4j.perf.large;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.data.Sample;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.data.Mnist;
import org.diffeo4j.perf.data.Score;
import org.diffeo4j.perf.support.Json;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.Processes;
import org.diffeo4j.perf.support.Timing;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Compares a default fit of the full MNIST dataset with scikit-learn's SVC. */
@Command(name = "mnist", description = "Fits all of MNIST with the default settings, beside scikit-learn's SVC(C=10).")
public final class MnistCommand implements Callable<Integer> {
    @Mixin
    DataDirectory dataDirectory = new DataDirectory();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Path directory = dataDirectory.resolve("mnist");
        Sample train = Mnist.readFirstRows(directory, "train", 60_000),
                test = Mnist.readFirstRows(directory, "t10k", 10_000);
        long start = System.nanoTime();
        ClassifierModel model = DiffeoClassifier.builder().seed(1).build().fit(train.x(), train.labels());
        double seconds = Timing.getElapsedSeconds(start);
        System.err.println(model.settings());
        Markdown.printHeader("learner", "test error", "seconds to fit");
        Markdown.printRow("ours", model.evaluate(test.x(), test.labels()).error(), seconds);
        Score svmScore =
                Json.MAPPER.readValue(Processes.runPeerScript("mnist_svm.py", List.of(directory)), Score.class);
        Markdown.printRow("SVC", svmScore.error(), svmScore.seconds());
        return 0;
    }
}
