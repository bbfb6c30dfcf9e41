#include "core/sweep/live/live_sweeps.h"

#include "core/sweep/storage/journal.h"

namespace gac {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

/// The target duration of the coarse preview, which is half a frame at 60 Hz.
constexpr double previewBudgetSeconds = 0.008;
/// The maximum estimated duration of a coarse pass. A longer pass is skipped, because the full pass would repeat the
/// computation that the points of a `SweepPlan::chains` entry share.
constexpr double maxCoarsePassSeconds = 1.0;
constexpr int defaultPreviewPointCount = 7, minPreviewPointCount = 4;
constexpr auto frameDuration = 16ms, streamingPeriod = 60ms, dragProtectionDuration = 150ms,
               staleSnapshotTimeout = 400ms;

bool isOnCoarseGrid(int index, int sweepSize, double fraction, int minPointCount) {
    const double spacing =
        (sweepSize - 1) / std::max(std::min(minPointCount, sweepSize) - 1.0, std::floor(fraction * (sweepSize - 1)));
    return sweepSize == 1 || std::lround(std::round(index / spacing) * spacing) == index;
}

/// Returns the index of the point of `plan` at the interpolation threshold, or -1. The preview must include this point,
/// because the test error peak can lie between two points of the coarse grid.
int findPeakPoint(const SweepPlan& plan) {
    const int secondIndex = plan.findCurrentIndices(plan.experiment.settings)[1];
    const std::optional<double> thresholdIndex = plan.findInterpolationThreshold(secondIndex);
    return thresholdIndex ? plan.getPointIndex(int(std::lround(*thresholdIndex)), secondIndex) : -1;
}

} // namespace

/// Executes one LiveSweeps request: plans its experiments, computes the preview, and then computes all remaining
/// trials.
class LiveSweeps::RequestTask {
public:
    RequestTask(LiveSweeps& engine, std::uint64_t requestId) : engine_(engine) { snapshot_.requestId = requestId; }

    void execute(const std::vector<Experiment>& experiments) {
        for (const Experiment& experiment : experiments)
            planExperiment(experiment);
        // Repeat checkFitMemory(), because loading the later datasets has reduced the free memory.
        for (std::size_t tableIndex = tables_.size(); tableIndex-- > 0;)
            executeTaskOrDropTable(tableIndex, [&] { checkFitMemory(tables_[tableIndex]->plan()); });

        // If a fit fails, each experiment is rerun separately, so that only the failing experiment loses its results.
        ExperimentOutcome combinedOutcome;
        if (tryExecuteTask(combinedOutcome, [&] { computeTrials(); }))
            return;
        for (std::size_t tableIndex = tables_.size(); tableIndex-- > 0;)
            executeTaskOrDropTable(tableIndex, [&] {
                computeTrials([tableIndex](std::size_t otherIndex, TrialIndex) { return otherIndex == tableIndex; });
            });
        engine_.snapshot_.publish(snapshot_);
    }

private:
    /// Runs `task`. If it throws, stores the error in `outcome` and returns false.
    static bool tryExecuteTask(ExperimentOutcome& outcome, const std::function<void()>& task) {
        try {
            task();
            return true;
        } catch (const MissingFileError& error) {
            outcome.error = error.diagnostic();
            outcome.missingFile = error.path();
        } catch (const std::exception& exception) {
            outcome.error = getDiagnostic(exception);
        }
        outcome.results = nullptr;
        return false;
    }

    void executeTaskOrDropTable(std::size_t tableIndex, const std::function<void()>& task) {
        if (tryExecuteTask(snapshot_.outcomes[outcomeIndices_[tableIndex]], task))
            return;
        tables_.erase(tables_.begin() + Index(tableIndex));
        outcomeIndices_.erase(outcomeIndices_.begin() + Index(tableIndex));
    }

    void planExperiment(const Experiment& experiment) {
        ExperimentOutcome& outcome = snapshot_.outcomes.emplace_back(ExperimentOutcome{.experiment = experiment});
        const auto publishLoadProgress = [&](double fraction) {
            SweepSnapshot loadingSnapshot = *engine_.getSnapshot();
            loadingSnapshot.isLoadingFile = true;
            loadingSnapshot.progress = {.fraction = fraction};
            engine_.snapshot_.publish(std::move(loadingSnapshot));
        };
        tryExecuteTask(outcome, [&] {
            budget_.reserveMemory(experiment);
            tables_.push_back(engine_.context_.results.makePrefilledTable(
                makePlan(experiment, engine_.context_.sources, publishLoadProgress)));
            outcomeIndices_.push_back(snapshot_.outcomes.size() - 1);
        });
    }

