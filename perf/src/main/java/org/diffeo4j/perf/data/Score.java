package org.diffeo4j.perf.data;

import org.diffeo4j.ClassifierModel;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.data.Table;
import org.diffeo4j.evaluation.ClassifierEvaluation;
import org.jspecify.annotations.Nullable;

/**
 * A learner's test error and fit time on a table. The component names are JSON keys.
 *
 * @param error the error rate or RMSE on the test rows
 * @param seconds the time to fit
 */
public record Score(double error, double seconds, @Nullable Double logLoss) {
    public static Score of(Model model, Table test, double seconds) {
        return switch (model) {
            case ClassifierModel classifier -> {
                ClassifierEvaluation evaluation = classifier.evaluate(test);
                yield new Score(evaluation.error(), seconds, evaluation.logLoss());
            }
            case RegressorModel regressor -> new Score(regressor.evaluate(test).rmse(), seconds, null);
        };
    }
}
