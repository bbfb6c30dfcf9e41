#pragma once

#include "core/io/table/text_layout.h"

namespace gac {

/// A prefix of a text file, split at one candidate separator. It is the input to layout inference.
struct TextSample {
    struct Row {
        StringList cells;
        Index line, lastLine;

        bool startsWithHash() const { return startsComment(cells[0]); }
    };

    TextSample(std::string_view text, bool isWholeFile, char separator);

    /// Sets `columnCount` to the modal cell count of the rows in `lineRange`, and updates `hasHashPrefixedValues`.
    void inferColumnCount(Interval lineRange);

    char separator;
    std::vector<Row> rows;
    std::size_t columnCount = 0;
    bool hasHashPrefixedValues = false; ///< True if # is part of the first column's values, as in color codes.
};

/// Returns whether `cell` is a number with either decimal separator, or a date.
bool isNumberOrDate(std::string_view cell);

/// Returns the cells of `row` as column names for `sample`, or an empty list if the cell count does not match.
StringList extractColumnNames(const TextSample::Row& row, const TextSample& sample);

/// Sets `layout.headerLine` and `layout.firstLine` from `settings`, and infers each one that is unset.
void inferHeaderAndFirstLine(const TextSample& sample, const Settings& settings, TextLayout& layout);

} // namespace gac
