#include "core/data/row_splitter.h"

#include <cassert>
#include <numeric>

namespace gac {
namespace {

void shuffleIndices(std::span<Index> indices, RandomStream stream) {
    for (Index i = 0; i < std::ssize(indices); ++i)
        stream.sampleWithoutReplacement(indices, i);
}

} // namespace

RowSplitter::RowSplitter(Index rowCount, Index testFileRowCount, bool isOrdered, std::vector<Index> groups)
    : rowCount_(rowCount), testFileRowCount_(testFileRowCount), isOrdered_(isOrdered), groups_(std::move(groups)) {
    assert(testFileRowCount_ >= 0 && testFileRowCount_ <= rowCount_);
    assert(groups_.empty() || std::ssize(groups_) == rowCount_);
    if (!splitsByGroup())
        return;
    groupSizes_.resize(std::ranges::max(groups_) + 1);
    for (const Index group : groups_)
        ++groupSizes_[group];
    minGroupSize_ = std::ranges::min(groupSizes_);
    maxGroupSize_ = std::ranges::max(groupSizes_);
    groupSizeDivisor_ = std::reduce(groupSizes_.begin(), groupSizes_.end(), Index(0), std::gcd<Index, Index>);
}

Index RowSplitter::getMaxTrainCount() const {
    return rowCount_ - (testFileRowCount_ > 0 ? testFileRowCount_ : maxGroupSize_);
}

Index RowSplitter::getTrainPoolSize(Index trainCount) const {
    return isOrdered_ ? trainCount : std::min(std::max(trainCount, 2 * rowCount_ / 3), getMaxTrainCount());
}

Index RowSplitter::getMaxTestCount(Index trainCount) const {
    assert(trainCount <= getMaxTrainCount());
    if (!splitsByGroup())
        return testFileRowCount_ > 0 ? testFileRowCount_ : rowCount_ - trainCount;
    // In the worst case, the largest group is the last to be added to the training pool.
    const Index maxPoolSize =
        (getTrainPoolSize(trainCount) - 1) / groupSizeDivisor_ * groupSizeDivisor_ + maxGroupSize_;
    return std::max(rowCount_ - maxPoolSize, minGroupSize_);
}

std::vector<Index> RowSplitter::orderRows(Seed seed, Index trainCount, bool shuffles) const {
    assert(trainCount <= getMaxTrainCount());
    std::vector<Index> rows(rowCount_);
    std::iota(rows.begin(), rows.end(), 0);
    if (isOrdered_ || !shuffles)
        return rows;
    Index trainPoolSize = rowCount_ - testFileRowCount_;
    if (splitsByGroup()) {
        std::vector<Index> groupOrder(groupSizes_.size());
        std::iota(groupOrder.begin(), groupOrder.end(), 0);
        shuffleIndices(groupOrder, {seed, RandomStreamId::TrainOrder, 1});
        std::vector<bool> isTrainGroup(groupSizes_.size());
        trainPoolSize = 0;
        for (auto group = groupOrder.begin(); trainPoolSize < getTrainPoolSize(trainCount); ++group) {
            isTrainGroup[*group] = true;
            trainPoolSize += groupSizes_[*group];
        }
        std::ranges::stable_partition(rows, [&](Index row) { return bool(isTrainGroup[groups_[row]]); });
    }
    shuffleIndices(std::span(rows).first(trainPoolSize), {seed, RandomStreamId::TrainOrder});
    shuffleIndices(std::span(rows).subspan(trainPoolSize), {seed, RandomStreamId::TestOrder});
    return rows;
}

std::vector<Index> RowSplitter::getGroups(std::span<const Index> rows) const {
    std::vector<Index> groups;
    for (const Index row : rows.first(groups_.empty() ? 0 : rows.size()))
        groups.push_back(groups_[row]);
    return groups;
}

} // namespace gac
