package org.diffeo4j.spark;

import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.DoubleParam;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.LongParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.Params;
import org.diffeo4j.internal.settings.LearnerType;
import org.diffeo4j.internal.settings.Setting;
import org.diffeo4j.internal.settings.SettingCatalog;
import scala.Function1;

/** The Spark parameters that follow from the library's {@link Setting} declarations. */
final class SettingParams {
    private static final List<Setting<?>> FLOW_SETTINGS = SettingCatalog.getDeclarations(LearnerType.FLOW_CLASSIFIER);

    private SettingParams() {}

    static BooleanParam createBooleanParam(Params owner, Setting<Boolean> setting) {
        return new BooleanParam(owner, getParamName(setting), setting.getDescription());
    }

    static IntParam createIntParam(Params owner, Setting<Integer> setting) {
        return new IntParam(owner, getParamName(setting), setting.getDescription(), createValidator(setting.getKey()));
    }

    static LongParam createLongParam(Params owner, Setting<Long> setting) {
        return new LongParam(owner, getParamName(setting), setting.getDescription());
    }

    static DoubleParam createDoubleParam(Params owner, Setting<Double> setting) {
        return new DoubleParam(
                owner, getParamName(setting), setting.getDescription(), createValidator(setting.getKey()));
    }

    static Param<String> createEnumParam(Params owner, Setting<? extends Enum<?>> setting) {
        return new Param<>(owner, getParamName(setting), setting.getDescription(), createValidator(setting.getKey()));
    }

    /** Returns the stage's defined settings by key, in a serializable map. */
    static Map<String, Object> getValues(Params stage) {
        return FLOW_SETTINGS.stream()
                .filter(setting ->
                        stage.hasParam(getParamName(setting)) && stage.isDefined(stage.getParam(getParamName(setting))))
                .collect(Collectors.toMap(
                        Setting::getKey,
                        setting -> stage.getOrDefault(stage.getParam(getParamName(setting))),
                        (first, _) -> first,
                        HashMap::new));
    }

    static Setting<?> getSetting(String key) {
        return FLOW_SETTINGS.stream()
                .filter(setting -> setting.getKey().equals(key))
                .findFirst()
                .orElseThrow();
    }

    private static String getParamName(Setting<?> setting) {
        // Spark's own estimators call this parameter maxIter.
        return setting.equals(ITERATIONS) ? "maxIter" : setting.getName();
    }

    /** The validator captures the key, because a declaration is not serializable. */
    private static <T> Function1<T, Object> createValidator(String key) {
        return (Function1<T, Object> & Serializable) value -> getSetting(key).validate(value) != null;
    }
}
