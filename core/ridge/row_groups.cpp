#include "core/ridge/row_groups.h"

#include <bit>
#include <numeric>

namespace gac {

RowGroups::RowGroups(const MatrixView& inputs) : groupIndices_(inputs.rows()) {
    std::vector<std::uint64_t> hashes(inputs.rows());
    for (Index j = 0; j < inputs.cols(); ++j) {
        throwIfCancelled();
        for (Index i = 0; i < inputs.rows(); ++i) // Adding 0.0 normalizes −0 to +0.
            hashes[i] =
                (std::rotl(hashes[i], 29) ^ std::bit_cast<std::uint64_t>(inputs(i, j) + 0.0)) * 0x9e3779b97f4a7c15;
    }
    // An open-addressing hash table with linear probing stores each group's first row.
    const auto bitCount = int(std::bit_width(2 * hashes.size()));
    std::vector<Index> hashTable(std::size_t(1) << bitCount, -1);
    for (Index row = 0; row < inputs.rows(); ++row) {
        const auto isCollision = [&](Index firstRow) {
            return firstRow >= 0 && (hashes[firstRow] != hashes[row] || inputs.row(firstRow) != inputs.row(row));
        };
        std::size_t slot = hashes[row] >> (64 - bitCount);
        while (isCollision(hashTable[slot]))
            slot = (slot + 1) & (hashTable.size() - 1);
        groupIndices_[row] = hashTable[slot] < 0 ? size() : groupIndices_[hashTable[slot]];
        if (hashTable[slot] < 0)
            hashTable[slot] = firstRows_.emplace_back(row);
    }
    groupSizes_.setZero(size());
    for (const Index group : groupIndices_)
        ++groupSizes_[group];
}

RowGroups::RowGroups(Index rowCount) : firstRows_(rowCount), groupSizes_(Vector::Ones(rowCount)) {
    std::iota(firstRows_.begin(), firstRows_.end(), 0);
    groupIndices_ = firstRows_;
}

} // namespace gac
