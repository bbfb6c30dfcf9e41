#pragma once

#include "core/models/family.h"

namespace gac {

class Fit;

/// The value of a measure, or a Diagnostic with the reason why it is missing. A value may also have a Diagnostic that
/// qualifies it.
class MeasureResult {
public:
    MeasureResult() = default; ///< Constructs a result that has not been computed.
    explicit MeasureResult(double value, const Diagnostic& diagnostic = {});
    static MeasureResult makeMissing(const Diagnostic& reason) { return MeasureResult(notANumber, reason); }

    bool isComputed() const { return hasValue() || diagnostic_ != nullptr; }
    bool hasValue() const { return !std::isnan(value_); }
    double value() const { return value_; } ///< Returns the value, or NaN if it is missing.
    /// Returns the Diagnostic of the value or of its absence. Its code is DiagnosticCode::None if there is no
    /// Diagnostic.
    const Diagnostic& diagnostic() const;

private:
    double value_ = notANumber;
    const Diagnostic* diagnostic_ = nullptr; // Interned, because the results of a sweep share identical diagnostics.
};

/// The Diagnostic message for a value that was computed from sketched gradients.
inline constexpr std::string_view sketchedNote = "sketched";

enum class MeasureRole { Complexity, Error, Uncertainty };
enum class DataRequirement { None, Classification, TrueFunction };

/// The inputs of a measure. The referenced objects must outlive this struct.
struct FittedModel {
    const ModelFamily& family;
    Fit& fit;
    const Dataset& data;
};

/// The descriptor of a measure. To add a measure, define its descriptor and register it in measure.cpp.
struct Measure {

    /// A capability that the model family must have, and the message to report if the family lacks it.
    struct CapabilityRequirement {
        bool ModelCapabilities::* capability = nullptr;
        std::string_view unsupportedReason;
    };

    std::string_view key, label;
    std::string_view legendLabel;       ///< An optional longer label for legends and lists.
    std::string_view fullName, meaning; ///< The unabbreviated name and a non-technical description.
    std::string_view formula, help;
    MeasureRole role = MeasureRole::Complexity;
    bool isBounded = false;         ///< Whether values lie in [0, 1]. Unbounded measures use a log axis.
    bool prefersLogitScale = false; ///< Whether values cluster near 1 and need a logit axis.
    /// Whether values can approach 0, as a training error does. Such a measure does not set the range of a log axis.
    bool canApproachZero = false;

    CapabilityRequirement familyRequirement;
    DataRequirement dataRequirement = DataRequirement::None;
    FitRequirements fitRequirements{.needsSolution = true};
    InvalidationStage invalidationStage = InvalidationStage::Responses; ///< The last stage that the value depends on.
    /// Returns the value of the measure for a fitted model. May throw MeasureUnavailableError.
    double (*compute)(const FittedModel&) = nullptr;
    /// Returns the Diagnostic that qualifies the computed value. This pointer is null if the measure never has one.
    Diagnostic (*makeNote)(const FittedModel&) = nullptr;

    std::string_view getLegendLabel() const { return legendLabel.empty() ? label : legendLabel; }
};

using Measures = std::vector<const Measure*>;

/// The measures that other modules reference directly.
extern const Measure gacMeasure, gacFinalMeasure, enpMeasure, trainMseMeasure, testMseMeasure, trainErrorMeasure,
    testErrorMeasure, testSeMeasure;

const Registry<Measure>& getMeasureRegistry();
/// Returns the measure named `key`. If there is none, throws an InputError that suggests the most similar registered
/// key.
inline const Measure* getMeasure(std::string_view key) {
    return &getDescriptor(getMeasureRegistry(), key, "measure");
}

/// Returns the test error measure that ranks models on `task`.
inline const Measure* getTestErrorMeasure(TaskType task) {
    return task == TaskType::Regression ? &testMseMeasure : &testErrorMeasure;
}

/// Formats each distinct diagnostic in `results` as "key, key: reason", separated by " | ". `results[i]` is the result
/// of `measures[i]`.
std::string formatMeasureNotes(const Measures& measures, std::span<const MeasureResult> results);

/// Returns the union of the fit requirements of `measures`.
FitRequirements getFitRequirements(const Measures& measures);

/// Returns the reason why `family` does not support `measure`, or an empty string if `measure` is supported.
std::string_view getUnsupportedReason(const Measure& measure, const ModelFamily& family);
/// Returns the reason why the model family in `settings` or the dataset with `shape` does not support `measure`, or an
/// empty string if `measure` is supported.
std::string_view getUnsupportedReason(const Measure& measure, const Settings& settings, const DataShape& shape);

/// Computes `measure` for `model`. If it is unsupported, unavailable or not finite, the result holds the reason.
MeasureResult evaluateMeasure(const Measure& measure, const FittedModel& model);

} // namespace gac
