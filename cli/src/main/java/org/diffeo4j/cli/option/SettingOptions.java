package org.diffeo4j.cli.option;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.diffeo4j.FitBuilder;
import org.diffeo4j.internal.settings.LearnerType;
import org.diffeo4j.internal.settings.Setting;
import org.diffeo4j.internal.settings.SettingCatalog;
import org.diffeo4j.options.Formation;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The options that follow from the library's {@link Setting} declarations. */
public final class SettingOptions {
    private SettingOptions() {}

    /** Adds an option for each described setting of these learners. */
    public static void addOptions(CommandSpec command, List<LearnerType> learners) {
        for (Setting<?> setting : SettingCatalog.getDeclarations(learners.toArray(LearnerType[]::new))) {
            if (setting.getDescription() != null) {
                command.addOption(OptionSpec.builder(setting.getOptionName())
                        .userObject(setting)
                        .type(setting.getType())
                        .arity(setting.isFlag() ? "0" : "1")
                        .splitRegex(setting.getType().isArray() ? "," : "")
                        .paramLabel(getParameterLabel(setting.getType()))
                        .description(setting.getDescription())
                        .build());
            }
        }
    }

    /** Passes the given options to a learner's builder, or throws for one that the learner would ignore. */
    public static <B extends FitBuilder<B>> B applyOptions(CommandSpec command, LearnerType learner, B builder) {
        for (OptionSpec option : command.commandLine().getParseResult().matchedOptions()) {
            if (option.userObject() instanceof Setting<?> declared) {
                // One option can denote different settings in different learners.
                Setting<?> setting = SettingCatalog.getDeclarations(learner).stream()
                        .filter(candidate -> candidate.getOptionName().equals(option.longestName())
                                && candidate.getType() == option.type())
                        .findFirst()
                        .orElseThrow(() -> createNotApplicableException(option.longestName(), declared, learner));
                builder.set(setting, option.getValue());
            }
        }
        return builder;
    }

    static IllegalArgumentException createNotApplicableException(
            String optionName, Setting<?> setting, LearnerType learner) {
        return new IllegalArgumentException(
                optionName + " is not a setting of " + learner.getDisplayName() + "; it applies to "
                        + Arrays.stream(LearnerType.values())
                                .filter(setting::appliesTo)
                                .map(LearnerType::getDisplayName)
                                .collect(Collectors.joining(", ")));
    }

    public static boolean isSpecified(CommandSpec command, Setting<?> setting) {
        return command.commandLine().getParseResult().hasMatchedOption(setting.getOptionName());
    }

    public static <T> void setIfPresent(@Nullable T value, Consumer<T> setter) {
        if (value != null) {
            setter.accept(value);
        }
    }

    private static String getParameterLabel(Class<?> type) {
        return Map.<Class<?>, String>of(
                        Integer.class,
                        "N",
                        Long.class,
                        "N",
                        Double.class,
                        "X",
                        Boolean.class,
                        "BOOL",
                        Duration.class,
                        "TIME",
                        int[].class,
                        "ROW",
                        Formation.class,
                        "BLOCKS")
                .getOrDefault(type, "NAME");
    }
}
