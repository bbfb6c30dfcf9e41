#pragma once

#include "core/data/table/table_plan.h"
#include "core/math/matrix.h"

namespace gac {

/// A non-owning view of the usable rows of a table, encoded as numbers.
struct EncodedTable {
    const TablePlan& plan;
    const std::vector<std::size_t>& rows; ///< The index of each usable row in the raw table.
    const RowMajorMatrix& features;       ///< The feature matrix, with NaN for missing values.
    const Vector& responses;              ///< The target value or class index of each row.
    const StringList& classNames;         ///< The name of each class; empty for regression.
    Index testFileRowCount;               ///< The number of trailing rows that come from a test file.

    Index getTrainFileRowCount() const { return responses.size() - testFileRowCount; }
};

/// Returns the group index of each row of `table` according to `data.group_column` and `data.duplicates`, numbered from
/// 0 in order of first appearance. Returns an empty vector if neither key groups the rows.
std::vector<Index> computeRowGroups(const EncodedTable& table);

/// Returns a warning for each property of `table` that can bias the test error, such as target leakage or duplicate
/// rows. `groups` is from computeRowGroups(). Throws an InputError if no class of a test file occurs in the training
/// file.
Diagnostics checkTestValidity(const EncodedTable& table, const std::vector<Index>& groups);

} // namespace gac
