#include "core/study/edit/edits.h"

#include "core/data/source.h"
#include "core/data/synthetic.h"
#include "core/study/edit/labels.h"
#include "core/study/interpolation.h"
#include "core/study/run_sweeps.h"

#include <cassert>

namespace gac {

extern const ModelFamily randomFeaturesFamily;

namespace {

constexpr int gridStepCount = 24;

int getDefaultStepCount(const Settings& settings) {
    constexpr int iterativeStepCount = 14, closedFormStepCount = 48;
    return getFamily(settings).capabilities.hasHistory ? iterativeStepCount : closedFormStepCount;
}

bool canSweepKey(const Settings& settings, const std::string& key) {
    const Parameter* parameter = usesImportedRuns(settings) && isHyperparameter(key)
                                     ? &getDeclaredParameter(settings, key)
                                     : findParameter(settings, key);
    return parameter && parameter->isNumeric() && parameter->appliesTo(applyDefaults(settings));
}

/// Removes the interpolation threshold from the `extraValues` of each range and sets `includesThreshold` instead, so
/// that the sweep still contains the threshold after the sample count changes.
void makeThresholdsDataDependent(Experiment& experiment, const OptionalDataShape& shape) {
    for (std::size_t sweepIndex = 0; sweepIndex < experiment.sweeps.size(); ++sweepIndex) {
        const std::optional<double> value = computeInterpolationThreshold(experiment, sweepIndex, shape);
        auto* range = std::get_if<RangeSweep>(&experiment.sweeps[sweepIndex]);
        if (value && std::erase(range->extraValues, *value) > 0)
            range->includesThreshold = true;
    }
}

/// Sets the parameters of sweep `sweepIndex` to their values at the current point. Called before that sweep is removed.
void fixSweepAtCurrentPoint(Experiment& experiment, std::size_t sweepIndex, const OptionalDataShape& shape) {
    assert(sweepIndex < experiment.sweeps.size());
    const Sweep resolved = resolveExperiment(experiment, shape).sweeps[sweepIndex];
    selectSweepPoint(experiment, sweepIndex, findNearestSweepIndex(resolved, experiment.settings), shape);
    // Unset the training step, because a fixed step would truncate runs that are still training.
    if (getSweepKeys(resolved) == StringList{keys::step})
        experiment.settings.erase(keys::step);
}

void removeInapplicableSweeps(Experiment& experiment, const OptionalDataShape& shape) {
    const auto isInapplicable = [&](const Sweep& sweep) {
        return !std::ranges::all_of(getSweepKeys(sweep),
                                    [&](const std::string& key) { return canSweepKey(experiment.settings, key); });
    };
    if (std::erase_if(experiment.sweeps, isInapplicable) > 0 && experiment.sweeps.empty())
        sweepParameter(experiment, 0, getFamily(experiment.settings).capacityKey, shape);
}

/// Returns the family's `capacityKey`. If its slider maximum for `shape` is below 3, as for a linear model with one
/// feature, returns the first sweepable key of `keys::inputDimension` and `keys::ridge` instead.
std::string chooseDefaultSweepKey(const Settings& settings, const OptionalDataShape& shape) {
    std::string capacityKey = getFamily(settings).capacityKey;
    if (getDeclaredParameter(settings, capacityKey).getSliderRange(shape).high < 3)
        for (const std::string fallbackKey : std::to_array<AnyKey>({keys::inputDimension, keys::ridge}))
            if (canSweepKey(settings, fallbackKey))
                return fallbackKey;
    return capacityKey;
}

/// Returns whether `key` is `keys::ridge` and `value` is exactly 0. λ = 0 can make the kernel system ill-conditioned,
/// so that value is not transferred to another family or dataset.
bool isZeroRidge(const std::string& key, const SettingValue& value) {
    return key == keys::ridge && value == SettingValue(0.0);
}

/// Sets `keys::ridge` in `settings` to 1e-3 if it is unset and the data is loaded from a file. Data files can contain
/// near-duplicate samples, which make the kernel system ill-conditioned as λ approaches 0.
void setFileDataRidge(Settings& settings) {
    if (getSourceKind(settings).readsFile() && findParameter(settings, keys::ridge) && !settings.hasKey(keys::ridge))
        settings.set(keys::ridge, 1e-3);
}

/// Sets the unset model parameters in `settings` whose defaults depend on the data source or on `shape`.
void applyDataDependentDefaults(Settings& settings, const OptionalDataShape& shape) {
    for (const Parameter& parameter : getFamily(settings).parameters)
        if (shape && parameter.suggestValue && !settings.hasKey(parameter.key))
            settings.set(parameter.key, parameter.suggestValue(*shape));
    if (!getSourceKind(settings).readsFile())
        settings = getFamily(settings).interactiveDefaults.copyWithOverrides(settings);
    setFileDataRidge(settings);
}

/// Returns whether the value of `key` in `experiment` can be copied to `family`. `key` must be a numeric parameter of
/// both families, and must not be swept unless it is `family.capacityKey`.
bool canTransferValue(const Experiment& experiment, const std::string& key, const ModelFamily& family) {
    const Parameter *oldParameter = findParameter(experiment.settings, key),
                    *newParameter = findParameter(family.parameters, key);
    return newParameter && newParameter->isNumeric() && !family.capabilities.hasHistory &&
           !isZeroRidge(key, experiment.settings.at(key)) &&
           (oldParameter->suggestValue == nullptr) == (newParameter->suggestValue == nullptr) &&
           (!isKeySwept(experiment, key) || key == family.capacityKey);
}

ValueListSweep makeSweepAroundCurrentValue(const Settings& settings, const std::string& key,
                                           const OptionalDataShape& shape) {
    if (usesImportedRuns(settings))
        return {key};
    if (key == keys::ridge)
        return {key, {0, 0.01, 1}};
    const Parameter& parameter = getDeclaredParameter(settings, key);
    const Interval slider = parameter.getSliderRange(shape);
    const bool logarithmic = parameter.slider.spacing == Spacing::Log;
    const double factor = logarithmic ? 3 : 2;
    const double midpoint = logarithmic ? std::sqrt(slider.low * slider.high) : slider.high / 4;
    const double currentValue = applyDefaults(settings).getNumberOr(key, midpoint),
                 center = currentValue > 0 ? currentValue : midpoint;
    std::set<double> values{currentValue};
    for (const double value : {center / factor, center * factor, center / factor / factor, center * factor * factor})
        if (const double clampedValue = std::clamp(roundToSignificantDigits(value, 2), slider.low, slider.high);
            values.size() < 3)
            values.insert(parameter.isInteger() ? std::round(clampedValue) : clampedValue);
    std::vector<double> sortedValues(values.begin(), values.end());
    for (double& value : sortedValues)
        value = parameter.isInteger() ? std::round(value) : roundToSignificantDigits(value, 4);
    return {key, sortedValues};
}

/// Switches to random features if the family of `experiment` would ignore some of `featureCount` features.
void replaceSingleFeatureFamily(Experiment& experiment, Index featureCount, const OptionalDataShape& shape) {
    if (featureCount > 1 && getFamily(experiment.settings).capabilities.usesFirstFeatureOnly)
        changeFamily(experiment, randomFeaturesFamily, shape);
}

void matchFeatureCountToTarget(Experiment& experiment, const OptionalDataShape& shape) {
    const std::optional<Index> featureCount = findTargetFeatureCount(applyDefaults(experiment.settings));
    if (!featureCount || experiment.settings.getValueOr(keys::inputDimension, 1) == *featureCount)
        return;
    experiment.settings.set(keys::inputDimension, double(*featureCount));
    experiment.settings.erase(keys::points); // Custom samples have the previous number of features.
    replaceSingleFeatureFamily(experiment, *featureCount, shape);
}

std::string makePinnedName(const Study& study, const Experiment& experiment) {
    const ModelFamily& family = getFamily(experiment.settings);
    const Settings settings = applyDefaults(experiment.settings);
    StringList parts{family.label};
    for (const Parameter& parameter : family.parameters)
        if (parameter.isNumeric() && settings.hasKey(parameter.key) && !isKeySwept(experiment, parameter.key) &&
            parts.size() < 3)
            parts.push_back(formatLabeledNumber(parameter, settings.getNumber(parameter.key)));
    return makeUniqueName(study, joinStrings(parts, ", "));
}

} // namespace

std::string makeUniqueName(const Study& study, const std::string& baseName) {
    std::string name = baseName;
    for (int suffix = 2; std::ranges::count(study.experiments, name, &Experiment::name) > 0; ++suffix)
        name = concat(baseName, " (", suffix, ')');
    return name;
}

RangeSweep makeDefaultRange(const Settings& settings, const Parameter& parameter, const OptionalDataShape& shape,
                            int stepCount) {
    const Interval slider = parameter.getSliderRange(shape);
    const bool mayInterpolate = getFamily(settings).countParametersPerOutput && parameter.isInteger();
    if (parameter.isInteger() && parameter.slider.spacing == Spacing::Linear)
        stepCount = std::min(stepCount, int(slider.high - slider.low) + 1);
    return {parameter.key, slider.low, slider.high, stepCount, parameter.slider.spacing, {}, mayInterpolate};
}

void setValue(Experiment& experiment, const std::string& key, std::optional<SettingValue> value,
              const OptionalDataShape& shape) {
    if (key == keys::trainRowCount)
        makeThresholdsDataDependent(experiment, shape);
    if (key == keys::path) { // The layout settings of the previous data file do not apply to the new file.
        experiment.settings.erase(keys::arrays);
        for (const AnyKey lineKey : keys::fileSpecificKeys)
            experiment.settings.erase(lineKey);
    }
    if (key == keys::path || key == keys::testPath) {
        experiment.settings.erase(keys::testLayout);
        experiment.settings.erase(keys::otherColumns);
    }
    experiment.settings.set(key, std::move(value));
    if (key == keys::target)
        matchFeatureCountToTarget(experiment, shape);
    removeInapplicableSweeps(experiment, shape);
}

void applyQuickFix(const QuickFix& fix, Settings& settings) {
    SettingValue value = fix.operand;
    if (fix.operation == QuickFix::Operation::Multiply) {
        const double product = std::get<double>(fix.operand) * applyDefaults(settings).getNumberOr(fix.key, 0);
        value = std::max(roundToSignificantDigits(product, 2), fix.minValue);
    }
    settings.set(fix.key, std::move(value));
    if (fix.key.starts_with(dataPrefix)) // `keys::fingerprint` is stale after `fix` changes a data setting.
        settings.erase(keys::fingerprint);
}

void applyDataQuickFix(const QuickFix& fix, const Settings& data, Study& study) {
    for (Experiment& experiment : study.experiments)
        if (experiment.settings.filterByPrefix(dataPrefix) == data)
            applyQuickFix(fix, experiment.settings);
}

void setSweptValue(Experiment& experiment, const std::string& key, double value, const OptionalDataShape& shape) {
    const Experiment resolved = resolveExperiment(experiment, shape);
    experiment.settings.set(key, value);
    for (std::size_t sweepIndex = 0; sweepIndex < experiment.sweeps.size(); ++sweepIndex) {
        const Sweep& resolvedSweep = resolved.sweeps[sweepIndex];
        if (getSweepKeys(resolvedSweep) != StringList{key} ||
            std::ranges::count(getSweepPoints(resolvedSweep, experiment.settings), Settings{{key, value}}) > 0)
            continue;
        if (auto* range = std::get_if<RangeSweep>(&experiment.sweeps[sweepIndex]))
            range->extraValues.push_back(value);
        else if (auto* list = std::get_if<ValueListSweep>(&experiment.sweeps[sweepIndex]);
                 list && !list->values.empty())
            list->values.insert(std::ranges::find_if(list->values, [&](double other) { return other > value; }), value);
    }
}

void selectSweepPoint(Experiment& experiment, std::size_t sweepIndex, int pointIndex, const OptionalDataShape& shape) {
    const Sweep resolved = resolveExperiment(experiment, shape).sweeps[sweepIndex];
    const std::vector<Settings> points = getSweepPoints(resolved, experiment.settings);
    experiment.settings =
        applySweepPoint(experiment.settings, resolved, points[std::clamp(pointIndex, 0, int(points.size()) - 1)]);
}

void sweepParameter(Experiment& experiment, std::size_t sweepIndex, const std::string& key,
                    const OptionalDataShape& shape) {
    assert(sweepIndex < 2);
    auto& sweeps = experiment.sweeps;
    if (sweepIndex < sweeps.size() && getSweepKeys(sweeps[sweepIndex]) == StringList{key})
        return;
    if (sweeps.size() == 2 && getSweepKeys(sweeps[1 - sweepIndex]) == StringList{key})
        return std::swap(sweeps[0], sweeps[1]);
    if (sweepIndex == 1 && findShortSecondSweep(experiment))
        return setShortSecondSweep(experiment, key, shape);
    if (sweepIndex < sweeps.size())
        fixSweepAtCurrentPoint(experiment, sweepIndex, shape);
    const int stepCount =
        std::min(getDefaultStepCount(experiment.settings), sweepIndex > 0 ? gridStepCount : maxSweepSteps);
    sweeps.resize(std::max(sweeps.size(), sweepIndex + 1));
    if (usesImportedRuns(experiment.settings))
        sweeps[sweepIndex] = ValueListSweep{key};
    else
        sweeps[sweepIndex] =
            makeDefaultRange(experiment.settings, getDeclaredParameter(experiment.settings, key), shape, stepCount);
    if (sweeps.size() == 2 && std::ranges::count(getSweepKeys(sweeps[1 - sweepIndex]), key) > 0)
        sweeps.erase(sweeps.begin() + Index(1 - sweepIndex));
    if (const RunTable* table = findRunTable(experiment.settings, shape))
        unsetDependentKeys(experiment, *table);
}

void setShortSecondSweep(Experiment& experiment, const std::string& key, const OptionalDataShape& shape) {
    removeSecondSweep(experiment, shape);
    if (experiment.sweeps.empty())
        addSecondSweep(experiment, shape);
    if (canSweepKey(experiment.settings, key) && !isKeySwept(experiment, key))
        experiment.sweeps.emplace_back(makeSweepAroundCurrentValue(experiment.settings, key, shape));
}

const ValueListSweep* findShortSecondSweep(const Experiment& experiment) {
    const auto* list = experiment.sweeps.size() == 2 ? std::get_if<ValueListSweep>(&experiment.sweeps[1]) : nullptr;
    return list && list->values.size() <= maxCurveCount ? list : nullptr;
}

void addSecondSweep(Experiment& experiment, const OptionalDataShape& shape) {
    StringList candidates{getFamily(experiment.settings).capacityKey, keys::ridge};
    if (usesImportedRuns(experiment.settings)) {
        const RunTable* table = findRunTable(experiment.settings, shape);
        candidates = table ? findIndependentKeys(*table, {}) : StringList();
    }
    for (const Parameter* parameter : getDeclaredParameters(experiment.settings))
        candidates.push_back(parameter->key);
    for (const std::string& key : candidates)
        if (experiment.sweeps.size() < 2 && canSweepKey(experiment.settings, key) && !isKeySwept(experiment, key))
            sweepParameter(experiment, experiment.sweeps.size(), key, shape);
}

Experiment getBuiltInExperiment(const Study& study) {
    const auto isBuiltIn = [](const Experiment& experiment) { return !usesImportedRuns(experiment.settings); };
    if (isBuiltIn(study.activeExperiment()))
        return study.activeExperiment();
    if (const auto found = std::ranges::find_if(study.experiments, isBuiltIn); found != study.experiments.end())
        return *found;
    const ModelFamily& family = randomFeaturesFamily;
    Experiment experiment{.name = makeUniqueName(study, family.label),
                          .settings = getSourceKind({}).initialSettings.copyWithOverrides({{keys::family, family.key}}),
                          .seedCount = 5,
                          .autoLabel = true};
    changeFamily(experiment, family, {});
    for (const Measure* measure : study.activeExperiment().measures)
        if (measure->role == MeasureRole::Error)
            setMeasureEnabled(experiment, measure, true);
    return experiment;
}

void activateBuiltInExperiment(Study& study) {
    if (!usesImportedRuns(study.activeExperiment().settings))
        return;
    const Experiment builtIn = getBuiltInExperiment(study);

    if (std::ranges::count(study.experiments, builtIn.name, &Experiment::name) == 0)
        study.experiments.push_back(builtIn);
    study.activeExperiment().pinned = true;
    study.activeIndex = getExperimentIndex(study, builtIn.name);
    // Pin the built-in experiment so that it stays visible when the run table experiment is activated again.
    study.activeExperiment().pinned = true;
}

void changeFamily(Experiment& experiment, const ModelFamily& family, const OptionalDataShape& shape) {
    Settings settings{{keys::family, family.key}};
    for (const auto& [key, value] : experiment.settings)
        if (key.starts_with(dataPrefix) || canTransferValue(experiment, key, family))
            settings.set(key, value);
    applyDataDependentDefaults(settings, shape);
    const bool wasGrid = experiment.sweeps.size() == 2;
    const ValueListSweep shortSweep =
        findShortSecondSweep(experiment) ? *findShortSecondSweep(experiment) : ValueListSweep();
    experiment.settings = std::move(settings);
    experiment.sweeps.clear();
    sweepParameter(experiment, 0, chooseDefaultSweepKey(experiment.settings, shape), shape);
    if (wasGrid && shortSweep.values.empty())
        addSecondSweep(experiment, shape);
    else if (wasGrid && canSweepKey(experiment.settings, shortSweep.parameter) &&
             !isKeySwept(experiment, shortSweep.parameter))
        experiment.sweeps.emplace_back(shortSweep);
}

void changeData(Experiment& experiment, const Settings& data, const OptionalDataShape& shape) {
    assert(!usesImportedRuns(experiment.settings));
    Settings settings = data;
    for (const auto& [key, value] : experiment.settings)
        if (key.starts_with(modelPrefix) && !isZeroRidge(key, value))
            settings.set(key, value);
    for (const Parameter& parameter : getFamily(settings).parameters)
        if (shape &&
            (parameter.suggestValue || (parameter.requiresClassification && shape->task == TaskType::Regression)))
            settings.erase(parameter.key);
    for (const auto& [key, value] : getFamily(settings).interactiveDefaults)
        if (settings.getText(key) == formatSettingValue(value))
            settings.erase(key);
    applyDataDependentDefaults(settings, shape);
    experiment.settings = std::move(settings);
    if (shape)
        replaceSingleFeatureFamily(experiment, shape->featureCount, shape);
    removeInapplicableSweeps(experiment, shape);
    const int stepCount = std::min(getDefaultStepCount(experiment.settings),
                                   experiment.sweeps.size() > 1 ? gridStepCount : maxSweepSteps);
    for (Sweep& sweep : experiment.sweeps) {
        const Parameter& parameter = getDeclaredParameter(experiment.settings, getSweepKeys(sweep).front());
        if (!parameter.suggestRange)
            continue;
        if (findShortSecondSweep(experiment) && &sweep == &experiment.sweeps.back())
            sweep = makeSweepAroundCurrentValue(experiment.settings, parameter.key, shape);
        else
            sweep = makeDefaultRange(experiment.settings, parameter, shape, stepCount);
    }
}

void setMeasureEnabled(Experiment& experiment, const Measure* measure, bool enabled) {
    const auto hasHigherRegistryIndex = [&](const Measure* other) {
        return getRegistryIndex(getMeasureRegistry(), *other) > getRegistryIndex(getMeasureRegistry(), *measure);
    };
    if (!enabled)
        std::erase(experiment.measures, measure);
    else if (!experiment.hasMeasure(measure))
        experiment.measures.insert(std::ranges::find_if(experiment.measures, hasHigherRegistryIndex), measure);
}

void removeSecondSweep(Experiment& experiment, const OptionalDataShape& shape) {
    if (experiment.sweeps.size() < 2)
        return;
    fixSweepAtCurrentPoint(experiment, 1, shape);
    experiment.sweeps.pop_back();
}

void pinExperiment(Study& study, Experiment experiment, const OptionalDataShape& shape) {
    removeSecondSweep(experiment, shape); // Pin only the displayed slice of a two-dimensional sweep.
    experiment.name = makePinnedName(study, experiment);
    experiment.pinned = experiment.autoLabel = true;
    study.experiments.push_back(std::move(experiment));
}

void unpinExperiment(Study& study, std::size_t index) {
    assert(index < study.experiments.size());
    if (index == study.activeIndex) {
        study.activeExperiment().pinned = false;
        return;
    }
    for (Panel& panel : study.panels)
        std::erase(panel.experiments, study.experiments[index].name);
    study.experiments.erase(study.experiments.begin() + Index(index));
    if (study.activeIndex > index)
        --study.activeIndex;
}

void removeExperiments(Study& study, const std::function<bool(const Experiment&)>& shouldRemove) {
    const std::string activeName = study.activeExperiment().name;
    std::erase_if(study.experiments, shouldRemove);
    assert(!study.experiments.empty());
    const auto findIndex = [&](const std::string& name) {
        return std::size_t(std::ranges::find(study.experiments, name, &Experiment::name) - study.experiments.begin());
    };
    const auto isRemoved = [&](const std::string& name) { return findIndex(name) == study.experiments.size(); };
    std::erase_if(study.panels, [&](Panel& panel) {
        return std::erase_if(panel.experiments, isRemoved) > 0 && panel.experiments.empty();
    });
    study.activeIndex = isRemoved(activeName) ? 0 : findIndex(activeName);
}

void replaceDataPath(Study& study, const std::string& oldPath, const std::string& newPath) {
    for (Experiment& experiment : study.experiments)
        for (const Parameter* parameter : getDeclaredParameters(experiment.settings))
            if (parameter->isPath() && experiment.settings.getText(parameter->key) == oldPath)
                experiment.settings.set(parameter->key, newPath);
}

} // namespace gac
