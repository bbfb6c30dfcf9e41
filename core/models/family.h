#pragma once

#include "core/base/registry.h"
#include "core/data/keys.h"
#include "core/params/parameter.h"

namespace gac {

// Setting keys that more than one family uses. Each family declares its other keys in its source file.
namespace keys {
inline constexpr SettingKey<std::string> activation{"model.activation"}, loss{"model.loss"};
inline constexpr SettingKey<double> ridge{"model.ridge"}, lengthScale{"model.length_scale"},
    learningRate{"model.learning_rate"}, momentum{"model.momentum"};
} // namespace keys

class Fitter;
struct Dataset;

/// The optional operations that a family's Fit and Fitter support, and properties of its models.
struct ModelCapabilities {
    bool hasSmoother = false;        ///< Whether Fit computes tr S and ‖S*‖² of the smoother matrix S.
    bool hasNorm = false;            ///< Whether Fit::computeSquaredNorm is supported.
    bool isLinearSmoother = false;   ///< Whether the smoother matrix is independent of the responses.
    bool hasRidgePath = false;       ///< Whether the family has a ridge and supports Fitter::fitOnRidgePath.
    bool hasSampleSizePath = false;  ///< Whether Fitter::fitOnSampleSizePath is supported.
    bool supportsInputScale = false; ///< Whether fits apply Dataset::inputScale or are invariant to it.
    bool canPredict = true;          ///< Whether fits can predict. If false, use Fit::getReportedError.
    bool usesFirstFeatureOnly = false;
    bool hasHistory = false;         ///< Whether Fit::getHistory is supported.
    bool requiresFullKernel = false; ///< Whether computing one kernel block costs as much as the full kernel.
    bool hasCovariance = false;      ///< Whether the kernel is a covariance function, defined for any two inputs.
    bool isFitParallel = false;      ///< Whether a fit is multithreaded, with all threads on one dataset.
};

/// The results that a fit must provide in addition to the kernel alignment.
struct FitRequirements {
    bool needsSolution = false; ///< Whether predictions, the smoother matrix or the RKHS norm are required.
    bool needsSpectrum = false;
};

/// The estimated time and memory of one fit, within a factor of about two. It is used to limit memory use and to
/// estimate the remaining time. The constants in each ModelFamily::estimateCost are seconds per inner-loop iteration
/// and bytes per matrix entry.
struct FitCost {
    double seconds = 0;
    double bytes = 0;
    double fallbackBytes = 0; ///< Additional memory for the fallback solvers of an ill-conditioned problem.
};

/// The single-core throughput of matrix multiplication; see docs/performance.md.
inline constexpr double gemmFlopsPerSecond = 1e11;

/// The theoretical value of a measure and its legend label. A NaN `value` is a missing value.
struct TheoreticalValue {
    double value;
    std::string label;
};

/// Describes a model family: its hyperparameters, capabilities, cost and fitter factory. To add a family, define it in
/// a new source file and register it in family.cpp.
struct ModelFamily {
    std::string key, label, formula, help;
    Parameters parameters;
    std::string capacityKey; ///< The hyperparameter that is swept by default.
    ModelCapabilities capabilities;
    /// The name of one training step, such as "Epoch", and the key of the step count. Both are set only if
    /// `capabilities.hasHistory` is true.
    std::string stepName, stepCountKey;
    std::map<std::string_view, TheoreticalTrend> dataTrends; ///< The theoretical trend of GAC for each data key.
    std::unique_ptr<Fitter> (*makeFitter)(const Dataset&) = nullptr;
    FitCost (*estimateCost)(const Settings&, const DataShape&, FitRequirements) = nullptr;

    // The remaining members of ModelFamily are optional.

    /// Settings that override the parameter defaults in the GUI if the data source is synthetic.
    Settings interactiveDefaults;
    /// Settings that override the parameter defaults during model selection, to reduce the family's test error.
    Settings comparisonSettings;
    /// The keys that model selection tunes sequentially, each jointly with the ridge if the family has one. If unset,
    /// `capacityKey` is tuned.
    std::optional<StringList> tunedKeys;
    /// Returns the keys for which a fitter reuses cached results while their values increase, outermost loop first.
    StringList (*getIncrementalKeys)(const Settings&) = nullptr;
    /// Returns the number of parameters per output. The model can interpolate if that number is at least the training
    /// sample count.
    double (*countParametersPerOutput)(const Settings&, const DataShape&) = nullptr;
    /// Returns the expected GAC for the given Settings and DataShape, or its limit as `sweptKey` tends to infinity.
    std::optional<TheoreticalValue> (*computeExpectedComplexity)(const Settings&, const DataShape&,
                                                                 std::string_view sweptKey) = nullptr;
    /// Returns the expected test MSE, or nullopt if the family has no closed form for the given Settings.
    std::optional<TheoreticalValue> (*computeExpectedRisk)(const Settings&, const DataShape&) = nullptr;
    /// Returns an estimate of the mean of K(x, x), which is the reference scale for `model.ridge`. If null, the scale
    /// is 1.
    double (*estimateKernelScale)(const Settings&, const DataShape&) = nullptr;
};

/// The decision tree family. With one leaf it is the constant predictor: the mean or the majority class.
extern const ModelFamily treeFamily;

/// The family of imported runs. It fits no model, so getFamilies() excludes it.
extern const ModelFamily runsFamily;

const Registry<ModelFamily>& getFamilies();
/// Returns the family that `model.family` names in `settings`. Throws InputError if the key is missing or unknown.
const ModelFamily& getFamily(const Settings& settings);
bool usesImportedRuns(const Settings& settings);

/// Returns the theoretical trend of GAC as the model or data parameter `key` increases, or nullopt if none applies.
std::optional<TheoreticalTrend> findTheoreticalTrend(const Settings& settings, std::string_view key);

/// Returns whether `settings` specify independent, normally distributed features.
bool hasNormalInputs(const Settings& settings);
/// Returns whether `settings` specify independent normal features of equal variance, as Theorem 2 of the paper assumes.
bool hasIsotropicInputs(const Settings& settings);

/// Returns the cost of computing the spectrum of a dense kernel with `matrixSize` rows, or zero if
/// `requirements.needsSpectrum` is false.
FitCost estimateSpectrumCost(double matrixSize, FitRequirements requirements);

inline FitCost operator+(const FitCost& a, const FitCost& b) {
    return {a.seconds + b.seconds, a.bytes + b.bytes, a.fallbackBytes + b.fallbackBytes};
}

} // namespace gac
