#include "core/data/row_pool.h"

#include "core/base/format.h"
#include "core/data/sampling.h"
#include "core/math/statistics.h"

#include <cassert>
#include <numeric>

namespace gac {
namespace {

void imputeMedians(TrainTestMatrices& x) {
    std::vector<double> observedValues;
    for (Index j = 0; j < x.train.cols(); ++j) {
        throwIfCancelled();
        auto train = x.train.col(j).array(), test = x.test.col(j).array();
        if (!train.hasNaN() && !test.hasNaN())
            continue;
        observedValues.clear();
        std::ranges::copy_if(train, std::back_inserter(observedValues),
                             [](double value) { return !std::isnan(value); });
        // A feature without training values is uninformative, so its test values are set to 0.
        if (observedValues.empty())
            test.setZero();
        const double median = observedValues.empty() ? 0 : computeMedian(observedValues);
        train = train.isNaN().select(median, train);
        test = test.isNaN().select(median, test);
    }
}

} // namespace

class RowPool::RowSampler : public Sampler {
public:
    RowSampler(const RowPool& pool, Seed seed) : pool_(pool), seed_(seed) {}

    Dataset generateDataset(const Settings& settings) override {
        const DataShape shape = pool_.computeDimensions(settings);
        const bool usesFileOrder = pool_.testFileRowCount_ > 0 && !settings.hasKey(keys::trainRowCount);
        if (order_.empty() || pool_.splitter_.splitsByGroup())
            order_ = pool_.splitter_.orderRows(seed_, shape.trainRowCount, !usesFileOrder);

        // Test rows come from the end of `order_`, so that increasing `data.n` does not change them.
        std::vector<Index> testRows(order_.rbegin(), order_.rbegin() + shape.testRowCount);
        if (usesFileOrder)
            std::iota(testRows.begin(), testRows.end(), std::ssize(order_) - pool_.testFileRowCount_);
        Dataset data{.task = shape.task,
                     .trainGroups = pool_.splitter_.getGroups(std::span(order_).first(shape.trainRowCount))};
        gatherRows(data, Split::Train, std::span(order_).first(shape.trainRowCount), settings);
        gatherRows(data, Split::Test, testRows, settings);
        if (pool_.imputesMissingValues)
            imputeMedians(data.x);
        updateResponses(settings, data);
        return data;
    }

    void updateResponses(const Settings& settings, Dataset& data) override {
        // Label noise applies only to sampled class labels, not to regression targets or to the rows in `data.points`.
        if (pool_.classCount_ == 0 || settings.hasKey(keys::points))
            return;
        const Vector labels = pool_.responses_(std::span(order_).first(data.trainRowCount()));
        data.y.train =
            encodeClasses(applyLabelNoise(labels, pool_.classCount_, settings[keys::labelNoise], seed_, Split::Train),
                          pool_.classCount_);
    }

private:
    void gatherRows(Dataset& data, Split split, std::span<const Index> rows, const Settings& settings) const {
        // A block of `blockSize` rows stays in the CPU cache while it is transposed to column-major order.
        constexpr Index blockSize = 64;
        const Index rowCount = std::ssize(rows);
        data.x[split] = allocateMatrix(rowCount, pool_.getFeatureCount(settings));
        forEachBlockInParallel(rowCount, blockSize, [&](IndexRange block) {
            data.x[split].middleRows(block.start, block.size) =
                pool_.getFeatureRows(rows.subspan(block.start, block.size), settings);
        });
        data.y[split] = encodeClasses(pool_.responses_(rows), pool_.classCount_);
    }

