package org.diffeo4j.internal.settings;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Immutable, validated values of {@link Setting}s. A setting that is not set has its default, or is selected from the data. */
public final class Settings {
    public static final Settings EMPTY = new Settings(Map.of());

    private final Map<Setting<?>, Object> values;

    private Settings(Map<Setting<?>, Object> values) {
        this.values = values;
    }

    /** Returns a copy with the value set, or throws {@link IllegalArgumentException} if it is out of range. */
    public <T> Settings with(Setting<T> setting, T value) {
        Map<Setting<?>, Object> copy = new LinkedHashMap<>(values);
        copy.put(setting, setting.validate(value));
        return setting.isFlag() && value.equals(false) ? without(setting) : new Settings(copy);
    }

    public <T> Settings withIfUnset(Setting<T> setting, T value) {
        return isSet(setting) ? this : with(setting, value);
    }

    public Settings without(Setting<?> setting) {
        Map<Setting<?>, Object> copy = new LinkedHashMap<>(values);
        copy.remove(setting);
        return new Settings(copy);
    }

    /** Returns the settings of a learner, or throws {@link IllegalArgumentException} for one that it would ignore. */
    public Settings withLearner(LearnerType learner) {
        for (Setting<?> setting : values.keySet()) {
            if (!setting.appliesTo(learner)) {
                requireUnset("it is not a setting of " + learner.getDisplayName(), List.of(setting));
            }
        }
        return with(SettingCatalog.LEARNER, learner);
    }

    public boolean isSet(Setting<?> setting) {
        return values.containsKey(setting);
    }

    public boolean isAnySet(List<Setting<?>> settings) {
        return !Collections.disjoint(values.keySet(), settings);
    }

    /** Returns the value or the declared default, or null if there is neither. */
    @SuppressWarnings("unchecked")
    public <T> @Nullable T getOrNull(Setting<T> setting) {
        return isSet(setting) ? (T) values.get(setting) : setting.getDefault();
    }

    /** Returns the value of a setting that is set or has a declared default. */
    public <T> T get(Setting<T> setting) {
        return Objects.requireNonNull(getOrNull(setting), setting.getKey());
    }

    /** Returns the value if it is set, and otherwise the fallback. */
    public <T> T get(Setting<T> setting, T fallback) {
        return isSet(setting) ? get(setting) : fallback;
    }

    /** Throws an {@link IllegalArgumentException} that names the first of these settings that is set. */
    public void requireUnset(String reason, List<Setting<?>> settings) {
        for (Setting<?> setting : settings) {
            if (isSet(setting)) {
                throw new IllegalArgumentException(setting.getName() + " must not be set: " + reason);
            }
        }
    }

    /** Throws an {@link IllegalArgumentException} if the setting is set to any value other than the one in effect. */
    public <T> void requireUnsetOrEqual(String reason, Setting<T> setting, T effectiveValue) {
        if (!get(setting, effectiveValue).equals(effectiveValue)) {
            throw new IllegalArgumentException("%s must be unset or %s, but was %s: %s"
                    .formatted(setting.getName(), effectiveValue, get(setting), reason));
        }
    }

    /** Returns a sorted copy of a map-valued setting, with one more entry. */
    public <V> Map<String, V> getWithEntry(Setting<Map<String, V>> setting, String key, V value) {
        Map<String, V> entries = new TreeMap<>(get(setting));
        entries.put(key, Objects.requireNonNull(value));
        return Collections.unmodifiableMap(entries);
    }
}
