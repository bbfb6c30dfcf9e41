#pragma once

#include "core/data/table/table_checks.h"

namespace gac {

/// Returns the names of the feature columns of `table` that determine the target on a sample of at most 1000 rows.
///
/// A single column is detected if the target is a monotone function of it, or if its categories or intervals determine
/// the target. Multiple columns are detected if a numeric target is their weighted sum or a product of their powers.
StringList findColumnsThatDetermineTarget(const EncodedTable& table);

} // namespace gac
