package org.diffeo4j.perf.latency;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import ml.dmlc.xgboost4j.java.Booster;
import ml.dmlc.xgboost4j.java.DMatrix;
import ml.dmlc.xgboost4j.java.XGBoost;
import ml.dmlc.xgboost4j.java.XGBoostError;

/** XGBoost4J with its default tree parameters. In-place prediction avoids allocating a {@code DMatrix} per row. */
final class XgboostClassifier implements RowClassifier, AutoCloseable {
    /** The default of XGBoost's scikit-learn interface. */
    private static final int BOOSTING_ROUNDS = 100;

    private final Booster booster;
    private final float[][] rows;
    private final List<String> classes;

    XgboostClassifier(LabeledRows train, LabeledRows test) throws XGBoostError {
        classes = train.getClasses();
        rows = Arrays.stream(test.x()).map(XgboostClassifier::toFloats).toArray(float[][]::new);
        float[] features = toFloats(
                Arrays.stream(train.x()).flatMapToDouble(Arrays::stream).toArray());
        DMatrix matrix =
                new DMatrix(features, train.x().length, train.columnNames().size(), Float.NaN);
        try {
            matrix.setLabel(toFloats(train.getClassIndices()));
            // Use one thread, because a single row cannot be parallelized.
            Map<String, Object> settings =
                    Map.of("objective", "multi:softmax", "num_class", classes.size(), "nthread", 1);
            booster = XGBoost.train(matrix, new HashMap<>(settings), BOOSTING_ROUNDS, Map.of(), null, null);
        } finally {
            matrix.dispose();
        }
    }

    @Override
    public String predictLabel(int row) {
        try {
            return classes.get((int) booster.inplace_predict(rows[row], 1, rows[row].length, Float.NaN)[0][0]);
        } catch (XGBoostError exception) {
            throw new IllegalStateException("XGBoost failed: " + exception.getMessage(), exception);
        }
    }

    @Override
    public void close() {
        booster.dispose();
    }

    private static float[] toFloats(double[] values) {
        float[] result = new float[values.length];
        for (int i = 0; i < result.length; i++) {
            result[i] = (float) values[i];
        }
        return result;
    }
}
