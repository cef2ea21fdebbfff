package org.diffeo4j.internal.store;

import java.io.IOException;
import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** Thrown when the input is readable but is not a model that this version can load. */
public final class InvalidModelException extends IOException {
    @Serial
    private static final long serialVersionUID = 1;

    InvalidModelException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
