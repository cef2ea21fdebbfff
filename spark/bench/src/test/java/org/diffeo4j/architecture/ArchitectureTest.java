package org.diffeo4j.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchRule;
import java.io.IOException;
import java.lang.foreign.Linker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.diffeo4j.architecture.cycle.CycleTarget;
import org.junit.jupiter.api.Test;

/** Checks the architecture rules on the compiled classes of all modules. */
class ArchitectureTest {
    private static final JavaClasses PRODUCTION_CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("org.diffeo4j");

    private static final ArchRule NO_CYCLES =
            slices().matching("org.(**)").should().beFreeOfCycles();

    private static final String INTERNAL_PREFIX = "org.diffeo4j.internal.";
    private static final int MAX_FILES_PER_PACKAGE = 30;

    /** The subpackages of the api module, apart from the learners. Each may depend only on earlier ones. */
    private static final List<String> PACKAGE_ORDER = Stream.of(
                    "internal.util",
                    "internal.store",
                    "data",
                    "options",
                    "kernel",
                    "evaluation",
                    "internal.gp.expression",
                    "internal.gp",
                    "pde",
                    "internal.encode",
                    "internal.numeric",
                    "internal.optim",
                    "internal.layer",
                    "internal.predict",
                    "internal.settings",
                    "internal.loss",
                    "internal.stage",
                    "internal.dataset",
                    "internal.train")
            .map(name -> "org.diffeo4j." + name)
            .toList();

    /** Each learner's package under {@code internal.train}, and the other learners that it may depend on. */
    private static final Map<String, List<String>> LEARNER_DEPENDENCIES = Map.of(
            "flow", List.of(),
            "gp", List.of(),
            "paper", List.of(),
            "registration", List.of(),
            "forecast", List.of(),
            "distributed", List.of("flow"),
            "ensemble", List.of("flow", "gp"));

    @Test
    void importIncludesEveryModule() {
        assertThat(PRODUCTION_CLASSES.stream().map(JavaClass::getPackageName).distinct())
                .contains(
                        "org.diffeo4j.simd",
                        "org.diffeo4j.blas",
                        "org.diffeo4j",
                        "org.diffeo4j.cli",
                        "org.diffeo4j.perf",
                        "org.diffeo4j.spark",
                        "org.diffeo4j.perf.spark");
    }

    @Test
    void onlyCoreSimdUsesTheVectorApi() {
        createVectorApiRule("org.diffeo4j.simd").check(PRODUCTION_CLASSES);
        assertThatThrownBy(() -> createVectorApiRule("org.diffeo4j.blas").check(PRODUCTION_CLASSES))
                .hasMessageContaining("FloatVector");
    }

    @Test
    void onlyNativeBlasMakesDowncalls() {
        createDowncallRule("org.diffeo4j.blas").check(PRODUCTION_CLASSES);
        assertThatThrownBy(() -> createDowncallRule("org.diffeo4j.simd").check(PRODUCTION_CLASSES))
                .hasMessageContaining("downcallHandle");
    }

    @Test
    void packageDependenciesAreAcyclic() {
        NO_CYCLES.check(PRODUCTION_CLASSES);
        assertThatThrownBy(() ->
                        NO_CYCLES.check(new ClassFileImporter().importClasses(CycleSource.class, CycleTarget.class)))
                .hasMessageContaining("Cycle detected");
    }

    @Test
    void everyInternalPackageIsOrderedOrIsLearner() {
        assertThat(PRODUCTION_CLASSES.stream()
                        .map(JavaClass::getPackageName)
                        .filter(name -> (name + ".").startsWith(INTERNAL_PREFIX))
                        .distinct())
                .isSubsetOf(Stream.concat(PACKAGE_ORDER.stream(), streamLearnerPackages())
                        .toList());
    }

    @Test
    void packagesDependOnlyOnEarlierPackages() {
        checkPackageOrder(PACKAGE_ORDER);
        assertThatThrownBy(() -> checkPackageOrder(PACKAGE_ORDER.reversed()))
                .hasMessageContaining("org.diffeo4j.internal.dataset.TrainingSet");
    }

    @Test
    void learnersDependOnlyOnListedLearners() {
        LEARNER_DEPENDENCIES.forEach(ArchitectureTest::checkLearnerDependencies);
        assertThatThrownBy(() -> checkLearnerDependencies("distributed", List.of()))
                .hasMessageContaining("org.diffeo4j.internal.train.flow.");
    }

    @Test
    void noPackageExceedsMaxSourceFileCount() throws IOException {
        // Surefire runs in spark/bench. Generated sources are not under a src directory.
        Path repositoryRoot = Path.of("..", "..");
        Map<Path, Long> fileCounts = new HashMap<>();
        for (String module : List.of("core-simd", "native-blas", "api", "cli", "perf", "spark", "spark/bench")) {
            try (Stream<Path> files = Files.walk(repositoryRoot.resolve(module).resolve("src"))) {
                files.filter(file -> file.toString().endsWith(".java"))
                        .forEach(file -> fileCounts.merge(file.getParent(), 1L, Long::sum));
            }
        }
        assertThat(fileCounts)
                .isNotEmpty()
                .allSatisfy((directory, fileCount) -> assertThat(fileCount)
                        .as("source files in %s", directory)
                        .isLessThanOrEqualTo(MAX_FILES_PER_PACKAGE));
    }

    private static void checkPackageOrder(List<String> order) {
        for (int index = 0; index < order.size(); index++) {
            checkNoDependency(order.get(index), Stream.concat(order.stream().skip(index + 1), streamLearnerPackages()));
        }
    }

    private static void checkLearnerDependencies(String learner, List<String> allowedLearners) {
        checkNoDependency(
                getLearnerPackage(learner),
                LEARNER_DEPENDENCIES.keySet().stream()
                        .filter(other -> !other.equals(learner) && !allowedLearners.contains(other))
                        .map(ArchitectureTest::getLearnerPackage));
    }

    /** The root package depends on all others, and so is always forbidden. */
    private static void checkNoDependency(String sourcePackage, Stream<String> forbiddenPackages) {
        noClasses()
                .that()
                .resideInAPackage(sourcePackage)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(Stream.concat(forbiddenPackages, Stream.of("org.diffeo4j"))
                        .toArray(String[]::new))
                .allowEmptyShould(true)
                .check(PRODUCTION_CLASSES);
    }

    private static Stream<String> streamLearnerPackages() {
        return LEARNER_DEPENDENCIES.keySet().stream().map(ArchitectureTest::getLearnerPackage);
    }

    private static String getLearnerPackage(String learner) {
        return INTERNAL_PREFIX + "train." + learner;
    }

    private static ArchRule createVectorApiRule(String allowedPackage) {
        return noClasses()
                .that()
                .resideOutsideOfPackage(allowedPackage)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("jdk.incubator.vector");
    }

    private static ArchRule createDowncallRule(String allowedPackage) {
        return noClasses()
                .that()
                .resideOutsideOfPackage(allowedPackage)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Linker.class);
    }
}
