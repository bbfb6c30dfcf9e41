#include "core/models/trees/ranked_features.h"

#include <bit>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <numeric>

namespace gac {

RankedFeatures::RankedFeatures(const TrainTestMatrices& x)
    : x(x), ranks_(x.train.rows(), x.train.cols()), distinctCounts_(x.train.cols()) {
    // Quantized features such as pixels repeat values, so sort only the distinct values of each column. A direct-mapped
    // hash table with 2^`hashBits` slots removes duplicates, and those that it misses because of collisions are merged
    // after the sort.
    constexpr int maxHashBits = 12;
    const int hashBits = std::min<int>(maxHashBits, std::bit_width(std::size_t(ranks_.rows())));
    forEachBlockInParallel(ranks_.cols(), getColumnsPerCacheBlock(ranks_.rows()), [&](IndexRange columnBlock) {
        std::vector<std::pair<double, RowId>> candidates;
        std::vector<RowId> slots, candidateRanks;
        for (Index column = columnBlock.start; column < columnBlock.end(); ++column) {
            candidates.clear();
            slots.assign(std::size_t(1) << hashBits, -1);
            for (Index row = 0; row < ranks_.rows(); ++row) {
                const double value = x.train(row, column);
                RowId& slot = slots[(std::bit_cast<std::uint64_t>(value) * 0x9e3779b97f4a7c15) >> (64 - hashBits)];
                if (slot < 0 || candidates[slot].first != value) {
                    slot = RowId(candidates.size());
                    candidates.emplace_back(value, slot);
                }
                ranks_(row, column) = slot;
            }
            boost::sort::pdqsort_branchless(candidates.begin(), candidates.end(),
                                            [](const auto& a, const auto& b) { return a.first < b.first; });
            candidateRanks.resize(candidates.size());
            RowId rank = 0;
            for (std::size_t i = 0; i < candidates.size(); ++i) {
                rank += i > 0 && candidates[i].first != candidates[i - 1].first;
                candidateRanks[candidates[i].second] = rank;
            }
            distinctCounts_[column] = rank + 1;
            for (RowId& entry : ranks_.col(column))
                entry = candidateRanks[entry];
        }
    });
}

bool RankedFeatures::sortRows(Index column, std::span<const RowId> rows, RowId* sorted,
                              std::vector<std::uint64_t>& scratch) const {
    const RowId* rowRanks = getRanks(column);
    if (std::ranges::all_of(rows, [&](RowId row) { return rowRanks[row] == rowRanks[rows[0]]; }))
        return false;
    if (distinctCounts_[column] > 12 * std::ssize(rows)) {
        scratch.resize(rows.size());
        for (std::size_t i = 0; i < rows.size(); ++i)
            scratch[i] = std::uint64_t(rowRanks[rows[i]]) << 32 | i;
        boost::sort::pdqsort_branchless(scratch.begin(), scratch.end());
        std::ranges::transform(scratch, sorted, [&](std::uint64_t key) { return rows[std::uint32_t(key)]; });
        return true;
    }
    scratch.assign(distinctCounts_[column], 0);
    for (const RowId row : rows)
        ++scratch[rowRanks[row]];
    std::exclusive_scan(scratch.begin(), scratch.end(), scratch.begin(), std::uint64_t(0));
    for (const RowId row : rows)
        sorted[scratch[rowRanks[row]]++] = row;
    return true;
}

const MatrixX<RowId>& RankedFeatures::getPresortedRows() const {
    return presorted_.get([&] {
        std::vector<RowId> rows(ranks_.rows());
        std::iota(rows.begin(), rows.end(), 0);
        MatrixX<RowId> order(ranks_.rows(), ranks_.cols());
        forEachBlockInParallel(ranks_.cols(), getColumnsPerCacheBlock(ranks_.rows()), [&](IndexRange columnBlock) {
            std::vector<std::uint64_t> scratch;
            for (Index column = columnBlock.start; column < columnBlock.end(); ++column)
                if (!sortRows(column, rows, order.col(column).data(), scratch))
                    std::ranges::copy(rows, order.col(column).data());
        });
        return order;
    });
}

} // namespace gac
