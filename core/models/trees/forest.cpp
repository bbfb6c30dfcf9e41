#include "core/models/family.h"
#include "core/models/fit.h"
#include "core/models/trees/leaf_kernel.h"

namespace gac {
namespace keys {
constexpr SettingKey<Index> maxLeaves{"model.max_leaves"}, trees{"model.trees"};
constexpr SettingKey<bool> bootstrap{"model.bootstrap"};
constexpr SettingKey<std::string> maxFeatures{"model.max_features"}, forestKernel{"model.kernel"};
} // namespace keys

namespace {

struct ForestSize {
    Index treeCount = 0, leafCount = 0;
};

/// Caches the trees for one response matrix. Each tree is grown once, and pruned if a fit requests a smaller
/// `leafCount`.
class TreeCache {
public:
    struct Config {
        bool bootstrap, usesAllFeatures;
        bool operator==(const Config&) const = default;
    };

    TreeCache(const RankedFeatures& features, const Matrix& responses, Seed seed, Config config)
        : config(config), features_(features), responses_(responses), seed_(seed) {}

    std::vector<const LeafPartition*> getPartitions(ForestSize size, ForestSize expected) {
        const auto [treeCount, leafCount] = size;
        constexpr Index minRowsPerThread = 2000; // Growing a tree on 2000 rows takes at least 0.25 ms.
        // Use idle threads to grow up to `expected.treeCount` trees, which later fits will request.
        const bool shouldPrefetch = treeCount > std::ssize(entries_) && responses_.rows() > minRowsPerThread;
        const Index prefetchCount =
            shouldPrefetch ? std::min(expected.treeCount, std::ssize(entries_) + 1 + getIdleThreadCount()) : 0;
        const Index requiredCount = std::max(treeCount, prefetchCount);
        entries_.resize(std::max<std::size_t>(entries_.size(), requiredCount));
        std::vector<Index> staleIndices;
        for (Index t = 0; t < requiredCount; ++t)
            if (!entries_[t].isPrunedTo(leafCount))
                staleIndices.push_back(t);
        if (config.usesAllFeatures)
            features_.getPresortedRows();
        forEachBlockInParallel(std::ssize(staleIndices), 1 + minRowsPerThread / responses_.rows(),
                               [&](IndexRange range) {
                                   for (Index i = range.start; i < range.end(); ++i)
                                       updateCacheEntry(staleIndices[i], leafCount, expected.leafCount);
                               });

        std::vector<const LeafPartition*> result(treeCount);
        for (Index t = 0; t < treeCount; ++t)
            result[t] = entries_[t].partition.get();
        return result;
    }

    const Config config;

private:
    struct CacheEntry {
        Vector counts;
        Tree tree;
        Index leafLimit = 0;
        std::unique_ptr<LeafPartition> partition;

        bool canPruneTo(Index leafCount) const { return leafCount <= leafLimit || tree.leafCount() < leafLimit; }
        bool isPrunedTo(Index leafCount) const {
            return canPruneTo(leafCount) && partition->leafCount() == std::min(leafCount, tree.leafCount());
        }
    };

    void updateCacheEntry(Index t, Index leafCount, Index expectedLeafCount) {
        CacheEntry& entry = entries_[t];
        if (entry.counts.size() == 0)
            entry.counts = drawBootstrapCounts(t);
        if (!entry.canPruneTo(leafCount)) {
            entry.leafLimit = std::max(leafCount, expectedLeafCount);
            const auto sqrtFeatureCount = Index(std::sqrt(double(features_.x.train.cols())));
            const TreeLimits limits{.maxLeaves = entry.leafLimit,
                                    .maxFeatures = config.usesAllFeatures ? TreeLimits::unlimited : sqrtFeatureCount};
            entry.tree =
                growTree(features_, responses_, entry.counts, limits, {seed_, RandomStreamId::SplitColumns, t});
        }
        entry.partition = std::make_unique<LeafPartition>(entry.tree, leafCount, entry.counts, responses_);
    }

    Vector drawBootstrapCounts(Index t) const {
        const Index rowCount = responses_.rows();
        Vector counts = Vector::Constant(rowCount, config.bootstrap ? 0 : 1);
        RandomStream stream(seed_, RandomStreamId::Bootstrap, t);
        for (Index draw = 0; config.bootstrap && draw < rowCount; ++draw)
            ++counts[stream.generateIndex(rowCount)];
        return counts;
    }

    const RankedFeatures& features_;
    const Matrix& responses_;
    Seed seed_;
    std::vector<CacheEntry> entries_;
};

class ForestFit : public Fit {
public:
    using TreeProvider = std::function<std::vector<const LeafPartition*>(ResponseKind)>;

