#pragma once

#include "core/sweep/sweep_plan.h"

namespace gac {

/// Chooses the reuse strategy of `plan`, assigns the cache keys of its points, and groups the points into chains.
void planReuse(SweepPlan& plan);

} // namespace gac
