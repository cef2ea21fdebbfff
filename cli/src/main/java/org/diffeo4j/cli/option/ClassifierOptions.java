package org.diffeo4j.cli.option;

import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.cli.table.cell.TextUtils;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Command-line options that apply only to classifiers. */
final class ClassifierOptions {
    @Option(
            names = "--class-weight",
            paramLabel = "LABEL=X",
            converter = ClassWeight.Parser.class,
            description = "Multiply the row weights of a class by X. Repeatable.")
    List<ClassWeight> classWeights = new ArrayList<>();

    DiffeoClassifier.Builder applyTo(DiffeoClassifier.Builder builder) {
        classWeights.forEach(classWeight -> builder.classWeight(classWeight.label(), classWeight.weight()));
        return builder;
    }

    record ClassWeight(String label, double weight) {
        /**
         * Splits at the last equals sign. Picocli's map options split at the first, which breaks a label such as
         * {@code <=50K}.
         */
        static final class Parser implements ITypeConverter<ClassWeight> {
            @Override
            public ClassWeight convert(String text) {
                int separatorIndex = text.lastIndexOf('=');
                String weight = text.substring(separatorIndex + 1);
                if (separatorIndex < 1 || !weight.matches("-?[0-9]*\\.?[0-9]+([eE][-+]?[0-9]+)?")) {
                    throw new TypeConversionException(
                            TextUtils.quote(text) + " is not of the form LABEL=WEIGHT, such as fraud=10");
                }
                return new ClassWeight(text.substring(0, separatorIndex), Double.parseDouble(weight));
            }
        }
    }
}
