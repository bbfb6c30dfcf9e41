#pragma once

#include "core/data/runs/run_table.h"
#include "core/study/study.h"

namespace gac {

/// Whether more runs will be added to a run table. With `Expected`, a table's only model is plotted as the first point
/// of a sweep. With `None`, the model is plotted against its training steps.
enum class TableGrowth { Expected, None };

/// Returns a study for `table` with one experiment per combination of categorical values. Each experiment sweeps the
/// numeric column with the most distinct values, and a second column if one varies. `data` contains the settings with
/// which the table was loaded.
Study makeRunsStudy(const Settings& data, const RunTable& table, TableGrowth growth);

/// Returns whether imported runs should be merged into `study` instead of replacing it. The result is true if the
/// active experiment reads a data file or if any experiment is pinned.
bool shouldMergeRuns(const Study& study);

/// Adds the experiments of `runs`, a result of makeRunsStudy(), to `study` and displays them with the active
/// experiment.
void mergeRunsStudy(Study& study, const Study& runs);

} // namespace gac