    /// Computes the unfinished trials of `tables_`. If `experimentFilter` is non-null, computes only the trials that it
    /// selects and skips the preview.
    void computeTrials(const TrialFilter& experimentFilter = {}) {
        Journal journal(tables_);
        peakIndices_.clear();
        for (const auto& table : tables_)
            peakIndices_.push_back(findPeakPoint(table->plan()));
        const ProgressMeter meter(tables_, {});
        const auto start = LatestTaskWorker::Clock::now();
        auto lastPublishTime = start;
        const auto publishSnapshotIfDue = [&] {
            // A drag may cancel a slow preview after frameDuration if a full curve is displayed, or after
            // dragProtectionDuration if at least one line segment is displayed.
            const auto now = LatestTaskWorker::Clock::now();
            const bool showsCurve =
                now - start > frameDuration && countFirstSeedPoints() >= minPreviewPointCount && hasFinishedPeaks();
            if (now - lastPublishTime < streamingPeriod && !(showsCurve && lastPublishTime == start))
                return;
            lastPublishTime = now;
            if (publishSnapshot(meter) && (showsCurve || now - start > dragProtectionDuration))
                engine_.worker_.endDragProtection();
            journal.saveTrialsIfDue();
        };
        const auto runPass = [&](const TrialFilter& filter, std::chrono::milliseconds period) {
            const std::jthread timer = startPeriodicTimer(period, publishSnapshotIfDue);
            runTrials(tables_, filter);
        };
        if (!experimentFilter)
            computePreview([&](const TrialFilter& coarseFilter) { runPass(coarseFilter, frameDuration / 4); });
        publishSnapshot(meter);
        engine_.worker_.endDragProtection();
        try {
            runPass(experimentFilter, streamingPeriod);
        } catch (const CancelledError&) {
            journal.saveTrialsIfDue();
            throw;
        }
        publishSnapshot(meter);
        journal.finish();
    }

    bool hasFinishedPeaks() const {
        for (std::size_t tableIndex = 0; tableIndex < tables_.size(); ++tableIndex)
            if (peakIndices_[tableIndex] >= 0 && !tables_[tableIndex]->isTrialDone({peakIndices_[tableIndex], 0}))
                return false;
        return true;
    }

    /// Returns the minimum over all experiments of the number of finished first-seed points per preview slice.
    int countFirstSeedPoints() const {
        int minCount = std::numeric_limits<int>::max();
        for (const auto& table : tables_) {
            int doneCount = 0;
            for (int pointIndex = 0; pointIndex < table->plan().pointCount(); ++pointIndex)
                doneCount += table->isTrialDone({pointIndex, 0}) ? 1 : 0;
            minCount = std::min(minCount, doneCount / std::min(table->plan().sweepSizes[1], defaultPreviewPointCount));
        }
        return minCount;
    }