    ForestFit(const Dataset& data, TreeProvider provideTrees, LeafWeighting weighting)
        : data_(data), provideTrees_(std::move(provideTrees)), weighting_(weighting) {}

    const Matrix& getResiduals(ResponseKind target, Split split) override {
        return residuals_[target][split].get([&] {
            const Matrix& y = data_.getResponses(target)[split];
            // Sum the per-tree residuals, so that an interpolating fit has residuals of exactly 0.
            const Matrix transposedResponses = y.transpose();
            Matrix sum = Matrix::Zero(y.cols(), y.rows()), treeResiduals;
            for (const LeafPartition* tree : getTrees(target)) {
                throwIfCancelled();
                treeResiduals = transposedResponses;
                tree->addPredictions(split, -1, treeResiduals);
                sum += treeResiduals;
            }
            return Matrix(sum.transpose() / double(getTrees(target).size()));
        });
    }

    const KernelForm& getKernel() override {
        return kernel_.get([&] { return LeafKernel(makeLeafMatrix(weighting_)); });
    }

    double computeSmootherTrace() override { return makeLeafMatrix(LeafWeighting::Fraction).computeDiagonal().sum(); }

    double computeTestSmootherSquaredNorm() override {
        return makeLeafMatrix(LeafWeighting::Fraction)
            .computeSquareSum(Split::Test, Vector::Ones(data_.x.test.rows()), Vector::Ones(data_.trainRowCount()));
    }

private:
    const std::vector<const LeafPartition*>& getTrees(ResponseKind target) const {
        return trees_[target].get([&] { return provideTrees_(target); });
    }

    LeafMatrix makeLeafMatrix(LeafWeighting weighting) const {
        return {getTrees(ResponseKind::Observed), weighting, data_.trainRowCount()};
    }

    const Dataset& data_;
    TreeProvider provideTrees_;
    LeafWeighting weighting_;
    PerResponseKind<Lazy<std::vector<const LeafPartition*>>> trees_;
    PerResponseKind<PerSplit<Lazy<Matrix>>> residuals_;
    Lazy<LeafKernel> kernel_;
};

LeafWeighting parseLeafWeighting(const std::string& kernel) {
    if (kernel == "shared_leaf")
        return LeafWeighting::Uniform;
    return kernel == "weights" ? LeafWeighting::Fraction : LeafWeighting::InBag;
}

ForestSize getForestSize(const Settings& settings) {
    return {settings.getValueOr(keys::trees, 1), settings.getValueOr(keys::maxLeaves, TreeLimits::unlimited)};
}

/// The settings of a forest. The defaults for missing keys specify a single decision tree.
struct ForestOptions {
    explicit ForestOptions(const Settings& settings)
        : size(getForestSize(settings)), bootstrap(settings.getValueOr(keys::bootstrap, false)),
          usesAllFeatures(settings.getValueOr(keys::maxFeatures, "all") == "all"),
          weighting(parseLeafWeighting(settings.getValueOr(keys::forestKernel, "shared_leaf"))) {}

    ForestSize size;
    bool bootstrap, usesAllFeatures;
    LeafWeighting weighting;
};

class ForestFitter : public Fitter {
public:
    explicit ForestFitter(const Dataset& data) : data_(data), features_(data.x) {}

    std::unique_ptr<Fit> fit(const Settings& settings, const RecordingOptions&) override {
        const ForestOptions options(settings);
        const TreeCache::Config config{options.bootstrap, options.usesAllFeatures || data_.featureCount() == 1};
        const auto provideTrees = [=, this](ResponseKind target) {
            auto& cache = caches_[target];
            if (!cache || cache->config != config)
                cache = std::make_unique<TreeCache>(features_, data_.getResponses(target).train, data_.seed, config);
            return cache->getPartitions(options.size, expectedSize_);
        };
        return std::make_unique<ForestFit>(data_, provideTrees, options.weighting);
    }

