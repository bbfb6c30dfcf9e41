#pragma once

#include "core/io/table/text_layout.h"

namespace gac {

/// The unparsed cells of a run table, before its columns are interpreted.
struct RawRunTable {
    std::vector<TextColumn> columns;
    std::vector<StringList> rows;
    std::vector<Index> lineNumbers;
    Diagnostics warnings;
};

inline constexpr auto runErrorColumns =
    std::to_array<std::string_view>({"train_mse", "test_mse", "train_error", "test_error"});

/// Reads the run table at `data.path`. A malformed last line without a newline is skipped with a warning, because
/// another process may still be writing it.
RawRunTable readRawRunTable(const Settings& settings);

/// Returns `name` in lowercase with spaces and hyphens replaced by underscores, so "Test error" becomes "test_error".
std::string normalizeColumnName(const std::string& name);

/// Returns whether `path` is inferred to be a run table from its first 12 lines and its header, which must have a
/// `file` column.
bool isRunTableFile(const Path& path);

} // namespace gac
