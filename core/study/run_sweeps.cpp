#include "core/study/run_sweeps.h"

#include "core/base/format.h"

namespace gac {
namespace {

constexpr std::string_view digestPrefix = "digest:";

using TrainedModelList = std::vector<const TrainedModel*>;

TrainedModelList filterTrainedModels(const RunTable& table, const Settings& settings) {
    TrainedModelList models;
    for (const TrainedModel& model : table.models)
        if (model.matchesSettings(settings))
            models.push_back(&model);
    return models;
}

Settings removeKeys(Settings settings, const StringList& keys) {
    for (const std::string& key : keys)
        settings.erase(key);
    return settings;
}

std::size_t countDistinctValues(const TrainedModelList& models, const std::string& key) {
    std::set<std::string> values;
    for (const TrainedModel* model : models)
        values.insert(model->settings.getText(key));
    return values.size();
}

/// Returns whether `key` varies across `models`, but is constant among models that agree in `otherKeys`.
bool isDeterminedByKeys(const TrainedModelList& models, const std::string& key, const StringList& otherKeys) {
    std::map<std::string, std::string> valueByGroup;
    for (const TrainedModel* model : models) {
        std::string groupKey;
        for (const std::string& otherKey : otherKeys)
            groupKey += model->settings.getText(otherKey) + '\n';
        const std::string value = model->settings.getText(key);
        if (valueByGroup.try_emplace(groupKey, value).first->second != value)
            return false;
    }
    return countDistinctValues(models, key) > 1;
}

/// Returns the most frequent value of `key` in `models`, or nullopt if any model leaves `key` unset. Ties are broken in
/// favor of the earliest model.
std::optional<SettingValue> findModalValue(const TrainedModelList& models, const std::string& key) {
    std::map<SettingValue, int> counts;
    for (const TrainedModel* model : models) {
        if (!model->settings.hasKey(key))
            return std::nullopt;
        ++counts[model->settings.at(key)];
    }
    const auto modeModel =
        std::ranges::max_element(models, {}, [&](const auto* model) { return counts[model->settings.at(key)]; });
    return modeModel == models.end() ? std::nullopt : std::optional((*modeModel)->settings.at(key));
}

bool isNumericColumn(const RunTable& table, std::string_view key) {
    const Parameter* parameter = findParameter(*table.parameters, key);
    return parameter && parameter->isNumeric();
}

/// Returns the first value of column `key` that is not a number, or an empty string if there is none.
std::string findNonNumericValue(const RunTable& table, const std::string& key) {
    for (const TrainedModel& model : table.models)
        if (model.settings.hasKey(key) && !parseNumber(model.settings.getText(key)))
            return model.settings.getText(key);
    return {};
}

bool matchesColumnType(const RunTable& table, const std::string& key, const SettingValue& value) {
    return findParameter(*table.parameters, key) &&
           (!isNumericColumn(table, key) || std::holds_alternative<double>(value));
}

/// Returns at most `maxCount` evenly spaced elements of `values`, including the first and the last.
std::vector<double> subsampleValuesEvenly(std::size_t maxCount, const std::vector<double>& values) {
    std::vector<double> subsample(std::min(maxCount, values.size()));
    for (std::size_t i = 0; i < subsample.size(); ++i)
        subsample[i] = values[i * (values.size() - 1) / std::max<std::size_t>(subsample.size() - 1, 1)];
    return subsample;
}

} // namespace

std::string digestHyperparameter(const std::string& value) {
    return concat(digestPrefix, formatHex(computeStableHash(value)));
}

const RunTable* findRunTable(const Settings& settings, const OptionalDataShape& shape) {
    return shape && usesImportedRuns(settings) ? shape->runs.get() : nullptr;
}

void checkRunColumns(const Experiment& experiment, const RunTable& table) {
    Settings usedSettings = experiment.settings;
    for (const std::string& key : getSweptKeys(experiment))
        usedSettings.set(key, 0.0);
    for (const auto& [key, value] : usedSettings) {
        if (!isHyperparameter(key))
            continue;
        if (std::ranges::count(table.hyperparameterKeys, key) == 0)
            throw InputError(DiagnosticCode::UnknownName,
                             formatText("{} is not a column of {}{}", key, usedSettings[keys::path].filename(),
                                        formatSuggestion(key, table.hyperparameterKeys)));
        if (!matchesColumnType(table, key, value))
            throw InputError(DiagnosticCode::InvalidValue,
                             formatText("{} must be a number because its column is numeric, got {}", key,
                                        quoteText(formatSettingValue(value))));
        if (isKeySwept(experiment, key) && !isNumericColumn(table, key))
            throw InputError(DiagnosticCode::InvalidValue,
                             formatText("sweeping {} requires a numeric column, got {} in {}", key,
                                        quoteText(findNonNumericValue(table, key)),
                                        usedSettings[keys::path].filename()));
    }
}

Experiment resolveExperiment(Experiment experiment, const RunTable& table) {
    constexpr std::size_t maxPointCount = 1000;
    for (const auto& [key, value] : Settings(experiment.settings))
        if (isHyperparameter(key) && !matchesColumnType(table, key, value))
            experiment.settings.erase(key);
    for (const Parameter& parameter : *table.parameters)
        if (const std::string value = experiment.settings.getText(parameter.key); value.starts_with(digestPrefix))
            for (const std::string& choice : parameter.choices)
                if (digestHyperparameter(choice) == value)
                    experiment.settings.set(parameter.key, choice);
    const StringList sweptKeys = getSweptKeys(experiment);
    TrainedModelList models = filterTrainedModels(table, removeKeys(experiment.settings, sweptKeys));
    StringList unsetKeys = table.hyperparameterKeys;
    std::erase_if(unsetKeys, [&](const std::string& key) {
        return experiment.settings.hasKey(key) || isKeySwept(experiment, key);
    });
    // Assign the text columns first, then in ascending order of countDistinctValues(), because a column with a higher
    // cardinality is more likely to be derived from other columns.
    std::ranges::stable_sort(unsetKeys, {}, [&](const std::string& key) {
        return std::pair(isNumericColumn(table, key), countDistinctValues(models, key));
    });
    for (const std::string& key : unsetKeys) {
        if (isNumericColumn(table, key) && isDeterminedByKeys(models, key, sweptKeys))
            continue;
        experiment.settings.set(key, findModalValue(models, key));
        const std::string selectedValue = experiment.settings.getText(key);
        std::erase_if(models, [&](const TrainedModel* model) { return model->settings.getText(key) != selectedValue; });
    }
    for (Sweep& sweep : experiment.sweeps) {
        auto* list = std::get_if<ValueListSweep>(&sweep);
        if (list && list->values.empty())
            list->values = subsampleValuesEvenly(
                maxPointCount, table.listParameterValues(list->parameter, removeKeys(experiment.settings, sweptKeys)));
    }
    experiment.firstSeed = 0;
    experiment.seedCount = 1;
    for (const TrainedModel* model : models)
        experiment.seedCount = std::max(experiment.seedCount, int(model->runs.size()));
    return experiment;
}

void unsetDependentKeys(Experiment& experiment, const RunTable& table) {
    const StringList sweptKeys = getSweptKeys(experiment);
    for (const std::string& key : table.hyperparameterKeys) {
        const TrainedModelList models =
            filterTrainedModels(table, removeKeys(removeKeys(experiment.settings, sweptKeys), {key}));
        if (isNumericColumn(table, key) && !isKeySwept(experiment, key) && isDeterminedByKeys(models, key, sweptKeys))
            experiment.settings.erase(key);
    }
}

StringList findIndependentKeys(const RunTable& table, const Settings& settings) {
    const TrainedModelList models = filterTrainedModels(table, settings);
    StringList varyingKeys;
    for (const std::string& key : table.hyperparameterKeys)
        if (table.listParameterValues(key, settings).size() > 1)
            varyingKeys.push_back(key);
    // Iterate in reverse order, so that a column that is derived from two other columns, and therefore has the highest
    // cardinality, is eliminated first.
    for (const std::string& key : StringList(varyingKeys.rbegin(), varyingKeys.rend())) {
        StringList otherKeys = varyingKeys;
        std::erase(otherKeys, key);
        if (isDeterminedByKeys(models, key, otherKeys))
            varyingKeys = otherKeys;
    }
    std::ranges::stable_sort(varyingKeys, std::greater(),
                             [&](const std::string& key) { return countDistinctValues(models, key); });
    return varyingKeys;
}

} // namespace gac
