#pragma once

#include "core/analysis/model_selection.h"

namespace gac {

/// Returns a study with one experiment per fitted candidate of `comparison`, in which the best candidate is active. The
/// first panel plots all candidates against GAC and is selected for export. Throws InputError if no candidate was
/// fitted.
Study makeComparisonStudy(const ModelComparison& comparison);
/// Returns the results of the fitted candidates of `comparison`, in the experiment order of makeComparisonStudy().
SweepResultsList getComparisonResults(const ModelComparison& comparison);

/// Copies the settings and sweeps of `candidate` into the active experiment of `study`. If an unpinned experiment has
/// the candidate's name, that experiment is activated first.
void selectCandidate(Study& study, const ModelCandidate& candidate);

} // namespace gac
