#include "core/models/trees/partition.h"

#include <cassert>
#include <numeric>

namespace gac {

LeafPartition::LeafPartition(const Tree& tree, Index leafCount, const Vector& counts, const Matrix& responses)
    : weights_(counts.size(), 3), means_(responses.cols(), std::min(leafCount, tree.leafCount())) {
    assert(leafCount > 0);
    assert(counts.size() == responses.rows() && counts.size() == std::ssize(tree.leafIndices.train));
    leafCount = means_.cols();
    std::vector<RowId> ancestors(tree.leafCount());
    for (RowId leaf = 0; leaf < tree.leafCount(); ++leaf)
        ancestors[leaf] = leaf < leafCount ? leaf : ancestors[tree.parents[leaf]];

    for (const Split split : {Split::Train, Split::Test}) {
        LeafAssignment& assignment = assignments_[split];
        assignment.leafIndices = tree.leafIndices[split];
        assignment.leafOffsets.resize(leafCount + 1);
        assignment.rows.resize(assignment.leafIndices.size());
        for (RowId& leaf : assignment.leafIndices) {
            leaf = ancestors[leaf];
            ++assignment.leafOffsets[leaf];
        }
        std::inclusive_scan(assignment.leafOffsets.begin(), assignment.leafOffsets.end(),
                            assignment.leafOffsets.begin());
        for (auto row = RowId(assignment.leafIndices.size()); row-- > 0;)
            assignment.rows[--assignment.leafOffsets[assignment.leafIndices[row]]] = row;
        for (Index leaf = 0; leaf < leafCount; ++leaf)
            assignment.pairCount += double(getLeafRows(split, leaf).size() * getLeafRows(Split::Train, leaf).size());
    }

    for (Index leaf = 0; leaf < leafCount; ++leaf) {
        const auto rows = getLeafRows(Split::Train, leaf);
        double inBagCount = 0;
        RowId referenceRow = 0;
        for (const RowId row : rows) {
            inBagCount += counts[row];
            referenceRow = counts[row] > 0 ? row : referenceRow;
        }
        for (const RowId row : rows) {
            weights_(row, Index(LeafWeighting::Fraction)) = counts[row] / inBagCount;
            weights_(row, Index(LeafWeighting::InBag)) = counts[row] > 0 ? 1 : 0;
            weights_(row, Index(LeafWeighting::Uniform)) = 1;
        }
        for (Index c = 0; c < means_.rows(); ++c) {
            // Sum the responses relative to `referenceRow`, so that a leaf with equal responses predicts that value
            // exactly.
            double offset = 0;
            for (const RowId row : rows)
                offset += counts[row] * (responses(row, c) - responses(referenceRow, c));
            means_(c, leaf) = responses(referenceRow, c) + offset / inBagCount;
        }
    }
}

void LeafPartition::addPredictions(Split split, double factor, Matrix& sums) const {
    assert(sums.rows() == means_.rows() && sums.cols() == std::ssize(assignments_[split].leafIndices));
    const RowId* leafIndices = getLeafIndices(split);
    for (Index row = 0; row < sums.cols(); ++row)
        for (Index c = 0; c < sums.rows(); ++c)
            sums(c, row) += factor * means_(c, leafIndices[row]);
}

} // namespace gac
