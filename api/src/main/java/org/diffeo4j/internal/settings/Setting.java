package org.diffeo4j.internal.settings;

import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.internal.util.EnumLabels;
import org.diffeo4j.options.Formation;
import org.jspecify.annotations.Nullable;

/**
 * The declaration of one setting. The builders' validation, the command's option, the Spark parameter and the keys in
 * model and checkpoint files all follow from it. Only {@link SettingCatalog} creates and configures declarations.
 */
public final class Setting<T> {
    private final String key;
    private final Class<?> type;
    private final Set<LearnerType> learners;
    private String optionName;
    private @Nullable String description;
    private @Nullable T defaultValue;
    private @Nullable T excludedValue;
    private long min = Long.MIN_VALUE;
    private long max = Long.MAX_VALUE;
    private double realMin;
    private double realMax;
    private boolean allowsZero;
    private boolean affectsModel = true;

    Setting(String key, Class<?> type, Set<LearnerType> learners) {
        this.key = key;
        this.type = type;
        this.learners = learners;
        optionName = "--" + key;
    }

    /** Sets the inclusive range of an integer, or of an array's length. */
    Setting<T> withRange(long minValue, long maxValue) {
        min = minValue;
        max = maxValue;
        return this;
    }

    /** Sets the inclusive range of a real number. */
    Setting<T> withRealRange(double minValue, double maxValue) {
        realMin = minValue;
        realMax = maxValue;
        return this;
    }

    Setting<T> withZeroAllowed() {
        allowsZero = true;
        return this;
    }

    Setting<T> withExcludedValue(T value) {
        excludedValue = value;
        return this;
    }

    Setting<T> withDefault(T value) {
        defaultValue = value;
        return this;
    }

    /** Sets the help text. A setting that has one becomes an option of each command whose learners accept it. */
    Setting<T> withDescription(String text) {
        description = text;
        return this;
    }

    Setting<T> withOptionName(String name) {
        optionName = name;
        return this;
    }

    /** Excludes the setting from checkpoints, so that a run may resume with another value. */
    Setting<T> withoutEffectOnModel() {
        affectsModel = false;
        return this;
    }

    /** Returns the key in stored files, such as {@code batch-size}. */
    public String getKey() {
        return key;
    }

    /** Returns the name of the builder method and of the Spark parameter, such as {@code batchSize}. */
    public String getName() {
        StringBuilder name = new StringBuilder(key);
        for (int index = key.lastIndexOf('-'); index > 0; index = key.lastIndexOf('-', index - 1)) {
            name.replace(index, index + 2, String.valueOf(Character.toUpperCase(key.charAt(index + 1))));
        }
        return name.toString();
    }

    public String getOptionName() {
        return optionName;
    }

    public Class<?> getType() {
        return type;
    }

    public @Nullable String getDescription() {
        return description;
    }

    /** Returns null if the learner selects the value from the data. */
    public @Nullable T getDefault() {
        return defaultValue;
    }

    /** Returns whether the setting is a boolean for which false is the same as unset. */
    public boolean isFlag() {
        return Boolean.FALSE.equals(defaultValue);
    }

    public boolean affectsModel() {
        return affectsModel;
    }

    public boolean appliesTo(LearnerType learner) {
        return learners.contains(learner);
    }

    /**
     * Returns the value as this setting's type. An enum constant may be given by its label.
     *
     * @throws IllegalArgumentException if the value is out of range or NaN
     */
    @SuppressWarnings("unchecked")
    public T validate(@Nullable Object value) {
        String name = getName();
        Object typed = value instanceof String label && type.isEnum()
                ? EnumLabels.parse(type.asSubclass(Enum.class).getEnumConstants(), label)
                : type.cast(Objects.requireNonNull(value, name));
        if (typed.equals(excludedValue)) {
            throw new IllegalArgumentException(name + " must not be " + EnumLabels.format((Enum<?>) typed)
                    + ", which has no derivative at a control point; use matern1 or higher");
        }
        switch (typed) {
            case Integer count -> ArgumentChecks.requireInRange(name, count.longValue(), min, max);
            case int[] rows -> ArgumentChecks.requireInRange("the length of " + name, (long) rows.length, min, max);
            case Double number
            when number != 0 || !allowsZero -> typed = ArgumentChecks.requireInRange(name, number, realMin, realMax);
            case Formation formation ->
                ArgumentChecks.requirePositive(
                        "the block count of formation", formation.blocks().size());
            case Duration duration -> ArgumentChecks.requirePositive(name, duration);
            default -> {}
        }
        return (T) typed;
    }
}
