#pragma once

#include "core/io/file/input_file.h"
#include "core/io/table/cell_times.h"
#include "core/io/table/column_names.h"

namespace gac {

/// The parsed cells of a column, before its role and type are inferred.
struct RawColumn {
    /// The maximum count of distinct tokens. Further tokens map to one overflow ID, except in `data.group_column`. A
    /// column that exceeds the limit is not categorical.
    static constexpr std::size_t maxTokenCount = 2000;

    /// A distinct non-numeric cell value.
    struct Token {
        std::string spelling; ///< The token's bytes as they appear in the file.
        std::size_t firstRow, occurrenceCount;
    };

    std::string name;
    bool hasName = false;
    // `isCategory` and `dateOrder` come from an ARFF attribute declaration.
    bool isCategory = false;
    std::optional<DateOrder> dateOrder;

    std::string unit;
    /// The value of each row, or NaN for an empty or non-numeric cell. Dates are in days since 1970.
    std::vector<double> numbers;
    /// The index into `tokens` of each row, or −1 for a numeric or empty cell. Trailing −1 entries are omitted.
    std::vector<int> tokenIds;
    std::vector<Token> tokens;
    std::size_t dateCount = 0; ///< The count of dates in `numbers`.
    /// The result of parseCellTime() for each row. A cell that is not a time has NaN in both date orders, and trailing
    /// entries for such cells are omitted.
    std::vector<CellTime> times;
    std::size_t timeCount = 0;
    StringList examples;

    /// Returns the index into `tokens` of the cell at `rowIndex`, or −1 if the cell is numeric or empty.
    int getTokenId(std::size_t rowIndex) const { return rowIndex < tokenIds.size() ? tokenIds[rowIndex] : -1; }
};

/// The parsed rows of a training file, followed by the rows of an optional test file.
struct RawTable {
    Path path, testPath;
    std::vector<RawColumn> columns;
    std::vector<Index> lineNumbers; ///< The line number of each row in its file.
    std::size_t testRowCount = 0;   ///< The count of trailing rows that come from the test file.
    bool hasHeader = false;
    Settings layout; ///< Explicit keys that reproduce this table without inference.
    Diagnostics warnings;

    std::size_t rowCount() const { return lineNumbers.size(); }
    bool isTestRow(std::size_t rowIndex) const { return rowIndex >= rowCount() - testRowCount; }

    ColumnLookup makeColumnLookup() const;

    /// Returns the file and line of the row at `rowIndex`, such as "trees.csv, line 7".
    std::string formatRowLocation(std::size_t rowIndex) const;
};

/// Reads `data.path`, and `data.test_path` if it is set, using the keys of getLayoutParameters(). Unset keys are
/// inferred. The test file's columns are matched by name, or by position if they are unnamed.
RawTable readTable(const Settings& settings, const std::function<void(double)>& reportProgress = {});

} // namespace gac
