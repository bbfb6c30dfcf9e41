#pragma once

#include "core/math/split.h"

namespace gac {

/// A matrix whose column q holds the indices of the training samples nearest to query q, in order of increasing
/// distance.
using NeighborRanking = MatrixX<std::int32_t>;

/// Returns the `neighborCount` nearest rows of `x.train` for each row of `x[split]`, ordered as by
/// computeDirectSquaredDistances(). Ties are broken by row index, except that if `split` is Split::Train, each row's
/// first neighbor is the row itself.
NeighborRanking findNearestRows(const TrainTestMatrices& x, Split split, Index neighborCount);

} // namespace gac
