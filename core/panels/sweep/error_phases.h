#pragma once

#include "core/panels/sweep/sweep_slice.h"

namespace gac {

/// Returns whether `error` has a local minimum in `slice`, followed by a peak (its `mainTurningPoint`) and a final
/// value below that peak.
bool hasDoubleDescent(const SweepSlice& slice, const Measure* error);

/// Returns the underfit, good fit, overfit and second descent regions of `slice`, derived from the test error `error`.
/// Returns an empty list if the swept key is not a model parameter, or if `error` has no `mainTurningPoint`.
std::vector<Region> findErrorRegions(const SweepSlice& slice, const Measure* error);

} // namespace gac
