#include "core/base/format.h"
#include "core/base/lazy.h"
#include "core/math/nearest_rows.h"
#include "core/models/family.h"
#include "core/models/fit.h"

#include <cassert>

namespace gac {
namespace keys {
constexpr SettingKey<Index> neighbors{"model.neighbors"};
} // namespace keys

namespace {

/// Caches neighbor rankings and response sums. Each ranking has at least `reservedNeighborCount` neighbors, so a sweep
/// sorts the distances only once.
class NeighborCache {
public:
    /// Returns the `depth` nearest training rows for each row of a split.
    using NeighborRankingFunction = std::function<NeighborRanking(Split, Index depth)>;

    NeighborCache(const Dataset& data, NeighborRankingFunction rankNeighbors)
        : data(data), rankNeighbors_(std::move(rankNeighbors)) {}

    const NeighborRanking& getRanking(Split split, Index neighborCount) {
        NeighborRanking& cachedRanking = rankings_[split];
        if (cachedRanking.rows() < std::min(data.trainRowCount(), neighborCount))
            cachedRanking =
                rankNeighbors_(split, std::min(data.trainRowCount(), std::max(neighborCount, reservedNeighborCount)));
        return cachedRanking;
    }

    /// Returns the sum of the `target` responses of the `neighborCount` nearest neighbors, with one column per sample
    /// in `split`. Extends the cached sums if `neighborCount` has not decreased.
    const Matrix& getResponseSums(ResponseKind target, Split split, Index neighborCount) {
        assert(neighborCount > 0 && neighborCount <= data.trainRowCount());
        const NeighborRanking& nearest = getRanking(split, neighborCount);
        const Matrix y = data.getResponses(target).train.transpose();
        ResponseSums& sums = sums_[target][split];
        if (sums.neighborCount == 0 || sums.neighborCount > neighborCount)
            sums = {Matrix::Zero(y.rows(), nearest.cols())};
        // Set `sums.neighborCount` to 0 during the update, so that cancellation leaves the cached sums marked invalid.
        const Index summedCount = std::exchange(sums.neighborCount, 0);
        forEachBlockInParallel(nearest.cols(), getColumnsPerTask(y.rows() * (neighborCount - summedCount)),
                               [&](IndexRange queries) {
                                   for (Index i = queries.start; i < queries.end(); ++i)
                                       for (Index k = summedCount; k < neighborCount; ++k)
                                           for (Index c = 0; c < y.rows(); ++c)
                                               sums.values(c, i) += y(c, nearest(k, i));
                               });
        sums.neighborCount = neighborCount;
        return sums.values;
    }

    void clearSums() { sums_ = {}; }

    const Dataset& data;
    Index reservedNeighborCount = 0;

private:
    struct ResponseSums {
        Matrix values;
        Index neighborCount = 0;
    };

    NeighborRankingFunction rankNeighbors_;
    PerSplit<NeighborRanking> rankings_;
    PerResponseKind<PerSplit<ResponseSums>> sums_;
};

/// The k-NN kernel. Each row has `neighborCount` ones, including the diagonal entry, so its alignment has a closed form
/// and needs no ranking.
class NeighborKernel : public KernelForm {
public:
    NeighborKernel(NeighborCache& neighborCache, Index neighborCount)
        : KernelForm(Mask::Ones(neighborCache.data.trainRowCount()), Structure::General), neighborCache_(neighborCache),
          neighborCount_(neighborCount) {}

    Matrix computeBlock(IndexRange rows, IndexRange cols) const override {
        const NeighborRanking& ranking = neighborCache_.getRanking(Split::Train, neighborCount_);
        Matrix entries = Matrix::Zero(rows.size, cols.size);
        for (Index i = 0; i < rows.size; ++i)
            for (const Index row : ranking.col(rows.start + i).head(neighborCount_))
                if (row >= cols.start && row < cols.end())
                    entries(i, row - cols.start) = 1;
        return entries;
    }

    double computeAlignment() const override { return double(rows() * (neighborCount_ - 1)); }
    double computeMisalignment() const override { return double(rows() * (rows() - neighborCount_)); }

private:
    NeighborCache& neighborCache_;
    Index neighborCount_;
};

class NeighborsFit : public Fit {
public:
    NeighborsFit(NeighborCache& neighborCache, Index neighborCount)
        : neighborCache_(neighborCache), neighborCount_(neighborCount), kernel_(neighborCache, neighborCount) {}

    const Matrix& getResiduals(ResponseKind target, Split split) override {
        return residuals_[target][split].get([&]() -> Matrix {
            const Matrix& sums = neighborCache_.getResponseSums(target, split, neighborCount_);
            return neighborCache_.data.getResponses(target)[split] - sums.transpose() / double(neighborCount_);
        });
    }

