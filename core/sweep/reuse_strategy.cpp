#include "core/sweep/reuse_strategy.h"

#include "core/data/sampling.h"

namespace gac {
namespace {

// The cost of each kind of shared computation, as a multiple of the cost of one fit. A reuse strategy is chosen only if
// the mean number of points per group exceeds its cost.
constexpr double ridgePathCostInFits = 5, rowsPathCostInFits = 2, allTestRowsCostInFits = 1;

std::vector<double> getPointValues(const SweepPoint& point, const StringList& keys) {
    std::vector<double> values;
    for (const std::string& key : keys)
        values.push_back(point.settings.getNumberOr(key, HUGE_VAL));
    return values;
}

/// Returns the point indices in groups whose settings differ only in `keys`. Groups are ordered by their first point.
std::vector<std::vector<int>> groupPointsByKeys(const SweepPlan& plan, const StringList& keys) {
    StringList otherKeys = getSweptKeys(plan.experiment);
    std::erase_if(otherKeys, [&](const std::string& key) { return std::ranges::count(keys, key) > 0; });
    std::vector<std::vector<int>> groups;
    std::map<std::vector<double>, std::size_t> groupIndices;
    for (int pointIndex = 0; pointIndex < plan.pointCount(); ++pointIndex) {
        throwIfCancelled();
        const auto [entry, isNew] =
            groupIndices.try_emplace(getPointValues(plan.points[pointIndex], otherKeys), groups.size());
        if (isNew)
            groups.emplace_back();
        groups[entry->second].push_back(pointIndex);
    }
    return groups;
}

/// Returns the training and test sample counts of one dataset that contains the samples of every point of `plan`.
/// Returns nullopt if there is no such dataset, or if the maximum sample counts differ between models.
std::optional<Settings> findSharedDatasetSizes(const SweepPlan& plan) {
    std::set<std::pair<Index, Index>> groupMaxima;
    for (const std::vector<int>& group : groupPointsByKeys(plan, {keys::trainRowCount, keys::testRowCount})) {
        RowCounts maxCounts;
        for (const int pointIndex : group) {
            const DataShape& shape = plan.points[pointIndex].shape;
            maxCounts = {std::max(maxCounts.train, shape.trainRowCount), std::max(maxCounts.test, shape.testRowCount)};
        }
        groupMaxima.emplace(maxCounts.train, maxCounts.test);
    }
    const auto [rowCount, testRowCount] = *groupMaxima.begin();
    const bool sweepsRows = isKeySwept(plan.experiment, keys::trainRowCount);
    Settings sizes{{keys::testRowCount, double(testRowCount)}};
    if (sweepsRows)
        sizes.set(keys::trainRowCount, double(rowCount));
    const auto isNested = [&](const SweepPoint& point) {
        return !sweepsRows ||
               (hasNestedRows(*plan.source, point.settings) && point.settings.hasKey(keys::trainRowCount));
    };
    if (groupMaxima.size() > 1 || !std::ranges::all_of(plan.points, isNested) ||
        computeDataShape(*plan.source, plan.points[0].settings.copyWithOverrides(sizes)).testRowCount < testRowCount)
        return std::nullopt;
    return sizes;
}

/// If the mean size of the groups along `keys` exceeds `costInFits`, divides the cost of one shared computation among
/// the points of each group and returns true.
bool tryAmortizeCost(SweepPlan& plan, const StringList& keys, double costInFits) {
    const auto groups = groupPointsByKeys(plan, keys);
    if (plan.pointCount() <= costInFits * double(groups.size()))
        return false;
    for (const std::vector<int>& group : groups) {
        double maxSeconds = 0;
        for (const int pointIndex : group)
            maxSeconds = std::max(maxSeconds, plan.points[pointIndex].cost.seconds);
        for (const int pointIndex : group) {
            FitCost& cost = plan.points[pointIndex].cost;
            cost.seconds = std::min(maxSeconds * costInFits / double(group.size()), maxSeconds) + cost.seconds / 100;
            cost.fallbackBytes += cost.bytes; // An ill-conditioned point may need a separate factorization.
        }
    }
    return true;
}

std::vector<double> listPathValues(const SweepPlan& plan, AnyKey key) {
    std::set<double> values;
    for (const SweepPoint& point : plan.points)
        values.insert(point.settings.getNumber(key));
    return {values.begin(), values.end()};
}

void chooseReuseStrategy(SweepPlan& plan) {
    const ModelCapabilities& capabilities = plan.family->capabilities;
    const bool sweepsRows = isKeySwept(plan.experiment, keys::trainRowCount);
    if (capabilities.hasRidgePath && tryAmortizeCost(plan, {keys::ridge}, ridgePathCostInFits)) {
        plan.reuseStrategy = ReuseStrategy::RidgePath;
        plan.pathValues = listPathValues(plan, keys::ridge);
        return;
    }
    if (!sweepsRows && !isKeySwept(plan.experiment, keys::testRowCount))
        return;
    const std::optional<Settings> sizes = findSharedDatasetSizes(plan);
    if (sizes && sweepsRows && capabilities.hasSampleSizePath &&
        tryAmortizeCost(plan, {keys::trainRowCount, keys::testRowCount}, rowsPathCostInFits))
        plan.reuseStrategy = ReuseStrategy::RowsPath;
    else if (sizes && !sweepsRows && tryAmortizeCost(plan, {keys::testRowCount}, allTestRowsCostInFits))
        plan.reuseStrategy = ReuseStrategy::SharedFit;
    if (plan.reuseStrategy != ReuseStrategy::None)
        plan.samplingOverrides = *sizes;
    if (plan.reuseStrategy == ReuseStrategy::RowsPath)
        plan.pathValues = listPathValues(plan, keys::trainRowCount);
}

bool canModelScaleInputs(const SweepPlan& plan) {
    const Settings& settings = plan.points[0].settings;
    return isKeySwept(plan.experiment, keys::inputScale) && plan.family->capabilities.supportsInputScale &&
           !settings[keys::standardize] && !settings.hasKey(keys::points);
}

/// A point's settings, partitioned by InvalidationStage.
struct SettingsByStage {
    SettingsByStage(Settings settings, const std::vector<const Parameter*>& parameters) : kernel(std::move(settings)) {
        for (const Parameter* parameter : parameters) {
            Settings& stageSettings =
                parameter->invalidationStage == InvalidationStage::Smoother ? smoother : responses;
            if (parameter->invalidationStage != InvalidationStage::Kernel && kernel.hasKey(parameter->key))
                stageSettings.set(parameter->key, kernel.at(parameter->key));
            // Paths are removed from `kernel` because the source fingerprint identifies the data.
            if (parameter->invalidationStage != InvalidationStage::Kernel || parameter->isPath())
                kernel.erase(parameter->key);
        }
    }

