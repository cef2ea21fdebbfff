package org.diffeo4j.blas;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.List;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.openblas.global.openblas_nolapack;

/** Opens the binary in bytedeco's jar for this platform. Only this class needs JavaCPP, which may be absent. */
@SuppressWarnings("restricted")
final class NativeJarLoader {
    /** In dependency order. Some architectures do not have all of them. */
    private static final List<String> LINUX_RUNTIME_LIBRARIES =
            List.of("libgcc_s.so.1", "libquadmath.so.0", "libgfortran.so.5");

    private NativeJarLoader() {}

    static SymbolLookup openLibrary() throws IOException {
        String platform = Loader.getPlatform();
        String resourceDirectory = "/org/bytedeco/openblas/" + platform + "/";
        // Without this check, JavaCPP would fall back to any version installed on the system.
        if (Loader.findResource(
                        NativeJarLoader.class, resourceDirectory + System.mapLibraryName("jniopenblas_nolapack"))
                == null) {
            throw new IllegalStateException(
                    "OpenBLAS's native jar for %s is missing; add %s with the classifier %s (on the module path, also pass --add-modules org.bytedeco.openblas.%s)"
                            .formatted(platform, NativeLibrary.ARTIFACT, platform, platform.replace('-', '.')));
        }
        return openLibrary(platform.startsWith("linux") ? extractLibrary(resourceDirectory) : loadWithBindings());
    }

    /** Uses only JavaCPP's cache, which takes a third of the time that loading its JNI bindings does. */
    private static Path extractLibrary(String resourceDirectory) throws IOException {
        for (String name : LINUX_RUNTIME_LIBRARIES) {
            File file = Loader.cacheResource(NativeJarLoader.class, resourceDirectory + name);
            if (file != null) {
                openLibrary(file.toPath());
            }
        }
        File file = Loader.cacheResource(NativeJarLoader.class, resourceDirectory + "libopenblas.so.0");
        if (file == null) {
            throw new IOException("the native jar has no libopenblas.so.0");
        }
        return file.toPath();
    }

    /** Delegates platform-specific file names and links to JavaCPP. Despite its name, the library includes LAPACK. */
    static Path loadWithBindings() throws IOException {
        Loader.load(openblas_nolapack.class);
        for (String key : List.of("libopenblas_nolapack", "openblas_nolapack@.0")) {
            String file = Loader.getLoadedLibraries().get(key);
            if (file != null) {
                return Path.of(file);
            }
        }
        throw new IOException(
                "JavaCPP loaded only " + Loader.getLoadedLibraries().keySet());
    }

    private static SymbolLookup openLibrary(Path file) {
        return SymbolLookup.libraryLookup(file, Arena.global());
    }
}
