#pragma once

#include "core/io/file/input_file.h"
#include "core/study/study.h"
#include "core/sweep/sweep_runner.h"

namespace gac {

/// Returns the raw CSV of `shard`, with the additional columns that mergeShards() needs to rebuild the sweep.
std::string formatShardCsv(const Study& study, const ResultTables& tables, Shard shard);

struct MergedShards {
    Study study;
    ResultTables tables;
};

/// Combines the shard files into complete result tables. Throws an InputError that names any shard that is missing,
/// duplicated, truncated or from a different sweep.
MergedShards mergeShards(const std::vector<Path>& files, SourceCache& sources);

} // namespace gac
