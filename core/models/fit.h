#pragma once

#include "core/data/dataset.h"
#include "core/kernels/kernel_form.h"
#include "core/kernels/training_history.h"
#include "core/models/class_decision.h"
#include "core/params/settings.h"

#include <stdexcept>

namespace gac {

inline std::logic_error makeMissingCapabilityError() {
    return std::logic_error(
        "an optional Fit or Fitter method was called, but the family's ModelCapabilities do not declare it");
}

/// A fitted model whose results are computed on demand. Every method may throw MeasureUnavailableError. Call the
/// optional methods only if the family's ModelCapabilities declare them.
class Fit {
public:
    virtual ~Fit() = default;

    /// Returns responses minus predictions on `split`, for the model fitted to `target` with the same settings.
    virtual const Matrix& getResiduals(ResponseKind target, Split split) = 0;
    /// Returns the predicted class index of each sample in `split`. `data` is the classification dataset that was
    /// fitted.
    virtual ClassIndices predictClasses(const Dataset& data, Split split) {
        return decideClassesFromResiduals(data, split, getResiduals(ResponseKind::Observed, split));
    }
    virtual const KernelForm& getKernel() = 0;

    /// Returns tr S, where the smoother matrix S maps the training responses to the training predictions.
    virtual double computeSmootherTrace() { throw makeMissingCapabilityError(); }
    /// Returns ‖S*‖², where S* maps the training responses to the test predictions.
    virtual double computeTestSmootherSquaredNorm() { throw makeMissingCapabilityError(); }
    /// Returns the squared RKHS norm of the fitted function.
    virtual double computeSquaredNorm() { throw makeMissingCapabilityError(); }
    virtual const TrainingHistory& getHistory() { throw makeMissingCapabilityError(); }
    /// Returns the error that an external framework recorded for the given measure key.
    virtual double getReportedError(std::string_view) { throw makeMissingCapabilityError(); }
};

/// Returns the predictions of the observed responses on `split`, in the target's original units.
inline Matrix computePredictions(Fit& fit, const Dataset& data, Split split) {
    return data.computePredictions(split, fit.getResiduals(ResponseKind::Observed, split));
}

/// Selects the values that are appended to the TrainingHistory at each recorded step.
struct RecordingOptions {
    bool recordsEntropy = false;
    std::function<double(const Matrix& testResiduals)>
        computeTestError; ///< Computes the test error of each plotted step.
    std::function<void(const TrainingHistory&)> onStep;
};

/// Fits one family to one dataset, which must outlive the fitter.
/// Each fit is bitwise identical to that of a newly constructed fitter: earlier calls affect only the speed.
class Fitter {
public:
    virtual ~Fitter() = default;

    /// Returns the fit for `settings`, which need not outlive the call. The fit references the fitter's state and is
    /// valid until the next method call on the fitter.
    virtual std::unique_ptr<Fit> fit(const Settings& settings, const RecordingOptions& recording) = 0;

    /// Lets the fitter preallocate for `largestSettings`, the settings of the upcoming fit whose incremental keys have
    /// the largest values. The call affects only speed.
    virtual void reserveCapacity(const Settings& /*largestSettings*/) {}

    /// Returns `inputs` after the preprocessing that the covariance function derives from the training inputs. The
    /// result is a fixed point: a fitter that is trained on it does not transform it further.
    virtual Matrix transformInputs(const Matrix& inputs) const { return inputs; }

    /// Discards cached state after the dataset's responses, and possibly its inputScale, were modified in place. State
    /// that depends only on x may be retained.
    virtual void invalidateResponses() = 0;

    // The following optional methods match fit() to four significant digits, but reuse a factorization or neighbor
    // ranking across a sweep. `sweepValues` holds all ridge values or sample sizes of the sweep in ascending order.

    virtual std::unique_ptr<Fit> fitOnRidgePath(const Settings&, const std::vector<double>& /*sweepValues*/) {
        throw makeMissingCapabilityError();
    }
    /// Fits a prefix of the dataset's rows. `prefixData` holds the responses of that prefix and must outlive the fit.
    virtual std::unique_ptr<Fit> fitOnSampleSizePath(const Settings&, const std::vector<double>& /*sweepValues*/,
                                                     const Dataset& /*prefixData*/) {
        throw makeMissingCapabilityError();
    }
};

/// Constructs a `FitterType` for `data`. Use it as ModelFamily::makeFitter.
template <class FitterType>
std::unique_ptr<Fitter> createFitter(const Dataset& data) {
    return std::make_unique<FitterType>(data);
}

} // namespace gac