    void reserveCapacity(const Settings& last) override { expectedSize_ = getForestSize(last); }
    void invalidateResponses() override { caches_ = {}; }

private:
    const Dataset& data_;
    RankedFeatures features_;
    ForestSize expectedSize_;
    PerResponseKind<std::unique_ptr<TreeCache>> caches_;
};

FitCost estimateForestCost(const Settings& settings, const DataShape& shape, FitRequirements requirements) {
    const auto n = double(shape.trainRowCount), rowCount = n + double(shape.testRowCount),
               featureCount = double(shape.featureCount);
    const ForestOptions options(settings);
    const double treeCount = double(options.size.treeCount),
                 splitFeatureCount = options.usesAllFeatures ? featureCount : std::sqrt(featureCount);
    const FitCost growthCost{treeCount * (2e-8 * rowCount + 1e-9 * n * splitFeatureCount * std::log2(n)),
                             treeCount * 64 * rowCount + 12 * n * featureCount};
    return growthCost + (treeCount > 1 ? estimateSpectrumCost(1.5 * n, requirements) : FitCost());
}

/// Returns whether `model.kernel` in `settings` is shared_leaf. With bootstrapping and the weights or proximity kernel,
/// the expected GAC is not monotone in `model.trees`.
bool usesSharedLeafKernel(const Settings& settings) {
    return settings[keys::forestKernel] == "shared_leaf";
}

Parameter makeMaxLeavesParameter(std::optional<TheoreticalTrend> trend) {
    return {
        .key = keys::maxLeaves,
        .label = "Leaves",
        .singularLabel = "leaf",
        .unsetDescription = "no limit",
        .domain = {1, 1e9},
        .slider = makeLogSlider(2, 200),
        .help = "The maximum number of leaves per tree. Trees are grown best-first.",
        .theoreticalTrend = trend,
        .suggestRange = [](const DataShape& shape) { return Interval{2, std::max(4.0, double(shape.trainRowCount))}; },
        .suggestValue = [](const DataShape& shape) { return std::ceil(std::sqrt(double(shape.trainRowCount))); }};
}

ModelFamily makeTreeBasedFamily(ModelFamily family) {
    family.capacityKey = keys::maxLeaves;
    family.capabilities.hasSmoother = family.capabilities.supportsInputScale = true;
    family.makeFitter = createFitter<ForestFitter>;
    family.estimateCost = estimateForestCost;
    family.getIncrementalKeys = [](const Settings&) { return StringList{keys::maxLeaves, keys::trees}; };
    return family;
}

} // namespace

extern const ModelFamily treeFamily = makeTreeBasedFamily({
    .key = "tree",
    .label = "Decision tree",
    .formula = "K = 1 within a leaf, else 0",
    .help = "CART on squared error, summed over outputs. Samples at or below the midpoint threshold go to the left "
            "child, and a node whose targets are all equal is never split. Every split increases GAC.",
    .parameters = {makeMaxLeavesParameter(
        TheoreticalTrend{TrendDirection::Increasing, TheoreticalTrend::Scope::EveryDataset})},
});

extern const ModelFamily forestFamily = makeTreeBasedFamily({
    .key = "forest",
    .label = "Random forest",
    .formula = "S = mean over trees of (in-bag count / in-bag leaf size)",
    .help = "The mean of many randomized trees. On average, GAC increases and the test error decreases with the number "
            "of trees.",
    .parameters = {makeMaxLeavesParameter(std::nullopt),
                   {.key = keys::trees,
                    .label = "Trees",
                    .singularLabel = "tree",
                    .defaultValue = 20.0,
                    .domain = {1, 1e5},
                    .slider = makeLogSlider(1, 100),
                    .help = "The number of trees. Increasing it leaves the existing trees unchanged.",
                    .theoreticalTrend = TheoreticalTrend{TrendDirection::Increasing,
                                                         TheoreticalTrend::Scope::InExpectation, usesSharedLeafKernel}},
                   {.key = keys::bootstrap,
                    .label = "Bootstrap",
                    .defaultValue = true,
                    .help = "Grow each tree on samples drawn with replacement."},
                   {.key = keys::maxFeatures,
                    .label = "Max features",
                    .defaultValue = "all",
                    .choices = {"all", "sqrt"},
                    .choiceLabels = {"All", "Square root"},
                    .help = "The features considered at each split: all, or √d random features, and more if none of "
                            "those gives a valid split."},
                   {.key = keys::forestKernel,
                    .label = "Kernel",
                    .defaultValue = "shared_leaf",
                    .choices = {"shared_leaf", "weights", "proximity"},
                    .choiceLabels = {"Shared leaves", "Smoother weights", "Proximity"},
                    .help = "shared_leaf is the fraction of trees in which samples i and j are in the same leaf, so "
                            "GAC lies in [0, 1]. The paper's two kernels can give a negative GAC with bootstrapping: "
                            "weights is the smoother S, and proximity counts only the trees in which j is in-bag."}},
    .capabilities = {.isFitParallel = true},
    .comparisonSettings = {{keys::trees, 100.0}},
});

} // namespace gac
