#pragma once

#include "core/io/keys.h"
#include "core/io/table/cell_parsing.h"
#include "core/io/table/cell_times.h"
#include "core/io/table/record_splitter.h"
#include "core/params/parameter.h"

namespace gac {

/// The name and format of one column of a text file.
struct TextColumn {
    std::string name; ///< The column name, or empty if the column is unnamed.
    DecimalSeparator decimal = DecimalSeparator::Point;
    std::string unit; ///< The suffix of every number, such as "mm" in "39.1 mm".
    // `declaredValues` and `dateOrder` come from an ARFF attribute declaration.
    std::optional<std::set<std::string, std::less<>>> declaredValues;
    std::optional<DateOrder> dateOrder;

    /// Parses `cell` as a number, using this column's unit and decimal separator.
    std::optional<double> parseValue(std::string_view cell) const;
};

/// The location and format of a table in a text file. inferLayout() creates it, and readers apply it without further
/// inference.
struct TextLayout {
    TextDialect dialect;
    Index headerLine = 0; ///< The one-based line number of the header, or 0 if there is no header.
    Index firstLine = 1;
    Index lastLine = 0;                ///< The line number of the last data row, or 0 for the end of the file.
    bool readsHashLinesAsRows = false; ///< If true, a line that starts with # and has one cell per column is data.
    std::vector<TextColumn> columns;
    std::vector<double> skipLines; ///< The line numbers to skip, in ascending order.
    std::string sheet;             ///< The worksheet name, or empty if the file is not a workbook.
    Diagnostics warnings;          ///< Warnings about uncertain inferences, each with the key that overrides it.
    Diagnostic error;              ///< The reason that the file cannot be read with this layout, if any.

    /// Returns the keys that reproduce this layout without inference. The result is empty for ARFF, which declares its
    /// layout.
    Settings toSettings() const;
};

/// Returns `parameter` with `key`, `label` and `help` set, flagged as a parsing option. If `parameter` has neither a
/// default value nor an `unsetDescription`, its `unsetDescription` becomes "inferred".
Parameter makeInferredParameter(AnyKey key, std::string label, std::string help, Parameter parameter = {});

/// Returns the parameters that override layout inference, for both tables and gradient files.
const Parameters& getLayoutParameters();

/// Returns the candidate separators with their names in `data.separator`, in order of preference.
const std::vector<std::pair<std::string, char>>& getNamedSeparators();

/// Infers the layout keys that `settings` does not specify from `filePrefix`. `isWholeFile` is true if the prefix is
/// the entire file.
TextLayout inferLayout(std::string_view filePrefix, bool isWholeFile, const Settings& settings);

} // namespace gac
