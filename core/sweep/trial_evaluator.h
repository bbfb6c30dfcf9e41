#pragma once

#include "core/models/fit.h"
#include "core/sweep/result_table.h"

namespace gac {

/// Evaluates trials on one worker, reusing the dataset, fitter and results of the previous trial while they are valid.
class TrialEvaluator {
public:
    /// Computes the results of `trial` and stores them in `table`. `lastPointIndex` is the last point of the trial's
    /// chain that will be evaluated.
    void evaluateTrial(ResultTable& table, TrialIndex trial, int lastPointIndex);

private:
    void prepareDataset(const SweepPlan& plan, const SweepPoint& point, Seed seed);
    std::unique_ptr<Fit> fitModel(const SweepPlan& plan, const SweepPoint& point);

    const SweepPlan* plan_ = nullptr;
    /// The sweep point for which `data_` and `results_` were computed. Null after the plan or seed changes.
    const SweepPoint* previousPoint_ = nullptr;
    std::unique_ptr<Sampler> sampler_;
    Dataset data_;
    Dataset responseSubset_; ///< The current point's responses, if `data_` has more samples than the point uses.
    std::unique_ptr<Fitter> fitter_;
    std::unique_ptr<Fit> sharedFit_;
    RecordingOptions recording_;
    std::vector<MeasureResult> results_;
};

} // namespace gac