    Settings kernel, smoother, responses;
};

void assignCacheKeys(SweepPlan& plan) {
    const auto parameters = getDeclaredParameters(plan.points[0].settings);
    const std::uint64_t sourceHash = computeStableHash(plan.source->fingerprint + plan.source->revision +
                                                       plan.samplingOverrides.toCanonicalString());
    const std::uint64_t pathHash = computeStableHash(viewAsBytes(std::span(plan.pathValues)));
    for (SweepPoint& point : plan.points) {
        throwIfCancelled();
        const SettingsByStage stages(point.settings.copyWithOverrides(plan.samplingOverrides), parameters);
        const std::string responses = stages.responses.toCanonicalString();
        const std::uint64_t trainingDataHash =
            computeStableHash(stages.kernel.toCanonicalString(dataPrefix), sourceHash);
        point.inputsKey = computeStableHash(stages.smoother.toCanonicalString(dataPrefix), trainingDataHash);
        const std::string scale = point.settings.getText(keys::inputScale);
        point.dataKey = computeStableHash(responses + scale, point.inputsKey);
        const std::string model = stages.kernel.toCanonicalString(modelPrefix),
                          smoother = stages.smoother.toCanonicalString();
        point.fitKey = computeStableHash(model + smoother, point.dataKey);
        const std::string learnedResponses = plan.family->capabilities.isLinearSmoother ? "" : responses;
        point.kernelKey =
            computeStableHash(concat(model, learnedResponses, scale, ' ', point.shape.trainRowCount), trainingDataHash);
        point.smootherKey =
            computeStableHash(concat(smoother, point.shape.testRowCount, ' ', pathHash), point.kernelKey);
        point.responsesKey = computeStableHash(responses, point.smootherKey);
    }
}

/// Returns the keys whose values can change without invalidating the cache of a Fitter, in the order in which they sort
/// the points of a chain.
StringList listChainedKeys(const SweepPlan& plan) {
    const Settings& settings = plan.points[0].settings;
    StringList chainKeys = plan.family->getIncrementalKeys ? plan.family->getIncrementalKeys(settings) : StringList();
    if (plan.family->capabilities.hasRidgePath && plan.reuseStrategy != ReuseStrategy::RidgePath)
        chainKeys.push_back(keys::ridge);
    for (const Parameter* parameter : getDeclaredParameters(settings))
        if (parameter->invalidationStage == InvalidationStage::Responses && plan.family->capabilities.isLinearSmoother)
            chainKeys.push_back(parameter->key);
    if (plan.reuseStrategy == ReuseStrategy::RidgePath)
        chainKeys.push_back(keys::ridge);
    else if (plan.reuseStrategy != ReuseStrategy::None)
        chainKeys.insert(chainKeys.end(), {keys::trainRowCount, keys::testRowCount});
    return chainKeys;
}

void buildChains(SweepPlan& plan) {
    const StringList chainKeys = listChainedKeys(plan);
    plan.chains = groupPointsByKeys(plan, chainKeys);
    for (auto& chain : plan.chains)
        std::ranges::stable_sort(chain, {},
                                 [&](int pointIndex) { return getPointValues(plan.points[pointIndex], chainKeys); });
    std::map<std::uint64_t, std::size_t> datasetOrder;
    for (const SweepPoint& point : plan.points)
        datasetOrder.try_emplace(point.inputsKey, datasetOrder.size());
    std::ranges::stable_sort(plan.chains, {},
                             [&](const auto& chain) { return datasetOrder[plan.points[chain[0]].inputsKey]; });
}

} // namespace

void planReuse(SweepPlan& plan) {
    chooseReuseStrategy(plan);
    if (canModelScaleInputs(plan))
        plan.samplingOverrides.set(keys::inputScale, 1.0);
    assignCacheKeys(plan);
    buildChains(plan);
}

} // namespace gac
