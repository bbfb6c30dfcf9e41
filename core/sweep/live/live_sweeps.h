#pragma once

#include "core/sweep/app_context.h"
#include "core/sweep/live/latest_task_worker.h"
#include "core/sweep/live/latest_value.h"
#include "core/sweep/statistics/sweep_results.h"
#include "core/sweep/sweep_runner.h"

namespace gac {

/// The results of one experiment, or the error that occurred while computing them.
struct ExperimentOutcome {
    Experiment experiment;
    std::shared_ptr<const SweepResults> results;
    Diagnostic error;
    Path missingFile;
};

/// The results and progress of one LiveSweeps request at the time of publication.
struct SweepSnapshot {
    std::vector<ExperimentOutcome> outcomes;
    ProgressMeter::Progress progress;
    /// Whether a data file is loading. If true, `progress` refers to the file, and `outcomes` is from the previous
    /// snapshot.
    bool isLoadingFile = false;
    std::uint64_t requestId = 0;
};

/// Recomputes a changing list of experiments in the background and publishes snapshots: first a coarse preview, then
/// all seeds. No method waits for the worker thread.
class LiveSweeps {
public:
    LiveSweeps(AppContext& context, int threadCount) : context_(context), worker_(threadCount) {}

    /// Schedules `experiments`, and returns the `requestId` of the snapshots that will contain their results.
    std::uint64_t submitRequest(std::vector<Experiment> experiments, EditMode editMode);
    void endDrag() { worker_.cancelIfSuperseded(); }
    void cancel() { worker_.cancel(); }

    bool isBusy() const { return worker_.isBusy(); }
    std::shared_ptr<const SweepSnapshot> getSnapshot() const { return snapshot_.getLatestValue(); }

private:
    class RequestTask;

    AppContext& context_;
    std::uint64_t requestCount_ = 0;

    /// The smoothed ratio of measured to estimated preview time for each model family.
    std::map<const ModelFamily*, double> timeRatios_;
    LatestValue<SweepSnapshot> snapshot_;
    LatestTaskWorker worker_;
};

} // namespace gac
