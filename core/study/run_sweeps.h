#pragma once

#include "core/data/runs/run_table.h"
#include "core/study/experiment.h"

namespace gac {

// An experiment on a run table leaves its hyperparameter values and seeds unspecified, so that it includes runs that
// are added later. These functions fill in the values and seeds from the table.

/// Returns a digest that identifies the text hyperparameter `value` without disclosing it. resolveExperiment() recovers
/// `value` from the run table.
std::string digestHyperparameter(const std::string& value);

/// Returns the run table of `shape`, or null if `shape` is unknown or `settings` does not use a run table. `settings`
/// is checked because `shape` can still describe the previous data source.
const RunTable* findRunTable(const Settings& settings, const OptionalDataShape& shape);

/// Throws an InputError if a hyperparameter of `experiment` is not a column of `table`, if a numeric column is set to
/// text, or if a text column is swept.
void checkRunColumns(const Experiment& experiment, const RunTable& table);

/// Returns `experiment` with the seed count and each empty value list filled in from `table`. A hyperparameter that is
/// neither set nor swept gets its most frequent value, unless it is a function of the swept keys (for example, the
/// weight count is a function of the width).
Experiment resolveExperiment(Experiment experiment, const RunTable& table);

/// Unsets each numeric hyperparameter of `experiment` that is a function of the swept keys in `table`, because a fixed
/// value would reduce the sweep to one point.
void unsetDependentKeys(Experiment& experiment, const RunTable& table);

/// Returns the numeric hyperparameters that vary independently among the models that match `settings`, in descending
/// order of their number of distinct values.
StringList findIndependentKeys(const RunTable& table, const Settings& settings);

} // namespace gac
