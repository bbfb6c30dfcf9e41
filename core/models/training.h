#pragma once

#include "core/models/family.h"
#include "core/models/fit.h"

namespace gac {

/// One training run of a model whose kernel changes during training.
class Trainer {
public:
    virtual ~Trainer() = default;

    /// Continues training up to `stepCount` steps. The result equals that of a new run of that length.
    virtual void trainToStep(Index stepCount, const RecordingOptions& recording) = 0;
    virtual Matrix computeResiduals(Split split) = 0;
    virtual std::unique_ptr<KernelForm> computeKernel() = 0;

    const TrainingHistory& history() const { return history_; }

protected:
    /// Appends `loss`, GAC and the values that `recording` selects to the history. `stepName` is "epoch" or "stage".
    /// Throws MeasureUnavailableError if `loss` indicates divergence.
    void recordStep(const char* stepName, Index step, double loss,
                    const std::function<std::unique_ptr<KernelForm>()>& makeKernel, const RecordingOptions& recording);
    void removeLastRecord();

    TrainingHistory history_;
};

/// Base class for iteratively trained families. Resumes the cached run if the only changed setting is an increase of
/// `stepCountKey`.
class TrainingFitter : public Fitter {
public:
    std::unique_ptr<Fit> fit(const Settings& settings, const RecordingOptions& recording) final;
    void invalidateResponses() override { runs_ = {}; }

protected:
    explicit TrainingFitter(SettingKey<Index> stepCountKey) : stepCountKey_(stepCountKey) {}

    virtual std::unique_ptr<Trainer> createTrainer(const Settings& settings, ResponseKind target) = 0;
    virtual bool canResumeTraining(const Settings&) const { return true; }

private:
    class TrainedFit;
    struct CachedRun {
        Settings settings;
        bool recordsEntropy = false;
        std::unique_ptr<Trainer> trainer;
    };

    Trainer& trainOrResumeRun(const Settings& settings, ResponseKind target, const RecordingOptions& recording);

    SettingKey<Index> stepCountKey_;
    PerResponseKind<CachedRun> runs_;
};

Parameter makeLearningRateParameter(double defaultValue, SliderRange slider);
Parameter makeMomentumParameter(double defaultValue);

} // namespace gac
