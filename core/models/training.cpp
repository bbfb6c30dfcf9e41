#include "core/models/training.h"

#include "core/base/format.h"
#include "core/base/lazy.h"
#include "core/kernels/complexity.h"

#include <cassert>

namespace gac {

void Trainer::recordStep(const char* stepName, Index step, double loss,
                         const std::function<std::unique_ptr<KernelForm>()>& makeKernel,
                         const RecordingOptions& recording) {
    assert(history_.losses.size() == history_.steps.size() + 1);
    constexpr double maxLossGrowth = 1e6;
    if (!(loss <= maxLossGrowth * history_.losses.front()))
        throw MeasureUnavailableError(
            Diagnostic{DiagnosticCode::TrainingDiverged,
                       formatText("training diverged by {} {}: the loss must be at most {} times its initial value",
                                  stepName, step, maxLossGrowth),
                       "decrease model.learning_rate or model.momentum",
                       keys::learningRate,
                       {{"Decrease learning rate", keys::learningRate, 0.1, QuickFix::Operation::Multiply}}});
    const auto kernelForm = makeKernel();
    history_.complexities.push_back(gradientAlignmentComplexity(*kernelForm));
    if (recording.recordsEntropy)
        history_.entropies.push_back(computeApproximateEntropy(*kernelForm));
    if (recording.computeTestError)
        history_.testErrors.push_back(isPlottedRecord(history_.steps.size())
                                          ? recording.computeTestError(computeResiduals(Split::Test))
                                          : notANumber);
    history_.steps.push_back(double(step));
    history_.losses.push_back(loss);
    if (recording.onStep)
        recording.onStep(history_);
}

void Trainer::removeLastRecord() {
    assert(!history_.steps.empty());
    for (auto* series :
         {&history_.losses, &history_.steps, &history_.complexities, &history_.entropies, &history_.testErrors})
        if (!series->empty())
            series->pop_back();
}

class TrainingFitter::TrainedFit : public Fit {
public:
    TrainedFit(TrainingFitter& fitter, const Settings& settings, const RecordingOptions& recording)
        : fitter_(fitter), settings_(settings),
          observedTrainer_(fitter.trainOrResumeRun(settings, ResponseKind::Observed, recording)) {}

    const Matrix& getResiduals(ResponseKind target, Split split) override {
        return residuals_[target][split].get([&] {
            return (target == ResponseKind::Observed ? observedTrainer_
                                                     : fitter_.trainOrResumeRun(settings_, target, {}))
                .computeResiduals(split);
        });
    }

    const KernelForm& getKernel() override {
        return *kernel_.get([&] { return observedTrainer_.computeKernel(); });
    }

    const TrainingHistory& getHistory() override { return observedTrainer_.history(); }

private:
    TrainingFitter& fitter_;
    Settings settings_;
    Trainer& observedTrainer_;
    PerResponseKind<PerSplit<Lazy<Matrix>>> residuals_;
    Lazy<std::unique_ptr<KernelForm>> kernel_;
};

std::unique_ptr<Fit> TrainingFitter::fit(const Settings& settings, const RecordingOptions& recording) {
    return std::make_unique<TrainedFit>(*this, settings, recording);
}

Trainer& TrainingFitter::trainOrResumeRun(const Settings& settings, ResponseKind target,
                                          const RecordingOptions& recording) {
    CachedRun& cachedRun = runs_[target];
    // Move the run out of the cache, so that an exception during training leaves `cachedRun` empty.
    CachedRun run = std::exchange(cachedRun, {});
    const Index stepCount = settings[stepCountKey_];
    if (run.trainer && run.settings[stepCountKey_] < stepCount && canResumeTraining(settings))
        run.settings.set(stepCountKey_, double(stepCount));
    const bool canResume = run.trainer && run.recordsEntropy == recording.recordsEntropy && run.settings == settings;
    auto trainer = canResume ? std::move(run.trainer) : createTrainer(settings, target);
    trainer->trainToStep(stepCount, recording);
    cachedRun = {settings, recording.recordsEntropy, std::move(trainer)};
    return *cachedRun.trainer;
}

Parameter makeLearningRateParameter(double defaultValue, SliderRange slider) {
    return {.key = keys::learningRate,
            .label = "Learning rate",
            .defaultValue = defaultValue,
            .domain = {1e-12, 1e3},
            .slider = slider,
            .help = "The step size of each gradient update."};
}

Parameter makeMomentumParameter(double defaultValue) {
    return {.key = keys::momentum,
            .label = "Momentum",
            .defaultValue = defaultValue,
            .domain = {0, 1},
            .slider = {0, 0.99},
            .help = "The fraction of the previous update that is added to the current update."};
}

} // namespace gac