    /// Calls `runPass` for the first seed on the finest grid whose estimated time is within previewBudgetSeconds, and
    /// updates `timeRatios_` from the measured time.
    template <class RunPass>
    void computePreview(RunPass runPass) {
        const auto estimateRemainingSeconds = [&](const TrialFilter& filter, bool isCalibrated) {
            double seconds = 0;
            for (std::size_t tableIndex = 0; tableIndex < tables_.size(); ++tableIndex) {
                const SweepPlan& sweepPlan = tables_[tableIndex]->plan();
                const double factor =
                    isCalibrated ? engine_.timeRatios_.try_emplace(sweepPlan.family, 1).first->second : 1;
                for (int pointIndex = 0; pointIndex < sweepPlan.pointCount(); ++pointIndex)
                    if (!tables_[tableIndex]->isTrialDone({pointIndex, 0}) &&
                        (!filter || filter(tableIndex, {pointIndex, 0})))
                        seconds += factor * sweepPlan.points[pointIndex].cost.seconds;
            }
            return seconds;
        };
        const double totalSeconds = estimateRemainingSeconds({}, true);
        double fraction = std::min(previewBudgetSeconds / totalSeconds, 1.0);
        int minPointCount = defaultPreviewPointCount;
        std::vector<std::array<int, 2>> currentIndices;
        for (const auto& table : tables_)
            currentIndices.push_back(table->plan().findCurrentIndices(table->plan().experiment.settings));
        const TrialFilter coarseFilter = [&](std::size_t tableIndex, TrialIndex trial) {
            const auto [firstSize, secondSize] = tables_[tableIndex]->plan().sweepSizes;
            const double fractionPerSweep = secondSize > 1 ? std::sqrt(fraction) : fraction;
            return trial.seedIndex == 0 &&
                   (isOnCoarseGrid(trial.pointIndex / secondSize, firstSize, fractionPerSweep, minPointCount) ||
                    trial.pointIndex == peakIndices_[tableIndex]) &&
                   (isOnCoarseGrid(trial.pointIndex % secondSize, secondSize, fractionPerSweep, minPointCount) ||
                    trial.pointIndex % secondSize == currentIndices[tableIndex][1]);
        };
        const auto hasReuseStrategy = [](const auto& table) {
            return table->plan().reuseStrategy != ReuseStrategy::None;
        };
        const bool skipsCoarsePass = std::ranges::all_of(tables_, hasReuseStrategy) ||
                                     estimateRemainingSeconds(coarseFilter, true) > maxCoarsePassSeconds;
        if (skipsCoarsePass && !tables_.empty() && tables_[0]->plan().sweepSizes[1] == 1)
            fraction = 1;

        // The last point of a chain dominates its cost, so `minPointCount` is reduced only if no table has chained
        // points.
        const auto hasChainedPoints = [](const auto& table) { return table->plan().chains[0].size() > 1; };
        if (estimateRemainingSeconds(coarseFilter, true) > Seconds(frameDuration).count() &&
            std::ranges::none_of(tables_, hasChainedPoints))
            minPointCount = minPreviewPointCount;

        const double expectedSeconds = estimateRemainingSeconds(coarseFilter, false);
        const auto start = LatestTaskWorker::Clock::now();
        const auto updateTimeRatios = [&] {
            const double doneSeconds = expectedSeconds - estimateRemainingSeconds(coarseFilter, false);
            for (const auto& table : tables_) {
                double& timeRatio = engine_.timeRatios_[table->plan().family];
                if (doneSeconds > 0)
                    timeRatio =
                        std::sqrt(timeRatio * Seconds(LatestTaskWorker::Clock::now() - start).count() / doneSeconds);
            }
        };
        try {
            runPass(coarseFilter);
        } catch (const CancelledError&) {
            // Update `timeRatios_` after a cancellation too, or the next preview would also exceed
            // previewBudgetSeconds.
            updateTimeRatios();
            throw;
        }
        updateTimeRatios();
    }

    /// Updates and publishes `snapshot_`, and returns whether an experiment has at least two finished points (or its
    /// only point). Otherwise, the previous request's snapshot remains published for up to staleSnapshotTimeout.
    bool publishSnapshot(const ProgressMeter& meter) {
        bool isDrawable = tables_.empty();
        for (std::size_t tableIndex = 0; tableIndex < tables_.size(); ++tableIndex) {
            auto& results = snapshot_.outcomes[outcomeIndices_[tableIndex]].results;
            if (!results || !results->isComplete())
                results = std::make_shared<SweepResults>(tables_[tableIndex]);
            isDrawable = isDrawable || results->includedPointCount() >= std::min(2, results->plan().pointCount());
        }
        snapshot_.progress = meter.getProgress();
        if (isDrawable || LatestTaskWorker::Clock::now() - creationTime_ > staleSnapshotTimeout)
            engine_.snapshot_.publish(snapshot_);
        return isDrawable;
    }

    LiveSweeps& engine_;
    LatestTaskWorker::Clock::time_point creationTime_ = LatestTaskWorker::Clock::now();
    SweepSnapshot snapshot_;
    ResultMemoryBudget budget_;
    ResultTables tables_;
    std::vector<std::size_t> outcomeIndices_; ///< The index into the snapshot's outcomes for each table.
    std::vector<int> peakIndices_;
};

std::uint64_t LiveSweeps::submitRequest(std::vector<Experiment> experiments, EditMode editMode) {
    const std::uint64_t requestId = ++requestCount_;
    worker_.submitTask(
        [this, requestId, experiments = std::move(experiments)] { RequestTask(*this, requestId).execute(experiments); },
        editMode);
    return requestId;
}

} // namespace gac
