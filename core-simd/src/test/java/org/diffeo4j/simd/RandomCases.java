package org.diffeo4j.simd;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** Generates the arguments of a property test from a seed. Boundary values are more frequent than the others. */
final class RandomCases {
    private final Random random;
    private final List<Object> arguments = new ArrayList<>();
    private int caseIndex;

    private RandomCases(long seed) {
        random = new Random(seed);
    }

    /** Runs {@code property} {@code caseCount} times. A failure reports the arguments of its case. */
    static void checkProperty(int caseCount, long seed, Consumer<RandomCases> property) {
        RandomCases cases = new RandomCases(seed);
        for (; cases.caseIndex < caseCount; cases.caseIndex++) {
            cases.arguments.clear();
            try {
                property.accept(cases);
            } catch (AssertionError | RuntimeException failure) {
                throw new AssertionError(
                        "case %d of seed %d failed with arguments %s".formatted(cases.caseIndex, seed, cases.arguments),
                        failure);
            }
        }
    }

    /** Returns a size in [1, max]: 1 in the first case, max in the second, and then 1, 2, max - 1 or max in a fifth of calls. */
    int nextSize(int max) {
        if (caseIndex < 2) {
            return recordArgument(caseIndex == 0 ? 1 : max);
        }
        return random.nextInt(5) == 0
                ? nextElement(List.of(1, 2, max - 1, max))
                : recordArgument(1 + random.nextInt(max));
    }

    /** Returns the first element in the first case, the last in the second, and then a uniformly random one. */
    <T> T nextElement(List<T> values) {
        return recordArgument(
                switch (caseIndex) {
                    case 0 -> values.getFirst();
                    case 1 -> values.getLast();
                    default -> values.get(random.nextInt(values.size()));
                });
    }

    <E extends Enum<E>> E nextConstant(Class<E> type) {
        return nextElement(List.of(type.getEnumConstants()));
    }

    boolean nextBoolean() {
        return nextElement(List.of(false, true));
    }

    long nextSeed() {
        return recordArgument(random.nextLong());
    }

    private <T> T recordArgument(T value) {
        arguments.add(value);
        return value;
    }
}
