#pragma once

#include "core/models/trees/ranked_features.h"

namespace gac {

/// A tree, represented by the leaf index of each row. At a split, the left child inherits its parent's index and the
/// right child is assigned the next unused index, so the tree can be pruned to fewer leaves without regrowing it.
struct Tree {
    std::vector<RowId> parents{0};            ///< For each leaf, the index of the leaf that it was split from.
    PerSplit<std::vector<RowId>> leafIndices; ///< The leaf index of each row.

    Index leafCount() const { return std::ssize(parents); }
};

struct TreeLimits {
    static constexpr Index unlimited = std::numeric_limits<RowId>::max();

    Index maxLeaves = unlimited;
    Index maxDepth = unlimited;
    Index maxFeatures = unlimited;
};

/// Grows a CART tree on the squared error of `responses` summed over outputs, best-first or, if `limits.maxDepth` is
/// set, breadth-first. `counts` holds the bootstrap count of each training row. If `limits.maxFeatures` is at least the
/// feature count, it calls `features.getPresortedRows()`; otherwise it samples features from `featureStream`.
Tree growTree(const RankedFeatures& features, const Matrix& responses, const Vector& counts, const TreeLimits& limits,
              RandomStream featureStream);

} // namespace gac
