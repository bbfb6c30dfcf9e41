#pragma once

#include "core/io/array/array_file.h"
#include "core/params/settings.h"

namespace gac {

/// Arrays with equal row counts, whose horizontal concatenation is a table.
struct NpzTable {
    std::vector<NamedArray> arrays;
    Diagnostics warnings;
};

/// Opens the arrays of `path` that `data.arrays` lists. If the key is unset, excludes arrays with "test" or "val" in
/// their names, and opens the array with the maximum element count and all arrays with the same row count. The target
/// is then ordered last: an array with a name such as "y", or else the array with the minimum column count.
NpzTable openNpzTable(const Path& path, const Settings& settings);

} // namespace gac
