package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks that docs/api.md lists every type and member of the exported packages, and nothing else. */
class ApiDocumentationTest {
    private static final Pattern CODE_SPAN_PATTERN = Pattern.compile("`([\\w.]+)`");

    @Test
    void documentationListsExactlyTheExportedApi() throws Exception {
        Map<String, List<String>> documentedMembers = readDocumentedMembers();
        List<Class<?>> types = findExportedTypes();
        assertThat(types.remove(ClusterFit.class)).isTrue();
        assertThat(documentedMembers.keySet())
                .containsExactlyInAnyOrderElementsOf(
                        types.stream().map(Class::getName).toList());
        for (Class<?> type : types) {
            Set<String> declared = getPublicMemberNames(type),
                    documented = new HashSet<>(documentedMembers.get(type.getName()));
            assertThat(declared).as(type.getName()).containsAll(documented);
            declared.removeAll(getInheritedMethodNames(type));
            assertThat(documented).as(type.getName()).containsAll(declared);
        }
    }

    /**
     * Maps each table row's type, qualified by the package in the preceding heading, to the names in the row's last
     * cell.
     */
    private static Map<String, List<String>> readDocumentedMembers() throws IOException {
        Map<String, List<String>> membersByType = new HashMap<>();
        String heading = "";
        for (String line : Files.readAllLines(Path.of("../docs/api.md"))) {
            if (line.startsWith("## `")) {
                heading = extractCodeSpans(line).getFirst();
            } else if (line.startsWith("| `")) {
                membersByType.put(
                        heading + "." + extractCodeSpans(line).getFirst(),
                        extractCodeSpans(line.substring(line.lastIndexOf(" | "))));
            }
        }
        return membersByType;
    }

    private static List<String> extractCodeSpans(String text) {
        return CODE_SPAN_PATTERN
                .matcher(text)
                .results()
                .map(name -> name.group(1))
                .toList();
    }

    private static List<Class<?>> findExportedTypes() throws IOException, ClassNotFoundException {
        ModuleReference module =
                ModuleFinder.of(Path.of("target/classes")).find("org.diffeo4j").orElseThrow();
        List<String> packages = module.descriptor().exports().stream()
                .map(ModuleDescriptor.Exports::source)
                .toList();
        List<Class<?>> types = new ArrayList<>();
        try (ModuleReader reader = module.open();
                Stream<String> files = reader.list()) {
            for (String file :
                    files.filter(name -> name.matches("org/[\\w/]+\\.class")).toList()) {
                Class<?> type = Class.forName(
                        file.replace(".class", "").replace('/', '.'), false, Model.class.getClassLoader());
                if (Modifier.isPublic(type.getModifiers()) && packages.contains(type.getPackageName())) {
                    types.add(type);
                }
            }
        }
        return types;
    }

    /** Returns the public names that a type and its nested types declare. */
    private static Set<String> getPublicMemberNames(Class<?> type) {
        Set<String> names = new HashSet<>();
        Arrays.stream(type.getDeclaredFields())
                .filter(field -> Modifier.isPublic(field.getModifiers()))
                .map(Field::getName)
                .forEach(names::add);
        Arrays.stream(type.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()) && !method.isSynthetic())
                // A method with an internal parameter type is hidden from the Javadoc, and users cannot call it.
                .filter(method -> Arrays.stream(method.getParameterTypes())
                        .noneMatch(parameter -> parameter.getPackageName().contains(".internal.")))
                .map(Method::getName)
                .filter(name -> !(type.isEnum() && name.matches("values|valueOf")))
                .forEach(names::add);
        for (Class<?> nested : type.getDeclaredClasses()) {
            if (Modifier.isPublic(nested.getModifiers())) {
                names.add(nested.getSimpleName());
                names.addAll(getPublicMemberNames(nested));
            }
        }
        return names;
    }

    private static List<String> getInheritedMethodNames(Class<?> type) {
        return Stream.concat(
                        Stream.<Class<?>>of(Object.class),
                        Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                                .filter(parent -> parent.getPackageName().startsWith("org.diffeo4j")))
                .flatMap(parent -> Arrays.stream(parent.getMethods()))
                .map(Method::getName)
                .toList();
    }
}
