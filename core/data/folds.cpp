#include "core/data/folds.h"

#include "core/base/format.h"
#include "core/data/sampling.h"

#include <cassert>
#include <numeric>

namespace gac {
namespace {

constexpr Index maxFoldCount = 5;

std::vector<Index> makeIndexRange(Index begin, Index end) {
    assert(begin <= end);
    std::vector<Index> indices(end - begin);
    std::iota(indices.begin(), indices.end(), begin);
    return indices;
}

std::vector<Index> makePermutation(Index size, Seed seed) {
    std::vector<Index> indices = makeIndexRange(0, size);
    RandomStream stream(seed, RandomStreamId::Folds);
    for (Index i = 0; i < size; ++i)
        stream.sampleWithoutReplacement(std::span(indices), i);
    return indices;
}

} // namespace

class CrossValidationSource::FoldSampler : public Sampler {
public:
    FoldSampler(const Dataset& data, const FoldRows& rows) : data_(data), rows_(rows) {}

    Dataset generateDataset(const Settings&) override {
        Dataset fold{.task = data_.task};
        for (const Split split : {Split::Train, Split::Test}) {
            fold.x[split] = data_.x.train(rows_[split], Eigen::indexing::all);
            fold.y[split] = data_.y.train(rows_[split], Eigen::indexing::all);
        }
        return fold;
    }

private:
    const Dataset& data_;
    const FoldRows& rows_;
};

CrossValidationSource::CrossValidationSource(const DataSource& source, const Settings& settings, Seed seed)
    : data_(sampleDataset(*source.makeSampler(seed), settings.copyWithOverrides({{keys::testRowCount, 1.0}}), seed)),
      shape_(computeDataShape(source, settings)) {
    memoryReservation.emplace(8.0 * double(data_.x.train.size()));
    // `data.points` replaces the sampled rows, so their group indices do not apply.
    if (settings.hasKey(keys::points))
        data_.trainGroups.clear();
    if (settings.getValueOr(keys::split) == "ordered")
        makeOrderedFolds();
    else if (!data_.trainGroups.empty())
        makeGroupFolds(seed);
    else
        makeRandomFolds(seed);
    std::erase_if(folds_, [](const FoldRows& rows) { return rows.train.size() < 2 || rows.test.empty(); });
    if (folds_.empty())
        throw InputError(
            DiagnosticCode::TooFewSamples,
            formatText("cross-validation requires a fold with at least 2 training samples and 1 validation "
                       "sample, got {} samples in {} groups; increase {} or choose a different {}",
                       data_.trainRowCount(),
                       std::set<Index>(data_.trainGroups.begin(), data_.trainGroups.end()).size(), keys::trainRowCount,
                       keys::groupColumn));
    folds_.resize(std::clamp<std::size_t>(sufficientValidationRowCount / folds_[0].test.size(), 1, folds_.size()));
    shape_.testRowCount = shape_.trainRowCount;
    for (const FoldRows& rows : folds_) {
        shape_.trainRowCount = std::min(shape_.trainRowCount, std::ssize(rows.train));
        shape_.testRowCount = std::min(shape_.testRowCount, std::ssize(rows.test));
    }
}

// Assigns the training rows to folds in random order. The shuffle is required because, with a separate test file, the
// rows are in file order and may be sorted by class.
void CrossValidationSource::makeRandomFolds(Seed seed) {
    const std::vector<Index> order = makePermutation(data_.trainRowCount(), seed);
    const Index foldSize = std::max<Index>(data_.trainRowCount() / maxFoldCount, 1);
    folds_.resize(maxFoldCount);
    for (Index fold = 0; fold < maxFoldCount; ++fold)
        for (Index i = 0; i < data_.trainRowCount(); ++i)
            folds_[fold][i / foldSize == fold ? Split::Test : Split::Train].push_back(order[i]);
}

// Assigns each group, in an order determined by `seed`, to the fold with the minimum row count so far.
void CrossValidationSource::makeGroupFolds(Seed seed) {
    assert(std::ssize(data_.trainGroups) == data_.trainRowCount());
    const std::vector<Index>& groups = data_.trainGroups;
    std::vector<Index> groupSizes(std::ranges::max(groups) + 1), groupFolds(groupSizes.size());
    for (const Index group : groups)
        ++groupSizes[group];
    std::array<Index, maxFoldCount> foldSizes{};
    for (const Index group : makePermutation(std::ssize(groupSizes), seed)) {
        groupFolds[group] = std::ranges::min_element(foldSizes) - foldSizes.begin();
        foldSizes[groupFolds[group]] += groupSizes[group];
    }
    folds_.resize(maxFoldCount);
    for (Index fold = 0; fold < maxFoldCount; ++fold)
        for (Index row = 0; row < data_.trainRowCount(); ++row)
            folds_[fold][groupFolds[groups[row]] == fold ? Split::Test : Split::Train].push_back(row);
}

// Creates up to `maxFoldCount` folds, each validated on a block of 1 / (2 × `maxFoldCount`) of the training rows,
// starting from the end. A block that would divide a group is extended back to the first row of that group.
void CrossValidationSource::makeOrderedFolds() {
    assert(data_.trainGroups.empty() || std::ssize(data_.trainGroups) == data_.trainRowCount());
    const std::vector<Index>& groups = data_.trainGroups;
    const Index blockSize = std::max<Index>(data_.trainRowCount() / (2 * maxFoldCount), 1);
    for (Index end = data_.trainRowCount(); std::ssize(folds_) < maxFoldCount && end > blockSize;) {
        Index begin = end - blockSize;
        while (!groups.empty() && begin > 0 && groups[begin - 1] == groups[begin])
            --begin;
        folds_.push_back({makeIndexRange(0, begin), makeIndexRange(begin, end)});
        end = begin;
    }
}

Index CrossValidationSource::getValidationRowCount() const {
    Index rowCount = 0;
    for (const FoldRows& rows : folds_)
        rowCount += std::ssize(rows.test);
    return rowCount;
}

std::unique_ptr<Sampler> CrossValidationSource::makeSampler(Seed seed) const {
    return std::make_unique<FoldSampler>(data_, folds_.at(std::uint64_t(seed) - std::uint64_t(data_.seed)));
}

} // namespace gac
