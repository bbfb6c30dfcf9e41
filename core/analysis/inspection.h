#pragma once

#include "core/kernels/complexity.h"
#include "core/kernels/training_history.h"
#include "core/models/kernel/gaussian_process.h"
#include "core/study/study.h"
#include "core/sweep/storage/source_cache.h"

namespace gac {

/// The dataset and model of an experiment's first seed at the current point. The model is fitted on first use.
/// Methods that use the model may throw MeasureUnavailableError.
class Inspection {
public:
    Inspection(const Experiment& experiment, SourceCache& sources);
    ~Inspection();

    /// If the current point of `experiment` is another training step of the same run, updates `settings` and returns
    /// true; the next fit then resumes the training. Otherwise returns false and changes nothing.
    bool resumeTraining(const Experiment& experiment);
    bool isResumable() const { return isResumable_; }

    MeasureResult getMeasureResult(const Measure& measure);
    Matrix predict(Split split);
    /// Returns the predictions for `inputs`, which replace the test inputs of the fit in all subsequent calls.
    Matrix predictOnInputs(const Matrix& inputs);
    const KernelForm& getKernel();
    /// Trains a model and records the test error during training. `seedIndex` is relative to `experiment.firstSeed`.
    /// Losses are in the units of the unstandardized target.
    TrainingHistory trainWithSeed(int seedIndex, const std::function<void(const TrainingHistory&)>& onStep = {}) const;
    GaussianProcess computePrior(const Matrix& inputs) const { return computePriorProcess(settings, data, inputs); }
    GaussianProcess computePosterior(const Matrix& inputs) const {
        return computePosteriorProcess(settings, data, inputs);
    }

    /// Sets `selectedPair` from the 1-based `rowNumbers`, clamped to the row count. If the two indices are then equal,
    /// the second index is decremented.
    void selectRowPair(RowPair rowNumbers);
    /// Returns the entry of the normalized kernel matrix for `selectedPair`.
    double computePairCosine();

    /// Returns the row count of the kernel matrix. For an imported run, this loads the checkpoint.
    Index getRowCount();

    /// Throws MeasureUnavailableError if getRowCount() exceeds 2000, the limit for updating an n × n panel
    /// interactively.
    void checkRowLimit();

    const Experiment experiment;
    const ModelFamily& family;
    Settings settings; ///< The settings at the current point.
    double seedId = 0; ///< The user-visible identifier of the first seed.
    int seedCount = 1; ///< The number of seeds to display, limited to those available at the current point.
    std::shared_ptr<const DataSource> source;
    Dataset data;
    std::optional<std::array<Index, 2>>
        selectedPair; ///< The 0-based indices of the two samples whose gradients are displayed.

    Color modelColor;                      ///< The color of the series that represent the fit.
    std::vector<PaletteColor> classColors; ///< The colors that are available for classes, in order of preference.

private:
    Fit& getFit();
    const Dataset& getFittedData() const { return gridData_ ? *gridData_ : data; }

    bool isResumable_ = false;
    std::optional<Dataset> gridData_; ///< A copy of `data` with the test inputs of predictOnInputs().

    std::optional<FitMemoryReservation> memory_;
    std::unique_ptr<Fitter> fitter_;
    std::unique_ptr<Fit> fit_;
};

} // namespace gac
