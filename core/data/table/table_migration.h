#pragma once

#include "core/io/table/raw_table.h"

namespace gac {

/// Loads the table that `settings` specify. If `data.rules` indicates a study of format 1 or 2, that key is first
/// replaced in `settings` by the explicit keys that the inference of that format produces. Only this module implements
/// the legacy rules.
RawTable readMigratedTable(Settings& settings, const std::function<void(double)>& progress = {});

/// Returns the missing-value markers of formats 1 and 2, in lowercase.
const StringList& getFormat2MissingMarkers();

} // namespace gac
