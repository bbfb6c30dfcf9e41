#include "core/sweep/trial_evaluator.h"

#include "core/data/sampling.h"
#include "core/models/test_prefix_fit.h"

namespace gac {
namespace {

bool hasSharedDataset(const SweepPlan& plan) {
    return plan.samplingOverrides.hasKey(keys::testRowCount);
}

} // namespace

void TrialEvaluator::evaluateTrial(ResultTable& table, TrialIndex trial, int lastPointIndex) {
    throwIfCancelled();
    const SweepPlan& plan = table.plan();
    const SweepPoint& point = plan.points[trial.pointIndex];
    prepareDataset(plan, point, Seed(plan.experiment.firstSeed + trial.seedIndex));
    fitter_->reserveCapacity(plan.points[lastPointIndex].settings);
    const Measures& measures = plan.experiment.measures;
    results_.resize(measures.size());
    for (std::size_t i = 0; i < measures.size(); ++i)
        if (!previousPoint_ || previousPoint_->getCacheKey(*measures[i]) != point.getCacheKey(*measures[i]))
            results_[i] = table.at(trial)[i];
    try {
        const auto fit = fitModel(plan, point);
        const FittedModel model{*plan.family, *fit, hasSharedDataset(plan) ? responseSubset_ : data_};
        for (std::size_t i = 0; i < measures.size(); ++i)
            if (!results_[i].isComputed())
                results_[i] = evaluateMeasure(*measures[i], model);
    } catch (const MeasureUnavailableError& error) {
        results_.assign(measures.size(), MeasureResult::makeMissing(error.diagnostic()));
    }
    previousPoint_ = &point;
    table.storeResults(trial, results_);
}

void TrialEvaluator::prepareDataset(const SweepPlan& plan, const SweepPoint& point, Seed seed) {
    if (plan_ != &plan || data_.seed != seed) {
        plan_ = &plan;
        previousPoint_ = nullptr;
        sampler_ = plan.source->makeSampler(seed);
        recording_.recordsEntropy = getFitRequirements(plan.experiment.measures).needsSpectrum;
    }
    if (!previousPoint_ || previousPoint_->fitKey != point.fitKey)
        sharedFit_.reset();
    if (!previousPoint_ || previousPoint_->inputsKey != point.inputsKey) {
        fitter_.reset();
        data_ = {}; // Free the previous dataset before sampling, to limit peak memory.
        data_ = sampleDataset(*sampler_, point.settings.copyWithOverrides(plan.samplingOverrides), seed);
        if (plan.samplingOverrides.hasKey(keys::inputScale))
            resampleResponses(*sampler_, point.settings, data_);
        fitter_ = plan.family->makeFitter(data_);
    } else if (previousPoint_->dataKey != point.dataKey) {
        fitter_->invalidateResponses();
        resampleResponses(*sampler_, point.settings, data_);
    }
    if (hasSharedDataset(plan))
        responseSubset_ = takeLeadingResponses(data_, {point.shape.trainRowCount, point.shape.testRowCount});
}

std::unique_ptr<Fit> TrialEvaluator::fitModel(const SweepPlan& plan, const SweepPoint& point) {
    switch (plan.reuseStrategy) {
    case ReuseStrategy::None: break;
    case ReuseStrategy::RidgePath: return fitter_->fitOnRidgePath(point.settings, plan.pathValues);
    case ReuseStrategy::RowsPath: return fitter_->fitOnSampleSizePath(point.settings, plan.pathValues, responseSubset_);
    case ReuseStrategy::SharedFit:
        if (!sharedFit_)
            sharedFit_ = fitter_->fit(point.settings, recording_);
        return std::make_unique<TestPrefixFit>(*sharedFit_, point.settings, responseSubset_, data_);
    }
    return fitter_->fit(point.settings, recording_);
}

} // namespace gac
