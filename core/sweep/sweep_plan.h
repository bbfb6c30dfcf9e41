#pragma once

#include "core/study/experiment.h"
#include "core/sweep/storage/source_cache.h"

#include <cassert>

namespace gac {

/// One point of a sweep, with its estimated cost and cache keys.
struct SweepPoint {
    Settings settings; ///< The settings at this point, including default values.
    DataShape shape;
    FitCost cost;
    std::optional<TheoreticalValue> knownComplexity, knownRisk;
    /// The seed IDs of the imported runs at this point, which replace the experiment's seed IDs.
    std::optional<std::vector<double>> recordedSeeds;
    std::uint64_t settingsKey = 0; ///< A hash of the model settings and the data.

    /// Hashes of the sampled data. `inputsKey` covers the inputs, and `dataKey` covers the inputs and the responses.
    std::uint64_t inputsKey = 0, dataKey = 0;
    /// A hash that identifies the fit. In a sweep of `keys::testRowCount`, it is equal for points that differ only in
    /// that key.
    std::uint64_t fitKey = 0;
    /// One result cache key per InvalidationStage. Two points have equal keys if their measures of that stage are
    /// bitwise identical for every seed.
    std::uint64_t kernelKey = 0, smootherKey = 0, responsesKey = 0;

    /// Returns how many of the first `seedCount` seeds exist at this point. A run that was never recorded does not
    /// count as a failure.
    int countAvailableSeeds(int seedCount) const {
        return recordedSeeds ? std::min(int(recordedSeeds->size()), seedCount) : seedCount;
    }

    std::uint64_t getCacheKey(const Measure& measure) const {
        if (measure.invalidationStage == InvalidationStage::Kernel)
            return kernelKey;
        return measure.invalidationStage == InvalidationStage::Smoother ? smootherKey : responsesKey;
    }
};

/// How the points of a sweep share a factorization or a fit. The strategy affects rounding, so it depends only on the
/// experiment.
enum class ReuseStrategy { None, RidgePath, RowsPath, SharedFit };

/// An experiment expanded into sweep points, with its data source opened and its memory requirement checked.
struct SweepPlan {
    Experiment experiment;
    const ModelFamily* family = nullptr;
    std::shared_ptr<const DataSource> source;
    std::vector<SweepPoint> points;
    std::array<int, 2> sweepSizes{1, 1}; ///< The point count of each sweep.

    ReuseStrategy reuseStrategy = ReuseStrategy::None;
    std::vector<double> pathValues; ///< The λ values or sample counts of a shared path, in increasing order.
    Settings samplingOverrides;     ///< Overrides for a shared dataset: maximum sample counts, or input scale 1.

    /// Sequences of point indices that one Fitter processes in order, because each point reuses the intermediate
    /// results of the previous point.
    std::vector<std::vector<int>> chains;

    int getPointIndex(int firstIndex, int secondIndex) const {
        assert(firstIndex >= 0 && firstIndex < sweepSizes[0]);
        assert(secondIndex >= 0 && secondIndex < sweepSizes[1]);
        return firstIndex * sweepSizes[1] + secondIndex;
    }
    int pointCount() const { return int(points.size()); }

    /// Returns, for each sweep, the index of the point nearest to the current value in `settings`.
    std::array<int, 2> findCurrentIndices(const Settings& settings) const;

    /// Returns the fractional index into the first sweep at which the parameter count equals the training sample count,
    /// at index `secondIndex` of the second sweep. Returns nullopt if the sweep does not cross the threshold.
    std::optional<double> findInterpolationThreshold(int secondIndex) const;

    /// Returns the user-visible identifier of a seed at `pointIndex`. `seedIndex` is relative to the experiment's first
    /// seed.
    double getSeedId(int pointIndex, int seedIndex) const;

    /// Returns a hash of the seeds, measures and points, which determine the results.
    std::uint64_t computeHash() const;

    /// Returns the estimated single-threaded time for all seeds.
    double estimateSeconds() const;
    Diagnostics listWarnings() const;
};

/// Accumulates the memory that the results of a study's experiments need, before any of it is allocated.
class ResultMemoryBudget {
public:
    /// Adds the estimated result size of `experiment` to `reservedBytes_`. If the sum would exceed half of
    /// getAvailableBytes(), throws InputError and leaves `reservedBytes_` unchanged.
    void reserveMemory(const Experiment& experiment);

private:
    double reservedBytes_ = 0;
};

/// Throws InputError if a fit of `plan` requires more than the free memory. The free memory decreases as other
/// experiments load their data.
void checkFitMemory(const SweepPlan& plan);

/// Returns the plan of `experiment`. Throws InputError if the data cannot be loaded or the memory is insufficient.
std::shared_ptr<const SweepPlan> makePlan(const Experiment& experiment, SourceCache& sources,
                                          const ProgressCallback& progress = {});
/// Returns the plan of `experiment` on `source`, regardless of the data source that its settings specify.
std::shared_ptr<const SweepPlan> makePlan(const Experiment& experiment, std::shared_ptr<const DataSource> source);

} // namespace gac
