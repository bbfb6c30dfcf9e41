#include "core/models/kernel/ridge_fitter.h"

#include "core/models/kernel/row_prefix_fit.h"

#include <cassert>

namespace gac {

void RidgeFitter::updateCaches(const Settings& settings) {
    const auto affectsKernel = [](const auto& entry) {
        return entry.first.starts_with(modelPrefix) && entry.first != keys::ridge;
    };
    const auto isUnchanged = [&](const auto& entry) {
        return !affectsKernel(entry) || std::ranges::any_of(modelCache_.settings, [&](const auto& cachedEntry) {
            return cachedEntry.first == entry.first && cachedEntry.second == entry.second;
        });
    };
    const Index kernelSettingCount = std::ranges::count_if(settings, affectsKernel);
    if (!modelCache_.model || modelCache_.inputScale != data_.inputScale ||
        kernelSettingCount != std::ssize(modelCache_.settings) || !std::ranges::all_of(settings, isUnchanged)) {
        ridgeCache_.reset();
        // Reset `modelCache_`, but reuse the allocation of its `settings` vector.
        modelCache_ = {std::move(modelCache_.settings), data_.inputScale};
        modelCache_.settings.resize(kernelSettingCount);
        std::ranges::copy_if(settings, modelCache_.settings.begin(), affectsKernel);
        modelCache_.model = makeModel(settings);
    }
    const double ridge = settings[keys::ridge] / modelCache_.model->weight;
    if (!ridgeCache_ || ridgeCache_->ridge != ridge)
        ridgeCache_.emplace(RidgeCache{.ridge = ridge});
}

PathPoint RidgeFitter::makePathPoint(double value, const std::vector<double>& sweepValues) const {
    assert(std::ranges::is_sorted(sweepValues));
    constexpr Index maxBatchSize = 96, maxColumnCount = 480;
    const Index batchSize = std::clamp<Index>(maxColumnCount / data_.y.train.cols(), 1, maxBatchSize);
    const Index sweepIndex = std::ranges::lower_bound(sweepValues, value) - sweepValues.begin();
    assert(sweepIndex < std::ssize(sweepValues));
    const IndexRange batch = getBlockSpan(sweepIndex / batchSize, std::ssize(sweepValues), batchSize);
    return {{sweepValues.begin() + batch.start, sweepValues.begin() + batch.end()}, sweepIndex - batch.start};
}

std::unique_ptr<RidgeSolver> RidgeFitter::makeStandaloneSolver(int level) const {
    return level == 0 ? nullptr : modelCache_.model->makeSolver(level - 1, ridgeCache_->ridge);
}

std::unique_ptr<Fit> RidgeFitter::fit(const Settings& settings, const RecordingOptions&) {
    updateCaches(settings);
    const auto makeSolver = [this](int level) { return makeStandaloneSolver(level); };
    return std::make_unique<RidgeFit>(data_, *modelCache_.model, ridgeCache_->standaloneChain.get([&] {
        return SolverChain{ridgeCache_->ridge, makeSolver};
    }));
}

std::unique_ptr<Fit> RidgeFitter::fitOnRidgePath(const Settings& settings, const std::vector<double>& sweepValues) {
    updateCaches(settings);
    const auto makeChain = [&] {
        PathPoint point = makePathPoint(settings[keys::ridge], sweepValues);
        for (double& ridge : point.batchValues)
            ridge /= modelCache_.model->weight;
        return SolverChain{ridgeCache_->ridge, [this, point = std::move(point)](int level) {
                               if (level > 0)
                                   return makeStandaloneSolver(level);
                               return modelCache_.ridgePath.get([&] { return modelCache_.model->buildRidgePath(); })(
                                   point);
                           }};
    };
    return std::make_unique<RidgeFit>(data_, *modelCache_.model, ridgeCache_->ridgePathChain.get(makeChain));
}

std::unique_ptr<Fit> RidgeFitter::fitOnSampleSizePath(const Settings& settings, const std::vector<double>& sweepValues,
                                                      const Dataset& prefixData) {
    updateCaches(settings);
    RidgeModel& model = *modelCache_.model;
    const auto makeSolver = [this, &model, &sweepValues, &prefixData] {
        SampleSizePath& path =
            ridgeCache_->sampleSizePath.get([&] { return model.buildSampleSizePath(ridgeCache_->ridge); });
        return path(makePathPoint(double(prefixData.trainRowCount()), sweepValues), prefixData.x.test.rows());
    };
    const auto getAlignments = [this, &model]() -> const Vector& {
        return modelCache_.precedingAlignments.get([&] { return model.getKernel().computePrefixAlignments(); });
    };
    return makeRowPrefixFit(settings, prefixData, {data_, model, ridgeCache_->ridge, makeSolver, getAlignments});
}

} // namespace gac
