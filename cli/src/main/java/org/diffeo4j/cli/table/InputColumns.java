package org.diffeo4j.cli.table;

import java.util.List;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.Model;
import org.diffeo4j.data.Input;

/** Builds the lists of columns to read from a file. */
public final class InputColumns {
    private InputColumns() {}

    public static List<Input> createNumericInputs(List<String> names) {
        return names.stream()
                .map(name -> new Input(name, Input.Kind.NUMBER, List.of()))
                .toList();
    }

    /** Returns the model's target columns. The categories of a classifier's target are its classes. */
    public static List<Input> getTargets(Model model) {
        return model instanceof ClassifierModel classifier
                ? List.of(new Input(model.targets().getFirst(), Input.Kind.TEXT, classifier.classes()))
                : createNumericInputs(model.targets());
    }

    public static List<String> getNames(List<Input> inputs) {
        return inputs.stream().map(Input::name).toList();
    }
}
