#pragma once

#include "core/params/data_shape.h"
#include "core/params/settings.h"

namespace gac {

enum class Spacing { Linear, Log };

struct SliderRange {
    double low = 0, high = 1;
    Spacing spacing = Spacing::Linear;
};

/// Returns a logarithmic slider range from `low` to `high`. If the parameter's domain contains 0, the slider's minimum
/// position maps to exactly 0.
constexpr SliderRange makeLogSlider(double low, double high) {
    return {low, high, Spacing::Log};
}

enum class TrendDirection { Increasing, Decreasing, Flat, NonMonotonic, Inconclusive };

/// The theoretically known trend of GAC as a parameter increases.
struct TheoreticalTrend {
    TrendDirection trend;
    enum class Scope { EveryDataset, InExpectation } scope;
    bool (*applies)(const Settings&) = nullptr; ///< The condition under which `trend` holds; null if it always holds.
};

/// The earliest computation stage that a parameter change invalidates. Sweeps and slider drags reuse the results of
/// earlier stages.
enum class InvalidationStage {
    Kernel,
    Smoother,
    Responses, ///< Equivalent to Kernel for model families whose kernel depends on the responses.
};

/// The declaration of a parameter, from which the sliders, the validation, the command-line options and the reference
/// tables are generated.
struct Parameter {
    AnyKey key;
    std::string label;
    std::string singularLabel; ///< The singular of `label`, such as "tree" for "Trees"; set only for a count.
    std::string symbol;        ///< An optional mathematical symbol, which replaces `label` next to a value.
    std::optional<SettingValue> defaultValue;
    /// An optional function that overrides `defaultValue`. The function may read previously declared parameters.
    double (*computeDefault)(const Settings&) = nullptr;
    /// A description of the behavior when the key is unset. The parameter is required if `unsetDescription` is empty
    /// and `defaultValue` is unset.
    std::string unsetDescription;
    Interval domain;
    SliderRange slider;
    StringList choices;      ///< The allowed string values. If empty, any string is allowed.
    StringList choiceLabels; ///< Optional GUI labels for `choices`.
    std::string help;
    std::optional<TheoreticalTrend> theoreticalTrend;
    /// The condition under which the parameter applies, or null if the parameter always applies.
    bool (*applies)(const Settings&) = nullptr;
    std::string applicabilityDescription; ///< A description of the `applies` condition for messages.
    /// An optional function that returns a data-dependent range, which overrides `slider` once the data is loaded.
    Interval (*suggestRange)(const DataShape&) = nullptr;
    /// An optional function that returns the value that the GUI sets when the model family or the data changes.
    double (*suggestValue)(const DataShape&) = nullptr;
    std::string statusMessage; ///< The status message that the GUI displays while the slider is dragged.
    InvalidationStage invalidationStage = InvalidationStage::Kernel;
    bool isAdvanced = false;             ///< True if the GUI lists the parameter in the collapsed "More" section.
    bool requiresClassification = false; ///< True if regression requires `defaultValue` and hides the parameter.
    bool affectsDataShape = false;       ///< True if the parameter changes the sample count or the feature count.
    bool isParsingOption = false;        ///< True for a file parsing option, which has no slider and cannot be swept.

    bool isInteger() const { return key.type == ValueType::Integer; }
    bool isPath() const { return key.type == ValueType::Path; }
    bool isNumeric() const { return (key.type == ValueType::Real || isInteger()) && !isParsingOption; }
    bool isRequired() const { return !defaultValue && unsetDescription.empty(); }
    bool appliesTo(const Settings& settings) const { return !applies || applies(settings); }

    Interval getSliderRange(const std::optional<DataShape>& shape) const {
        return suggestRange && shape ? suggestRange(*shape) : Interval{slider.low, slider.high};
    }

    /// Formats `value` for display in the GUI.
    std::string formatValueLabel(const SettingValue& value) const;

    /// Describes the valid values for messages and the manual, such as "an integer from 1 to 100".
    std::string describeConstraint() const;

    /// Throws an InputError that names the key, the value and the constraint if `value` is invalid.
    void validateValue(const SettingValue& value) const;

    /// Parses and validates `input`, which is a number, a string or a comma-separated list, depending on the key's
    /// type.
    SettingValue parseValue(const std::string& input) const;
};

/// Returns `value` rounded to `digits` significant digits.
double roundToSignificantDigits(double value, int digits);

using Parameters = std::vector<Parameter>;

/// Returns the parameter with `key`, or null if `parameters` does not contain it.
const Parameter* findParameter(const Parameters& parameters, std::string_view key);
/// Returns `settings` with each unset key of `parameters` set to its default value, if it has one.
Settings applyDefaults(Settings settings, const Parameters& parameters);

} // namespace gac
