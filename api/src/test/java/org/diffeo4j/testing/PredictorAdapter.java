package org.diffeo4j.testing;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.BiConsumer;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.Row;
import org.diffeo4j.RowPredictor;
import org.diffeo4j.data.Input;
import org.diffeo4j.simd.Precision;

/**
 * The prediction overloads of a classifier's or regressor's predictor, each of which writes one row's probabilities or
 * targets.
 */
public record PredictorAdapter(
        RowPredictor predictor,
        BiConsumer<Row, double[]> rowInput,
        BiConsumer<double[], double[]> doubleArrayInput,
        BiConsumer<float[], double[]> floatArrayInput,
        BiConsumer<MemorySegment, double[]> segmentInput) {
    public static PredictorAdapter of(Model model) {
        return of(model, model.inputs().stream().map(Input::name).toList());
    }

    public static PredictorAdapter of(Model model, List<String> columnNames) {
        return switch (model) {
            case ClassifierModel classifier -> {
                ClassifierModel.Predictor predictor = classifier.predictor(columnNames);
                yield new PredictorAdapter(
                        predictor,
                        predictor::probabilities,
                        predictor::probabilities,
                        predictor::probabilities,
                        (segment, out) -> predictor.probabilities(segment, Precision.FLOAT64, out));
            }
            case RegressorModel regressor -> {
                RegressorModel.Predictor predictor = regressor.predictor(columnNames);
                yield new PredictorAdapter(
                        predictor,
                        predictor::predictAll,
                        predictor::predictAll,
                        predictor::predictAll,
                        (segment, out) -> predictor.predictAll(segment, Precision.FLOAT64, out));
            }
        };
    }
}
