package org.diffeo4j.cli.table;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.diffeo4j.cli.table.cell.ColumnProfile;
import org.diffeo4j.cli.table.cell.MissingValues;
import org.diffeo4j.cli.table.cell.Row;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.diffeo4j.cli.table.format.RowCursor;
import org.diffeo4j.cli.table.format.TableLayout;

/**
 * The column statistics from the first pass over a training file.
 *
 * @param profiles one per column, over the rows that have a target
 * @param rowCount the number of rows that have a target
 */
record TableProfile(List<ColumnProfile> profiles, long rowCount) {
    private static final Set<String> TOTALS_LABELS = Set.of("total", "totals", "total:", "grandtotal", "sum");

    static TableProfile scanRows(RowCursor cursor, TableLayout layout, ColumnRoles roles) throws IOException {
        List<ColumnProfile> profiles = new ArrayList<>();
        List<ColumnProfile> activeProfiles = new ArrayList<>();
        for (int column = 0; column < layout.columnNames().size(); column++) {
            String name = layout.columnNames().get(column);
            boolean countsDistinct =
                    roles.getTargetColumns().contains(column) || IdColumnDetector.isIdCandidate(name, column);
            profiles.add(new ColumnProfile(name, column, countsDistinct));
            if (!roles.isIgnored(column)) {
                activeProfiles.add(profiles.getLast());
            }
        }
        ColumnProfile[] activeProfileArray = activeProfiles.toArray(new ColumnProfile[0]);
        long rowCount = 0;
        long rowIndex = 0;
        long totalsRowCount = 0;
        long totalsLineNumber = 0;
        for (Row row = cursor.readRow(); row != null; row = cursor.readRow(), rowIndex++) {
            if (isTargetMissing(row, roles.getTargetColumns())) {
                continue;
            }
            rowCount++;
            addRow(activeProfileArray, row, rowIndex);
            boolean isTotalsRow = Double.isNaN(row.parseNumberLiteral(0, '.'))
                    && TOTALS_LABELS.contains(TextUtils.normalizeCaseAndSpaces(row.getText(0)));
            totalsRowCount += isTotalsRow ? 1 : 0;
            totalsLineNumber = isTotalsRow ? row.getLineNumber() : 0;
        }
        if (rowCount == 0) {
            throw new IllegalArgumentException(
                    rowIndex == 0
                            ? "there is a header but no rows; export the file again, or pass --no-header"
                            : "no row has a value for the target; name another column with --target");
        }
        if (totalsRowCount == 1 && totalsLineNumber > 0 && !roles.isDeclaredCategorical(profiles.getFirst())) {
            throw new IllegalArgumentException(
                    "line " + totalsLineNumber + " looks like a row of totals; delete it, or pass "
                            + TextUtils.formatOption(
                                    "--categorical", layout.columnNames().getFirst()) + " if it is data");
        }
        return new TableProfile(profiles, rowCount);
    }

    /** A separate method, because the JIT compiles it much earlier than the loop over rows. */
    private static void addRow(ColumnProfile[] profiles, Row row, long rowIndex) {
        for (ColumnProfile profile : profiles) {
            profile.addCell(row, rowIndex);
        }
    }

    private static boolean isTargetMissing(Row row, Set<Integer> targets) {
        for (int target : targets) {
            if (MissingValues.isMarker(row.getText(target))) {
                return true;
            }
        }
        return false;
    }

    List<ColumnProfile> selectProfiles(Set<Integer> columns) {
        List<ColumnProfile> selected = new ArrayList<>();
        for (int column : columns) {
            selected.add(profiles.get(column));
        }
        return selected;
    }
}
