package org.diffeo4j.cli;

import java.util.List;
import org.diffeo4j.cli.command.DemoCommand;
import org.diffeo4j.cli.command.DoctorCommand;
import org.diffeo4j.cli.command.EvaluateCommand;
import org.diffeo4j.cli.command.ForecastCommand;
import org.diffeo4j.cli.command.GenerateCommand;
import org.diffeo4j.cli.command.InspectCommand;
import org.diffeo4j.cli.command.PlotCommand;
import org.diffeo4j.cli.command.PredictCommand;
import org.diffeo4j.cli.command.RegisterCommand;
import org.diffeo4j.cli.command.Subcommand;
import org.diffeo4j.cli.command.TrainCommand;
import org.diffeo4j.cli.command.TransformCommand;
import org.diffeo4j.cli.option.OptionConverters;
import org.diffeo4j.cli.option.SettingOptions;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Lists the subcommands in help order, and builds the command-line parser. */
final class CommandRegistry {
    private static final List<Class<?>> COMMAND_CLASSES = List.of(
            DemoCommand.class,
            TrainCommand.class,
            PredictCommand.class,
            EvaluateCommand.class,
            TransformCommand.class,
            PlotCommand.class,
            ForecastCommand.class,
            RegisterCommand.class,
            GenerateCommand.class,
            InspectCommand.class,
            DoctorCommand.class,
            CdsWarmupCommand.class);

    static {
        // Picocli would otherwise load dozens of classes for converters and Groovy closures that no option uses.
        System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
        System.setProperty("picocli.disable.closures", "true");
    }

    private CommandRegistry() {}

    /**
     * Registers only the subcommand in {@code args[0]}, if any, because picocli's reflective option scan is slow in a
     * cold JVM.
     */
    static CommandLine createParser(Main main, String... args) {
        List<Class<?>> matchingClasses = COMMAND_CLASSES.stream()
                .filter(commandClass -> args.length > 0
                        && commandClass.getAnnotation(Command.class).name().equals(args[0]))
                .toList();
        CommandLine parser = new CommandLine(main);
        for (Class<?> commandClass : matchingClasses.isEmpty() ? COMMAND_CLASSES : matchingClasses) {
            parser.addSubcommand(commandClass);
        }
        parser.getSubcommands()
                .values()
                .forEach(commandClass -> SettingOptions.addOptions(
                        commandClass.getCommandSpec(),
                        commandClass.<Subcommand>getCommand().getLearners()));
        return OptionConverters.registerConverters(parser);
    }
}
