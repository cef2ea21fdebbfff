package org.diffeo4j.cli.table.cell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Random;
import org.diffeo4j.cli.table.DataFileFixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the parsing of numbers and dates in cells. */
class CellParsingTest {
    /** Parses {@code cells}, separated by {@code |}, as one column of a semicolon-separated file. */
    private static double[] parseColumn(String cells, String... flags) {
        return DataFileFixtures.getNumbers(
                DataFileFixtures.readTrainingData("a;target\n" + cells.replace("|", ";u\n") + ";v\n", flags)
                        .toTable(),
                "a");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2023-02-29",
                "2024-1",
                "2024/01",
                "2024-01/31",
                "3024-01-31",
                "13/13/2024",
                "1.2.24",
                "1 Ja 2024",
                "1 Janx 2024",
                "1/2/202",
                "1/2/20245",
                "2024-01-31T",
                "2024-01-31 24:00",
                "2024-01-31 1:60",
                "2024-01-31 1:00:60",
                "2024-01-31 1:00:00.",
                "2024-01-31 1:00+19",
                "2024-01-31 1:00+011",
                "2024-01-31 1:00 CET",
                ""
            })
    void parseReturnsNullWhenDateIsMalformed(String text) {
        assertThat(DateParser.parse(text)).isNull();
    }

    @Test
    void errorMessageShellQuotesSuggestedOption() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> DataFileFixtures.readTrainingData("it's $(x),target\n1,a\n2,b\nten,a\n"))
                .withMessageEndingWith("--categorical 'it'\\''s $(x)'");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '=',
            value = {
                "12.3%=0.123",
                "12,5 %=0.125",
                "1.234,5=1234.5",
                "1,234.5=1234.5",
                "1\u00A0234,5=1234.5",
                "1,234,567=1234567",
                "0,123=0.123",
                "-$1,200.50=-1200.5",
                "−3=-3",
                "１２=12",
                "1.234|2,5=1234",
                "1.234|2.5=1.234",
                "n/a|1=NaN",
                "-|1=NaN",
                "#DIV/0!|1=NaN",
                "1970-02-01=31",
                "1970/02/01=31",
                "1970-02=31",
                "01.02.1970=31",
                "1 Feb 1970=31",
                "1-Feb-70=31",
                "February 1, 1970=31",
                "01/02/1970|13/02/1970=31",
                "2/1/70|2/13/70=31",
                "1970-01-02T12:00:00Z=1.5",
                "1970-01-02 14:00+02:00=1.5",
                "1/13/1970 6:00 PM=12.75"
            })
    void readParsesFormattedNumbersAndDates(String cells, double expected) {
        assertThat(Double.valueOf(parseColumn(cells)[0])).isEqualTo(Double.valueOf(expected));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '=',
            value = {
                "1,234|2,500=--decimal point",
                "1.234|2.500=--decimal point",
                "01/02/2024=--date-order dmy",
                "13/01/2024|14/01/2024|01/15/2024=line 4",
                "1,5|2,5|3.5=decimal comma",
                "5%|12=no % sign",
                "1|inf|3=\"inf\" is not a number",
                "1|1e999|3=is not a number",
                "1|2f|3=is not a number",
                "2024-01-01|2024-02-30|2024-01-03=is not a date",
                "1|forty|3=line 3, column \"a\": \"forty\" is not a number; fix the cell, or pass --categorical a"
            })
    void readRejectsAmbiguousOrInvalidCells(String cells, String expectedMessage) {
        assertThatThrownBy(() -> parseColumn(cells)).hasMessageContaining(expectedMessage);
    }

    @Test
    void optionsAndOtherColumnsResolveAmbiguousFormat() {
        assertThat(parseColumn("1,234", "--decimal", "comma")).containsExactly(1.234);
        assertThat(parseColumn("1,234", "--decimal", ".")).containsExactly(1234);
        assertThat(parseColumn("01/02/1970", "--date-order", "mdy")).containsExactly(1);
        assertThat(DataFileFixtures.getNumbers(
                        DataFileFixtures.readTrainingData("a;b;target\n1,234;2,5;u\n")
                                .toTable(),
                        "a"))
                .containsExactly(1.234);
        assertThat(DataFileFixtures.getNumbers(
                        DataFileFixtures.readTrainingData("a,target\n1.234,u\n").toTable(), "a"))
                .containsExactly(1.234);
    }

    @Test
    void readPreservesFractionAfterManyIntegerRows() {
        assertThat(parseColumn("7|".repeat(60_000) + "0.4")).endsWith(0.4);
    }

    @Test
    void numberParserMatchesJdkParseDouble() {
        Random random = new Random(2);
        for (int trial = 0; trial < 50_000; trial++) {
            String digits = Long.toString(random.nextLong() >> random.nextInt(64));
            String text = new StringBuilder(digits).insert(1 + random.nextInt(digits.length()), '.')
                    + (random.nextBoolean() ? "" : "e" + random.nextInt(-30, 30));
            assertThat(NumberParser.parse(text)).as(text).isEqualTo(Double.parseDouble(text));
        }
    }
}
