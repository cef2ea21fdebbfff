package org.diffeo4j.blas;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The loaded OpenBLAS binary. It is not loaded in a class initializer, which would report a failure's cause only once.
 */
@SuppressWarnings("restricted")
final class NativeLibrary {
    static final String ARTIFACT = "org.bytedeco:openblas:0.3.34-1.5.14";

    /**
     * Limits concurrent native calls. OpenBLAS has 128 buffers, of which its idle threads may hold 64, and it can abort
     * the process when none is available.
     */
    static final Semaphore CALL_PERMITS = new Semaphore(64);

    private static volatile @Nullable NativeLibrary instance;

    private final SymbolLookup symbols;

    private NativeLibrary(SymbolLookup symbols) {
        this.symbols = symbols;
    }

    static NativeLibrary load() {
        NativeLibrary library = instance;
        // Extraction acquires a file lock, which fails on an interrupted thread.
        return library != null ? library : LargeStackExecutor.call(NativeLibrary::loadOnce);
    }

    MethodHandle linkFunction(String name, FunctionDescriptor signature) {
        return Linker.nativeLinker().downcallHandle(symbols.findOrThrow(name), signature);
    }

    /** Calls a native function that has no parameters and returns a C string. */
    String callStringFunction(String functionName) {
        try {
            MemorySegment result = (MemorySegment)
                    linkFunction(functionName, FunctionDescriptor.of(ADDRESS)).invokeExact();
            return result.reinterpret(Long.MAX_VALUE).getString(0);
        } catch (Throwable cause) {
            throw toUnchecked(cause);
        }
    }

    /** Method handles declare {@code Throwable}, but a downcall throws no checked exception. */
    static RuntimeException toUnchecked(Throwable cause) {
        if (cause instanceof Error error) {
            throw error;
        }
        return cause instanceof RuntimeException exception ? exception : new IllegalStateException(cause);
    }

    private static synchronized NativeLibrary loadOnce() {
        NativeLibrary library = instance;
        if (library == null) {
            library = new NativeLibrary(openSymbolLookup());
            library.disableMultithreading();
            instance = library;
        }
        return library;
    }

    private void disableMultithreading() {
        try {
            linkFunction("openblas_set_num_threads", FunctionDescriptor.ofVoid(JAVA_INT))
                    .invokeExact(1);
        } catch (Throwable cause) {
            throw toUnchecked(cause);
        }
    }

    private static SymbolLookup openSymbolLookup() {
        try {
            return NativeJarLoader.openLibrary();
        } catch (IllegalCallerException cause) {
            throw new IllegalStateException(
                    "OpenBLAS needs native access; pass --enable-native-access=ALL-UNNAMED (on the module path, --enable-native-access=org.diffeo4j.blas)",
                    cause);
        } catch (IOException | IllegalArgumentException | LinkageError cause) {
            if (cause.getCause() instanceof ClassNotFoundException) {
                throw new IllegalStateException(
                        "OpenBLAS's jars are missing; add %s, both without a classifier and with this platform's classifier (on the module path, also pass --add-modules ALL-MODULE-PATH)"
                                .formatted(ARTIFACT),
                        cause);
            }
            throw new IllegalStateException(
                    "OpenBLAS cannot load (%s); on Linux it needs glibc, not musl, and it needs a cache directory that allows writing and executing: set -Dorg.bytedeco.javacpp.cachedir=DIRECTORY"
                            .formatted(cause.getMessage()),
                    cause);
        }
    }
}
