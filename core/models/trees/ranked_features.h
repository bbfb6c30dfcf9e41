#pragma once

#include "core/base/lazy.h"
#include "core/data/dataset.h"

namespace gac {

using RowId = std::int32_t;

/// The training features, encoded as ranks among each column's distinct values. Shared by all trees of a dataset.
class RankedFeatures {
public:
    explicit RankedFeatures(const TrainTestMatrices& x);

    const TrainTestMatrices& x;

    const RowId* getRanks(Index column) const { return ranks_.col(column).data(); }
    RowId getDistinctCount(Index column) const { return distinctCounts_[column]; }

    /// Writes `rows` to `sorted`, stably sorted by `column`.
    /// Returns false and writes nothing if `column` is constant on `rows`.
    bool sortRows(Index column, std::span<const RowId> rows, RowId* sorted, std::vector<std::uint64_t>& scratch) const;

    /// Returns the training row indices sorted by each column. The result is computed lazily, so call this once before
    /// sharing the object between threads.
    const MatrixX<RowId>& getPresortedRows() const;

private:
    MatrixX<RowId> ranks_;
    std::vector<RowId> distinctCounts_;
    Lazy<MatrixX<RowId>> presorted_;
};

} // namespace gac
