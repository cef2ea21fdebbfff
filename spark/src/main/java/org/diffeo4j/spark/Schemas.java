package org.diffeo4j.spark;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.ml.attribute.Attribute;
import org.apache.spark.ml.attribute.AttributeGroup;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.diffeo4j.data.Input;

/** Resolves and type-checks the input columns of a stage, and builds its output fields. */
final class Schemas {
    private Schemas() {}

    /** Returns a text reader for a string or boolean column, and a numeric reader otherwise. */
    static RowConverter.FieldReader createFeatureReader(StructType schema, String name) {
        DataType type = findField(schema, name).dataType();
        boolean isText = type instanceof StringType || type instanceof BooleanType;
        return createFeatureReader(
                schema, name, new Input(name, isText ? Input.Kind.TEXT : Input.Kind.NUMBER, List.of()));
    }

    /** Returns a reader that converts a column to the kind of {@code input}. */
    static RowConverter.FieldReader createFeatureReader(StructType schema, String name, Input input) {
        DataType type = findField(schema, name).dataType();
        boolean isText = input.kind() == Input.Kind.TEXT;

        if (!(type instanceof NumericType
                || type instanceof BooleanType
                || (isText ? type instanceof StringType : isDateOrTimestamp(type)))) {
            throw createTypeException(
                    schema, name, isText ? "text, booleans or numbers" : "numbers, booleans or dates");
        }
        int fieldIndex = schema.fieldIndex(name);
        return isText
                ? new RowConverter.TextFieldReader(input.name(), fieldIndex)
                : new RowConverter.NumericFieldReader(input.name(), fieldIndex);
    }

    static boolean isDateOrTimestamp(DataType type) {
        return type instanceof DateType || type instanceof TimestampType || type instanceof TimestampNTZType;
    }

    static RowConverter.FieldReader createNumericReader(StructType schema, String name) {
        if (!(findField(schema, name).dataType() instanceof NumericType)) {
            throw createTypeException(schema, name, "numbers");
        }
        return new RowConverter.NumericFieldReader(name, schema.fieldIndex(name));
    }

    /** Returns the ML attribute metadata of a vector column. */
    static AttributeGroup getAttributeGroup(StructType schema, String name) {
        if (!findField(schema, name).dataType().equals(SQLDataTypes.VectorType())) {
            throw createTypeException(schema, name, "vectors of org.apache.spark.ml.linalg");
        }
        return AttributeGroup.fromStructField(schema.apply(name));
    }

    /** Returns the attribute names if every element has a distinct one, and otherwise x0, x1, and so on. */
    static List<String> getElementNames(AttributeGroup attributeGroup, int size) {
        List<String> attributeNames = Arrays.stream(attributeGroup.attributes().getOrElse(() -> new Attribute[0]))
                .filter(attribute -> attribute.name().isDefined())
                .map(attribute -> attribute.name().get())
                .toList();
        return new HashSet<>(attributeNames).size() == size
                ? attributeNames
                : IntStream.range(0, size).mapToObj(k -> "x" + k).toList();
    }

    static StructField createDoubleField(String name) {
        return new StructField(name, DataTypes.DoubleType, false, Metadata.empty());
    }

    /** A {@code size} of 0 means that the size is not yet known. */
    static StructField createVectorField(String name, int size) {
        Metadata metadata = size == 0 ? Metadata.empty() : new AttributeGroup("output", size).toMetadata();
        return new StructField(name, SQLDataTypes.VectorType(), false, metadata);
    }

    /** Returns {@code schema} with {@code outputs} appended, skipping those with an empty name. */
    static StructType appendFields(StructType schema, List<StructField> outputs) {
        StructType result = schema;
        for (StructField output : outputs) {
            if (Arrays.stream(result.fieldNames()).anyMatch(output.name()::equalsIgnoreCase)) {
                throw new IllegalArgumentException("there is already a column \"" + output.name()
                        + "\"; drop it, or give the output another name");
            }
            result = output.name().isEmpty() ? result : result.add(output);
        }
        return result;
    }

    private static StructField findField(StructType schema, String name) {
        List<String> names = List.of(schema.fieldNames());
        if (names.indexOf(name) != names.lastIndexOf(name)) {
            throw new IllegalArgumentException("two columns are named \"" + name + "\"; drop or rename one");
        }
        if (!names.contains(name)) {
            throw new IllegalArgumentException("no column is named \"" + name + "\"; the columns are "
                    + names.stream().limit(20).toList() + (names.size() > 20 ? " and more" : ""));
        }
        return schema.apply(name);
    }

    private static IllegalArgumentException createTypeException(StructType schema, String name, String expected) {
        return new IllegalArgumentException("column \"%s\" must contain %s, but has type %s"
                .formatted(name, expected, schema.apply(name).dataType().simpleString()));
    }
}
