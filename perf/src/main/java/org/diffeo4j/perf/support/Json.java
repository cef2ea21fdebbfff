package org.diffeo4j.perf.support;

import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;

/** Reads and writes JSON with snake_case keys. */
public final class Json {
    /** Rejects a record with a missing primitive field, which would otherwise be read as 0. */
    public static final ObjectMapper MAPPER = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .annotationIntrospector(new RequiredPrimitivesIntrospector())
            .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    /** Marks primitive properties as required: FAIL_ON_NULL_FOR_PRIMITIVES does not apply to absent ones. */
    private static final class RequiredPrimitivesIntrospector extends JacksonAnnotationIntrospector {
        private static final long serialVersionUID = 1;

        @Override
        public Boolean hasRequiredMarker(MapperConfig<?> config, AnnotatedMember member) {
            return member.getRawType().isPrimitive();
        }
    }

    private Json() {}

    public static void print(Object value) {
        System.out.println(MAPPER.valueToTree(value).toString());
    }

    /** Parses the result of a child JVM. Without logging flags, JVM warnings precede the result on standard output. */
    public static <T> T parseLastLine(String output, Class<T> type) {
        return MAPPER.readValue(output.lines().toList().getLast(), type);
    }
}
