import org.jspecify.annotations.NullMarked;

/** Off-heap matrices, fused kernel sums and their gradients. */
@NullMarked
module org.diffeo4j.simd {
    requires static org.jspecify;
    requires jdk.incubator.vector;
    requires jdk.management;

    exports org.diffeo4j.simd;
}
