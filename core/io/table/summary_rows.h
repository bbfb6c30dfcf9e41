#pragma once

#include "core/io/table/raw_table.h"
#include "core/math/split.h"

namespace gac {

/// Returns the line numbers of the summary rows in the `split` file of `table`.
///
/// A row with a label such as "Total" or "Mean" is a summary if at least half of its numbers match the column
/// statistic that the label selects; a subtotal is compared with the rows since the previous subtotal. An unlabeled
/// row is compared with the column sums and means, and only if it is the first or last unlabeled row.
std::vector<double> findSummaryLines(const RawTable& table, Split split);

} // namespace gac
