#pragma once

#include "core/study/experiment.h"

namespace gac {

class DataSource;

// The test error has a narrow peak at the interpolation threshold, where the parameter count equals the sample count,
// and that peak can lie between two sweep points. The threshold depends on the data, so a RangeSweep stores only the
// flag `includesThreshold`, and these functions compute the value.

/// Returns the value in the range of sweep `sweepIndex` at which the parameter count equals the sample count, if any.
std::optional<double> computeInterpolationThreshold(const Experiment& experiment, std::size_t sweepIndex,
                                                    const OptionalDataShape& shape);

/// Returns `experiment` with the interpolation threshold added to each range that has `includesThreshold` set. If
/// `experiment` uses a run table, fills in its unset values and seeds from the table instead.
Experiment resolveExperiment(Experiment experiment, const OptionalDataShape& shape);
Experiment resolveExperiment(Experiment experiment, const DataSource& source);

} // namespace gac
