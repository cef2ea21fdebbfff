package org.diffeo4j.internal.train;

import static org.diffeo4j.internal.settings.SettingCatalog.METHOD;
import static org.diffeo4j.internal.settings.SettingCatalog.PRECISION;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.LinkedHashMap;
import java.util.Map;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.settings.Setting;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.util.EnumLabels;

/** Records how a model was trained, under the keys and in the format of the command's settings. */
public final class Provenance {
    private final Map<String, String> values = new LinkedHashMap<>();

    public Provenance(Settings settings, long rowCount) {
        put(METHOD, settings.get(METHOD))
                .put(SEED, settings.get(SEED))
                .put(PRECISION, settings.get(PRECISION))
                .put("rows", rowCount);
    }

    public <T> Provenance put(Setting<T> setting, T value) {
        return put(setting.getKey(), value);
    }

    /** Records a value that is not a setting. Real numbers keep four significant digits. */
    public Provenance put(String key, Object value) {
        values.put(
                key,
                switch (value) {
                    case Enum<?> constant -> EnumLabels.format(constant);
                    case Double number
                    when Double.isFinite(number) ->
                        BigDecimal.valueOf(number)
                                .round(new MathContext(4))
                                .stripTrailingZeros()
                                .toPlainString();
                    default -> value.toString();
                });
        return this;
    }

    /** Takes these entries from the model that a warm start continues, and removes those that it lacks. */
    public Provenance inherit(FitResult model, String... keys) {
        for (String key : keys) {
            values.compute(key, (_, _) -> model.settings().get(key));
        }
        return this;
    }

    public Map<String, String> toMap() {
        return values;
    }
}
