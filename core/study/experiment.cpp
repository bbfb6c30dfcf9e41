#include "core/study/experiment.h"

#include "core/base/format.h"
#include "core/data/source.h"
#include "core/study/edit/labels.h"
#include "core/study/run_sweeps.h"

namespace gac {
namespace {

std::vector<double> computeRangeValues(const RangeSweep& range) {
    std::vector<double> values;
    for (int step = 0; step < range.stepCount; ++step) {
        const double fraction = range.stepCount > 1 ? double(step) / (range.stepCount - 1) : 0;
        const double value = range.spacing == Spacing::Log
                                 ? std::pow(10, std::lerp(std::log10(range.from), std::log10(range.to), fraction))
                                 : std::lerp(range.from, range.to, fraction);
        values.push_back(fraction == 0 ? range.from : fraction == 1 ? range.to : roundToSignificantDigits(value, 14));
    }
    values.insert(values.end(), range.extraValues.begin(), range.extraValues.end());
    if (!range.extraValues.empty())
        std::ranges::sort(values, [&](double a, double b) { return range.from <= range.to ? a < b : a > b; });
    return values;
}

void validateSweep(const Sweep& sweep, const Settings& settings) {
    for (const std::string& key : getSweepKeys(sweep))
        if (!getDeclaredParameter(settings, key).isNumeric())
            throw InputError(DiagnosticCode::InvalidValue,
                             formatText("{} cannot be swept: expected a numeric parameter, got one whose value is {}",
                                        key, getDeclaredParameter(settings, key).describeConstraint()));
    if (const auto* range = std::get_if<RangeSweep>(&sweep)) {
        if (range->spacing == Spacing::Log && !(range->from > 0 && range->to > 0))
            throw InputError(DiagnosticCode::InvalidValue,
                             formatText("a sweep of {} with log spacing requires \"from\" and \"to\" > 0, got {} and "
                                        "{}; use \"also\" to add 0",
                                        range->parameter, range->from, range->to));
    }
    const std::vector<Settings> points = getSweepPoints(sweep, settings);
    if (points.empty() || getSweepKeys(sweep).empty() || std::ssize(points) > maxSweepSteps + 1)
        throw InputError(DiagnosticCode::InvalidValue,
                         formatText("a sweep requires 1 to {} points and at least one key, got {} and {}",
                                    maxSweepSteps, formatCount(std::ssize(points), "point"),
                                    formatCount(std::ssize(getSweepKeys(sweep)), "key")));
    for (const Settings& point : points)
        for (const auto& [key, value] : point)
            getDeclaredParameter(settings, key).validateValue(value);
}

} // namespace

std::vector<const Parameter*> getDeclaredParameters(const Settings& settings, const OptionalDataShape& shape) {
    std::vector<const Parameter*> parameters;
    const ModelFamily& family = getFamily(settings);
    const RunTable* table = findRunTable(settings, shape);
    if (&family == &runsFamily && !table)
        for (const auto& [key, value] : settings)
            if (isHyperparameter(key))
                parameters.push_back(findParameter(settings, key));
    for (const Parameters* group :
         {table ? table->parameters : &family.parameters, &getSourceKind(settings).parameters})
        for (const Parameter& parameter : *group)
            parameters.push_back(&parameter);
    return parameters;
}

const Parameter* findParameter(const Settings& settings, std::string_view key) {
    if (isHyperparameter(key) && settings.hasKey(key) && usesImportedRuns(settings))
        return &registerHyperparameter(key, std::holds_alternative<double>(settings.at(key)) ? ValueType::Real
                                                                                             : ValueType::Text);
    return findParameter(
        key.starts_with(dataPrefix) ? getSourceKind(settings).parameters : getFamily(settings).parameters, key);
}

const Parameter& getDeclaredParameter(const Settings& settings, const std::string& key) {
    if (const Parameter* parameter = findParameter(settings, key))
        return *parameter;
    if (isHyperparameter(key) && usesImportedRuns(settings)) // The column is checked when the table is loaded.
        return registerHyperparameter(key, ValueType::Real);
    StringList keys;
    for (const Parameter* parameter : getDeclaredParameters(settings))
        if (key.starts_with(parameter->key.name[0]))
            keys.push_back(parameter->key);
    // The key that selects the source or family has no Parameter, so getDeclaredParameters() omits it.
    const std::string_view selectorKey = key.starts_with(dataPrefix) ? keys::source.name : keys::family.name;
    if (key.starts_with(selectorKey[0]) && key != selectorKey)
        keys.emplace_back(selectorKey);
    const std::string owner =
        key.starts_with(dataPrefix) ? getSourceKind(settings).key + " data" : getFamily(settings).key;
    throw InputError(DiagnosticCode::UnknownName,
                     formatText("{} is not a key of {}{}", quoteText(key), owner, formatSuggestion(key, keys)));
}

Settings applyDefaults(Settings settings) {
    settings.set(keys::source, getSourceKind(settings).key);
    const ModelFamily& family = getFamily(settings);
    const SourceKind& source = getSourceKind(settings);
    return applyDefaults(applyDefaults(std::move(settings), family.parameters), source.parameters);
}

StringList getSweepKeys(const Sweep& sweep) {
    if (const auto* range = std::get_if<RangeSweep>(&sweep))
        return {range->parameter};
    if (const auto* list = std::get_if<ValueListSweep>(&sweep))
        return {list->parameter};
    return std::get<PointListSweep>(sweep).keys;
}

StringList getSweptKeys(const Experiment& experiment) {
    StringList keys;
    for (const Sweep& sweep : experiment.sweeps)
        std::ranges::copy(getSweepKeys(sweep), std::back_inserter(keys));
    return keys;
}

bool isKeySwept(const Experiment& experiment, std::string_view key) {
    return std::ranges::count(getSweptKeys(experiment), key) > 0;
}

bool sweepsTrainingSteps(const Experiment& experiment) {
    return getSweptKeys(experiment) == StringList{getFamily(experiment.settings).stepCountKey};
}

std::vector<Settings> getSweepPoints(const Sweep& sweep, const Settings& settings) {
    if (const auto* pointList = std::get_if<PointListSweep>(&sweep))
        return pointList->points;
    const std::string key = getSweepKeys(sweep).front();
    const auto* range = std::get_if<RangeSweep>(&sweep);
    const bool isInteger = getDeclaredParameter(settings, key).isInteger();
    std::set<double> seenValues;
    std::vector<Settings> points;
    for (const double rawValue : range ? computeRangeValues(*range) : std::get<ValueListSweep>(sweep).values) {
        const double value = isInteger ? std::floor(rawValue + 0.5) : rawValue;
        const bool removesDuplicates = range || isInteger;
        if (!removesDuplicates || seenValues.insert(value).second)
            points.push_back({{key, value}});
    }
    if (points.empty() && usesImportedRuns(settings)) // Use a placeholder point until the run table is loaded.
        points.push_back({{key, settings.getNumberOr(key, 0)}});
    return points;
}

Settings applySweepPoint(Settings settings, const Sweep& sweep, const Settings& point) {
    for (const std::string& key : getSweepKeys(sweep))
        settings.erase(key);
    return settings.copyWithOverrides(point);
}

int findNearestSweepIndex(const Sweep& sweep, const Settings& settings) {
    const std::vector<Settings> points = getSweepPoints(sweep, settings);
    const Settings resolved = applyDefaults(settings);
    const StringList keys = getSweepKeys(sweep);
    const auto getLogCoordinate = [](const Settings& values, const std::string& key) {
        const double value = values.getNumberOr(key, 1e200); // An unset limit is treated as infinite.
        const double logMagnitude = std::log(std::abs(value) + 1e-200);
        return value < 0 ? 2 * std::log(1e-200) - logMagnitude : logMagnitude;
    };
    std::vector<double> distances(points.size());
    for (const std::string& key : keys) {
        const double currentCoordinate = getLogCoordinate(resolved, key);
        for (std::size_t i = 0; i < points.size(); ++i)
            distances[i] += std::abs(getLogCoordinate(points[i], key) - currentCoordinate);
    }
    return int(std::ranges::min_element(distances) - distances.begin());
}

Settings getCurrentPointSettings(const Experiment& experiment) {
    Settings settings = applyDefaults(experiment.settings);
    for (const Sweep& sweep : experiment.sweeps)
        settings = applySweepPoint(settings, sweep,
                                   getSweepPoints(sweep, settings)[findNearestSweepIndex(sweep, experiment.settings)]);
    return settings;
}

StringList formatSweptValues(const StringList& keys, const Settings& settings, int digits) {
    StringList labels;
    for (const std::string& key : keys)
        if (settings.hasKey(key))
            labels.push_back(formatLabeledNumber(getDeclaredParameter(settings, key), settings.getNumber(key), digits));
    return labels;
}

bool producesSameResults(const Experiment& a, const Experiment& b) {
    const auto getEffectiveSettings = [](const Experiment& experiment) {
        Settings settings = applyDefaults(experiment.settings);
        settings.erase(keys::fingerprint);
        for (const std::string& key : getSweptKeys(experiment))
            settings.erase(key);
        return settings;
    };
    return a.sweeps == b.sweeps && a.seedCount == b.seedCount && a.firstSeed == b.firstSeed &&
           a.measures == b.measures && getEffectiveSettings(a) == getEffectiveSettings(b);
}

Diagnostics findIneffectiveKeys(const Experiment& experiment) {
    Settings settings = applyDefaults(experiment.settings);
    // Ignore `keys::points`: explicit points make the sample and feature counts appear inapplicable, although both
    // still affect the test set.
    settings.erase(keys::points);
    Diagnostics warnings;
    for (const Parameter* parameter : getDeclaredParameters(settings)) {
        const bool isCustomized =
            isKeySwept(experiment, parameter->key) ||
            (settings.hasKey(parameter->key) && settings.at(parameter->key) != parameter->defaultValue);
        if (isCustomized && !parameter->appliesTo(settings))
            warnings.push_back(
                {DiagnosticCode::KeyWithoutEffect,
                 formatText("{} {} has no effect: it applies only to {}", parameter->key,
                            isKeySwept(experiment, parameter->key) ? "(swept)"
                                                                   : "= " + settings.getText(parameter->key),
                            parameter->applicabilityDescription),
                 "", parameter->key});
    }
    return warnings;
}

void validateExperiment(const Experiment& experiment) {
    const Settings& settings = experiment.settings;
    if (usesImportedRuns(settings) != getSourceKind(settings).isRunTable)
        throw InputError(DiagnosticCode::ConflictingSettings,
                         formatText("a run table requires both {} and {} to be {}, got {} and {}", keys::source,
                                    keys::family, runsFamily.key, getSourceKind(settings).key,
                                    getFamily(settings).key));
    for (const Parameter* parameter : getDeclaredParameters(settings))
        if (parameter->isRequired() && !settings.hasKey(parameter->key))
            throw InputError(
                DiagnosticCode::MissingSetting,
                formatText("required key {} is missing; expected {}", parameter->key, parameter->describeConstraint()));
    for (const auto& [key, value] : settings)
        if (key != keys::family && key != keys::source)
            getDeclaredParameter(settings, key).validateValue(value);
    if (experiment.sweeps.size() > 2)
        throw InputError(DiagnosticCode::LimitExceeded,
                         formatText("\"sweep\" must list at most 2 sweeps, got {}", experiment.sweeps.size()));
    for (const Sweep& sweep : experiment.sweeps)
        validateSweep(sweep, settings);
    const StringList keys = getSweptKeys(experiment);
    for (const std::string& key : keys)
        if (std::ranges::count(keys, key) > 1)
            throw InputError(DiagnosticCode::DuplicateName,
                             formatText("{} is swept {} times; a key may occur in only one sweep", key,
                                        std::ranges::count(keys, key)));
    for (const Measure* measure : experiment.measures)
        if (std::ranges::count(experiment.measures, measure) > 1)
            throw InputError(DiagnosticCode::DuplicateName,
                             formatText("\"measures\" must not contain a duplicate measure, got {} {} times",
                                        measure->key, std::ranges::count(experiment.measures, measure)));
}

} // namespace gac
