import org.jspecify.annotations.NullMarked;

/** The learners, their models and the model file. */
@NullMarked
module org.diffeo4j {
    requires static org.jspecify;
    requires transitive org.diffeo4j.simd;
    requires org.diffeo4j.blas;
    requires jdk.jfr;
    requires tools.jackson.core;

    exports org.diffeo4j;
    exports org.diffeo4j.options;
    exports org.diffeo4j.kernel;
    exports org.diffeo4j.pde;
    exports org.diffeo4j.data;
    exports org.diffeo4j.evaluation;
}
