import org.jspecify.annotations.NullMarked;

/** Large products and factorisations, by OpenBLAS. */
@NullMarked
module org.diffeo4j.blas {
    requires static org.jspecify;
    // Static, so that a program that only serves models can leave OpenBLAS out.
    requires static org.bytedeco.openblas;
    requires transitive org.diffeo4j.simd;

    exports org.diffeo4j.blas;
}
