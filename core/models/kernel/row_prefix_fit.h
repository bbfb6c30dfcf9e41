#pragma once

#include "core/models/kernel/ridge_fit.h"

namespace gac {

/// The state that all fits of a sample-size sweep share, computed on the dataset with the maximum `data.n`.
struct SampleSizeSweepState {
    const Dataset& data;
    RidgeModel& model;
    double ridge;                                             ///< The regularization λ divided by RidgeModel::weight.
    std::function<std::unique_ptr<RidgeSolver>()> makeSolver; ///< Returns the path's solver for the row prefix.
    std::function<const Vector&()> getPrecedingAlignments;
};

/// Returns a fit of a row prefix that uses `sweepState`, and falls back to a StandaloneFit for results that
/// `sweepState` cannot provide within maxRelativeError. `prefixData` holds the responses of the prefix.
std::unique_ptr<Fit> makeRowPrefixFit(const Settings& settings, const Dataset& prefixData,
                                      SampleSizeSweepState sweepState);

} // namespace gac