    const RowPool& pool_;
    Seed seed_;
    std::vector<Index> order_;
};

void RowPool::configureSplit(const Settings& settings, std::vector<Index> groups) {
    assert(responses_.size() > 0);
    assert(groups.empty() || std::ssize(groups) == responses_.size());
    const bool isOrdered = settings.getValueOr(keys::split) == "ordered";
    hasGroups = !groups.empty();
    if (isOrdered && hasGroups && !std::is_sorted(groups.begin(), groups.end() - testFileRowCount_))
        throw InputError(DiagnosticCode::InvalidData,
                         formatText("{}: {}=ordered requires the rows of each group to be contiguous, but the groups "
                                    "of {} are interleaved; sort the file by group or unset {}",
                                    settings[keys::path], keys::split,
                                    settings.hasKey(keys::groupColumn)
                                        ? "data.group_column=" + settings[keys::groupColumn]
                                        : std::string("data.duplicates=group"),
                                    keys::split));
    if (isOrdered || hasGroups)
        revision = formatHex(computeStableHash(viewAsBytes(std::span(groups)), isOrdered ? 1 : 0));
    splitter_ = {responses_.size(), testFileRowCount_, isOrdered, std::move(groups)};
}

DataShape RowPool::computeDimensions(const Settings& settings) const {
    const Index totalRowCount = responses_.size();
    const bool hasTestFile = testFileRowCount_ > 0;
    DataShape shape{.featureCount = getFeatureCount(settings),
                    .outputCount = getOutputCount(classCount_),
                    .maxTrainRowCount = splitter_.getMaxTrainCount(),
                    .task = classCount_ > 0 ? TaskType::Classification : TaskType::Regression};
    if (shape.maxTrainRowCount < 2)
        throw InputError(DiagnosticCode::TooFewSamples,
                         formatText("{}: at least 2 training samples and 1 test sample are required, got {}{}",
                                    settings[keys::path], formatCount(totalRowCount - testFileRowCount_, "usable row"),
                                    splitter_.splitsByGroup() ? formatText(", of which the largest group has {}",
                                                                           totalRowCount - shape.maxTrainRowCount)
                                                              : std::string()));
    if (classCount_ == 0 && settings.getValueOr(keys::labelNoise) > 0)
        throw InputError(DiagnosticCode::ConflictingSettings,
                         formatText("{} = {} requires a classification target, but {} has a regression target",
                                    keys::labelNoise, settings.getValueOr(keys::labelNoise), settings[keys::path]));
    const Index defaultSplitRowCount = std::min<Index>(2 * totalRowCount / 3, 300);
    const Index defaultRowCount =
        hasTestFile ? shape.maxTrainRowCount : std::min(defaultSplitRowCount, shape.maxTrainRowCount);
    shape.trainRowCount = settings.getValueOr(keys::trainRowCount, defaultRowCount);
    if (shape.trainRowCount > shape.maxTrainRowCount)
        throw InputError(DiagnosticCode::LimitExceeded,
                         formatText("data.n = {} exceeds the limit of {} for {}, because {}", shape.trainRowCount,
                                    shape.maxTrainRowCount, settings[keys::path],
                                    hasTestFile ? "the file has no more usable rows"
                                    : hasGroups ? "the largest group is reserved for testing"
                                                : "one sample is reserved for testing"));
    const Index maxTestCount = splitter_.getMaxTestCount(shape.trainRowCount);
    const Index defaultTestCount =
        hasTestFile && !settings.hasKey(keys::trainRowCount) ? maxTestCount : shape.trainRowCount;
    shape.testRowCount = std::min(maxTestCount, settings.getValueOr(keys::testRowCount, defaultTestCount));
    return shape;
}

DataShape RowPool::getShape(const Settings& settings) const {
    DataShape shape = computeDimensions(settings);
    auto totalVariance = double(shape.featureCount);
    if (!settings[keys::standardize]) {
        std::vector<Index> sampleRows(std::min<Index>(responses_.size(), 32));
        for (Index i = 0; i < std::ssize(sampleRows); ++i)
            sampleRows[i] = i * responses_.size() / std::ssize(sampleRows);
        TrainTestMatrices sample{getFeatureRows(sampleRows, settings), Matrix(0, shape.featureCount)};
        imputeMedians(sample);
        totalVariance =
            (sample.train.rowwise() - sample.train.colwise().mean()).squaredNorm() / double(sampleRows.size());
    }
    shape.typicalDistance = totalVariance > 0 ? std::sqrt(2 * totalVariance) : 1;
    if (classCount_ == 0) {
        const Index stride = responses_.size() / 1000 + 1;
        const auto sample = responses_(Eigen::seq(0, responses_.size() - 1, stride)).array();
        shape.targetVariance = (sample - sample.mean()).square().mean();
    }
    return shape;
}

std::unique_ptr<Sampler> RowPool::makeSampler(Seed seed) const {
    return std::make_unique<RowSampler>(*this, seed);
}

} // namespace gac
