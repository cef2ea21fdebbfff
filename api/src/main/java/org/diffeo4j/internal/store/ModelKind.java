package org.diffeo4j.internal.store;

import java.util.Arrays;

/** The kinds of model that a file can contain, each with the name of the class that loads it. */
public enum ModelKind {
    CLASSIFIER("classifier", "ClassifierModel"),
    REGRESSOR("regressor", "RegressorModel"),
    FORECASTER("forecaster", "ForecastModel"),
    RECOVERY("recovery", "Recovery");

    private final String key;
    private final String loaderClassName;

    ModelKind(String key, String loaderClassName) {
        this.key = key;
        this.loaderClassName = loaderClassName;
    }

    public static ModelKind of(Node root) {
        String label = root.getString("kind");
        return Arrays.stream(values())
                .filter(kind -> kind.key.equals(label))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        label.equals("checkpoint")
                                ? "it holds a checkpoint, which cannot predict; resume its fit"
                                : "it holds the unknown kind of model \"" + label + "\""));
    }

    /** Returns a new root node with this kind. */
    public Node createRootNode() {
        return new Node().put("kind", key);
    }

    /** Throws {@link IllegalArgumentException} if {@code root} has a different kind. */
    public void requireKind(Node root) {
        ModelKind actualKind = of(root);
        if (actualKind != this) {
            throw actualKind.createMismatchException();
        }
    }

    /** Returns the exception for a file of this kind when the caller expected another. */
    public IllegalArgumentException createMismatchException() {
        return new IllegalArgumentException("it holds a " + key + "; load it with " + loaderClassName);
    }
}
