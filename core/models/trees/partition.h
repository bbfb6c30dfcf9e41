#pragma once

#include "core/models/trees/tree_grower.h"

namespace gac {

/// The weight of a training row in its leaf.
enum class LeafWeighting {
    Fraction, ///< The row's bootstrap count divided by the leaf's total, as in the smoother S.
    InBag,    ///< The weight is 1 if the row is in-bag, and 0 otherwise.
    Uniform,  ///< The weight is 1 for every row.
};

/// A tree pruned to at most `leafCount` leaves, with the list of rows in each leaf.
class LeafPartition {
public:
    LeafPartition(const Tree& tree, Index leafCount, const Vector& counts, const Matrix& responses);

    Index leafCount() const { return means_.cols(); }
    const RowId* getLeafIndices(Split split) const { return assignments_[split].leafIndices.data(); }

    /// Returns the rows of `split` in `leaf` in ascending order, including out-of-bag rows.
    std::span<const RowId> getLeafRows(Split split, Index leaf) const {
        const LeafAssignment& assignment = assignments_[split];
        return {assignment.rows.data() + assignment.leafOffsets[leaf],
                assignment.rows.data() + assignment.leafOffsets[leaf + 1]};
    }

    const double* getWeights(LeafWeighting weighting) const { return weights_.col(int(weighting)).data(); }

    /// Returns the number of pairs of a row of `split` and a training row that are in the same leaf.
    double getPairCount(Split split) const { return assignments_[split].pairCount; }

    /// For each row of `split`, adds `factor` × the mean response of its leaf to the corresponding column of `sums`.
    void addPredictions(Split split, double factor, Matrix& sums) const;

private:
    struct LeafAssignment {
        std::vector<RowId> leafIndices, leafOffsets, rows;
        double pairCount = 0;
    };

    PerSplit<LeafAssignment> assignments_;
    Eigen::MatrixX3d weights_;
    Matrix means_;
};

} // namespace gac
