#include "core/analysis/inspection.h"

#include "core/base/format.h"
#include "core/data/sampling.h"
#include "core/measures/test_error.h"
#include "core/models/fit.h"
#include "core/study/interpolation.h"
#include "core/sweep/sweep_plan.h"

namespace gac {

Inspection::Inspection(const Experiment& unresolvedExperiment, SourceCache& sources)
    : experiment(
          resolveExperiment(unresolvedExperiment, *sources.openSource(applyDefaults(unresolvedExperiment.settings)))),
      family(getFamily(experiment.settings)) {
    settings = getCurrentPointSettings(experiment);
    // makePlan() also throws if the fit would exceed the memory limit.
    const auto plan = makePlan({.settings = settings, .measures = {&testMseMeasure}}, sources);

    const auto seed = Seed(experiment.firstSeed);
    source = plan->source;
    seedCount = std::max(plan->points[0].countAvailableSeeds(experiment.seedCount), 1);
    seedId = plan->points[0].recordedSeeds ? plan->getSeedId(0, 0) : double(experiment.firstSeed);
    data = sampleDataset(*source->makeSampler(seed), settings, seed);
    // A resumable Inspection outlives its task, so its FitMemoryReservation could block other fits indefinitely.
    constexpr double maxUnreservedBytes = 64e6;
    isResumable_ = sweepsTrainingSteps(experiment) && !data.runTable && plan->points[0].cost.bytes < maxUnreservedBytes;
    if (!isResumable_)
        memory_.emplace(plan->points[0].cost.bytes);
}

Inspection::~Inspection() = default;

bool Inspection::resumeTraining(const Experiment& unresolvedExperiment) {
    if (!isResumable_ || !sweepsTrainingSteps(unresolvedExperiment) || usesImportedRuns(unresolvedExperiment.settings))
        return false;
    const Experiment other = resolveExperiment(unresolvedExperiment, computeDataShape(*source, settings));
    if (!producesSameResults(experiment, other))
        return false;
    settings = getCurrentPointSettings(other);
    seedCount = experiment.seedCount;
    selectedPair.reset();
    fit_.reset();
    return true;
}

Fit& Inspection::getFit() {
    if (!fitter_)
        fitter_ = family.makeFitter(getFittedData());
    if (!fit_)
        fit_ = fitter_->fit(settings, {});
    return *fit_;
}

MeasureResult Inspection::getMeasureResult(const Measure& measure) {
    return evaluateMeasure(measure, {family, getFit(), getFittedData()});
}

Matrix Inspection::predict(Split split) {
    return gac::computePredictions(getFit(), getFittedData(), split);
}

Matrix Inspection::predictOnInputs(const Matrix& inputs) {
    if (!gridData_ || gridData_->x.test.rows() != inputs.rows() || gridData_->x.test != inputs) {
        fit_.reset();
        fitter_.reset();
        gridData_ = data;
        gridData_->x.test = inputs;
        gridData_->y.test = gridData_->standardizedY.test = Matrix::Zero(inputs.rows(), data.y.train.cols());
    }
    return predict(Split::Test);
}

const KernelForm& Inspection::getKernel() {
    if (family.capabilities.requiresFullKernel)
        checkRowLimit();
    return getFit().getKernel();
}

TrainingHistory Inspection::trainWithSeed(int seedIndex,
                                          const std::function<void(const TrainingHistory&)>& onStep) const {
    const auto datasetSeed = Seed(experiment.firstSeed + seedIndex);
    const Dataset sampledDataset =
        seedIndex > 0 ? sampleDataset(*source->makeSampler(datasetSeed), settings, datasetSeed) : Dataset();
    const Dataset& dataset = seedIndex > 0 ? sampledDataset : data;
    const auto fitter = family.makeFitter(dataset);
    const auto trainedFit = fitter->fit(
        settings, {.computeTestError = std::bind_front(computeTestError, std::cref(dataset)), .onStep = onStep});
    TrainingHistory history = trainedFit->getHistory();
    if (!history.testErrors.empty() && !dataset.runTable)
        history.testErrors.back() =
            evaluateMeasure(*getTestErrorMeasure(dataset.task), {family, *trainedFit, dataset}).value();
    for (double& loss : history.losses)
        loss *= dataset.responseScaling.observed.stdDev * dataset.responseScaling.observed.stdDev;
    return history;
}

void Inspection::selectRowPair(RowPair rowNumbers) {
    const Index first = std::min<Index>(rowNumbers[0], getRowCount()) - 1,
                second = std::min<Index>(rowNumbers[1], getRowCount()) - 1;
    selectedPair = {first, second == first ? second - 1 : second};
}

double Inspection::computePairCosine() {
    const auto [first, second] = selectedPair.value_or(std::array<Index, 2>{0, 1});
    return getKernel().computeBlock({first, 1}, {second, 1})(0, 0);
}

Index Inspection::getRowCount() {
    return data.runTable ? getFit().getKernel().rows() : data.trainRowCount();
}

void Inspection::checkRowLimit() {
    constexpr Index maxRowCount = 2000;
    if (getRowCount() > maxRowCount)
        throw MeasureUnavailableError(
            DiagnosticCode::NotApplicable,
            formatText("{} = {} exceeds this panel's limit of {}",
                       data.runTable ? std::string("the checkpoint's sample count") : concat(keys::trainRowCount),
                       getRowCount(), maxRowCount));
}

} // namespace gac
