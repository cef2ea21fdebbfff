package org.diffeo4j.examples;

import java.io.IOException;
import java.nio.file.Path;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.data.Generator;
import org.diffeo4j.data.RowStream;

/** Loads the model that {@link Train} saved, and scores one row at a time with no garbage. */
public final class Serve {
    private static final int REQUESTS = 1000;

    private Serve() {}

    public static void main(String[] args) throws IOException {
        // Threads share a model, and each has its own predictor.
        ClassifierModel model = ClassifierModel.load(Path.of("tori.model"));
        ClassifierModel.Predictor predictor = model.predictor();
        predictor.warmUp();

        double[] row = new double[model.inputs().size()];
        RowStream requests = Generator.TORI.stream(row.length, 3);
        int right = 0;
        for (int i = 0; i < REQUESTS; i++) {
            int truth = requests.next(row);
            if (predictor.predict(row) == truth) {
                right++;
            }
        }
        System.out.println(right + " of " + REQUESTS + " right");
    }
}
