package org.diffeo4j.examples;

import java.io.IOException;
import java.nio.file.Path;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.data.Generator;
import org.diffeo4j.data.Sample;

/** Learns to tell two linked tori apart, and saves the model in the current folder. */
public final class Train {
    private Train() {}

    public static void main(String[] args) throws IOException {
        Sample training = Generator.TORI.sample(400, 1);
        ClassifierModel model = DiffeoClassifier.builder().seed(1).build().fit(training.x(), training.labels());
        model.save(Path.of("tori.model"));

        Sample test = Generator.TORI.sample(1000, 2);
        System.out.println(model.evaluate(test.x(), test.labels()));
    }
}