    const KernelForm& getKernel() override { return kernel_; }
    double computeSmootherTrace() override { return double(kernel_.rows()) / double(neighborCount_); }
    double computeTestSmootherSquaredNorm() override {
        return double(neighborCache_.data.x.test.rows()) / double(neighborCount_);
    }

private:
    NeighborCache& neighborCache_;
    Index neighborCount_;
    NeighborKernel kernel_;
    PerResponseKind<PerSplit<Lazy<Matrix>>> residuals_;
};

/// Returns `fullRanking` restricted to the first `rowCount` training rows, or nullopt if fewer than `depth` neighbors
/// remain for any of the first `queryCount` queries.
std::optional<NeighborRanking> restrictRankingToPrefix(const NeighborRanking& fullRanking, Index rowCount,
                                                       Index queryCount, Index depth) {
    NeighborRanking ranking(depth, queryCount);
    for (Index query = 0; query < queryCount; ++query) {
        Index foundCount = 0;
        for (Index k = 0; k < fullRanking.rows() && foundCount < depth; ++k) {
            ranking(foundCount, query) = fullRanking(k, query);
            foundCount += fullRanking(k, query) < rowCount ? 1 : 0;
        }
        if (foundCount < depth)
            return std::nullopt;
    }
    return ranking;
}

class NeighborsFitter : public Fitter {
public:
    explicit NeighborsFitter(const Dataset& data)
        : fullCache_(data, [&data](Split split, Index depth) { return findNearestRows(data.x, split, depth); }) {}

    std::unique_ptr<Fit> fit(const Settings& settings, const RecordingOptions&) override {
        return makeFit(fullCache_, settings);
    }

    std::unique_ptr<Fit> fitOnSampleSizePath(const Settings& settings, const std::vector<double>&,
                                             const Dataset& prefixData) override {
        prefixCache_.emplace(prefixData, [this, &prefixData](Split split, Index depth) {
            // A full ranking of 5 × `depth` + 70 neighbors suffices with high probability if `prefixData` has at least
            // a quarter of the rows. For a shorter prefix, the fallback to findNearestRows() scans less than a quarter
            // of the training rows.
            const NeighborRanking& ranking =
                fullCache_.getRanking(split, 5 * std::max(depth, fullCache_.reservedNeighborCount) + 70);
            if (auto filtered =
                    restrictRankingToPrefix(ranking, prefixData.trainRowCount(), prefixData.x[split].rows(), depth))
                return *std::move(filtered);
            return findNearestRows(takeFirstRows(fullCache_.data.x, prefixData.rowCounts()), split, depth);
        });
        return makeFit(*prefixCache_, settings);
    }

    void reserveCapacity(const Settings& largestSettings) override {
        fullCache_.reservedNeighborCount = largestSettings[keys::neighbors];
    }
    void invalidateResponses() override { fullCache_.clearSums(); }

private:
    static std::unique_ptr<Fit> makeFit(NeighborCache& neighborCache, const Settings& settings) {
        const Index neighborCount = settings[keys::neighbors], rowCount = neighborCache.data.trainRowCount();
        if (neighborCount > rowCount)
            throw MeasureUnavailableError(DiagnosticCode::TooFewSamples,
                                          formatText("{} = {} exceeds the training sample count of {}", keys::neighbors,
                                                     neighborCount, rowCount));
        return std::make_unique<NeighborsFit>(neighborCache, neighborCount);
    }

    NeighborCache fullCache_;
    std::optional<NeighborCache> prefixCache_;
};

FitCost estimateNeighborsCost(const Settings& settings, const DataShape& shape, FitRequirements requirements) {
    const auto n = double(shape.trainRowCount), queryCount = n + double(shape.testRowCount);
    const double depth = std::min(n, double(settings[keys::neighbors]));
    const FitCost rankingCost{queryCount * n * (2e-9 + 2e-11 * double(shape.featureCount)),
                              4 * queryCount * depth + (4096 + 8 * double(shape.featureCount)) * n};
    return estimateSpectrumCost(1.5 * n, requirements) + (requirements.needsSolution ? rankingCost : FitCost());
}

std::optional<TheoreticalValue> computeNeighborsComplexity(const Settings& settings, const DataShape& shape,
                                                           std::string_view) {
    const auto neighborCount = double(settings[keys::neighbors]);
    if (neighborCount > double(shape.trainRowCount))
        return std::nullopt;
    return TheoreticalValue{1 - (neighborCount - 1) / double(shape.trainRowCount - 1), "Exact GAC"};
}

} // namespace

extern const ModelFamily neighborsFamily{
    .key = "knn",
    .label = "Nearest neighbors",
    .formula = "K = 1 on a sample's κ nearest neighbors, else 0",
    .help = "Predicts the mean target of the κ nearest training samples. Ties are resolved in favor of the query "
            "sample, then by sample order. GAC is exactly 1 − (κ − 1)/(n − 1).",
    .parameters = {{.key = keys::neighbors,
                    .label = "Neighbors",
                    .singularLabel = "neighbor",
                    .defaultValue = 5.0,
                    .domain = {1, 1e8},
                    .slider = makeLogSlider(1, 100),
                    .help = "The number of nearest training samples that each prediction averages, κ.",
                    .theoreticalTrend =
                        TheoreticalTrend{TrendDirection::Decreasing, TheoreticalTrend::Scope::EveryDataset},
                    .suggestRange = [](const DataShape& shape) { return Interval{1, double(shape.trainRowCount)}; }}},
    .capacityKey = keys::neighbors,
    .capabilities = {.hasSmoother = true,
                     .isLinearSmoother = true,
                     .hasSampleSizePath = true,
                     .supportsInputScale = true},
    .dataTrends = {{keys::trainRowCount, {TrendDirection::Increasing, TheoreticalTrend::Scope::EveryDataset}}},
    .makeFitter = createFitter<NeighborsFitter>,
    .estimateCost = estimateNeighborsCost,
    .getIncrementalKeys = [](const Settings&) { return StringList{keys::neighbors}; },
    .computeExpectedComplexity = computeNeighborsComplexity,
};

} // namespace gac
