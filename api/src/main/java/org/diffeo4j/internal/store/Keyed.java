package org.diffeo4j.internal.store;

import java.util.Arrays;

/** An enum constant that files store under an explicit key, so that renaming the constant changes no file. */
public interface Keyed {
    String getKey();

    /** Returns the constant with this key, or throws {@link IllegalArgumentException}. */
    static <E extends Keyed> E fromKey(E[] constants, String key) {
        return Arrays.stream(constants)
                .filter(constant -> constant.getKey().equals(key))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("\"" + key + "\" is not one of "
                        + Arrays.stream(constants).map(Keyed::getKey).toList()));
    }
}
