#include "core/data/runs/run_table.h"

#include "core/base/text.h"

#include <cassert>
#include <mutex>

namespace gac {

bool TrainedModel::matchesSettings(const Settings& filter) const {
    return std::ranges::all_of(filter, [&](const auto& setting) {
        const auto& [key, value] = setting;
        return !isHyperparameter(key) || (settings.hasKey(key) && (settings.at(key) == value ||
                                                                   settings.getText(key) == formatSettingValue(value)));
    });
}

std::vector<const TrainingRun*> RunTable::findRuns(const Settings& settings) const {
    const auto countKeys = [](const TrainedModel* model) {
        return std::distance(model->settings.begin(), model->settings.end());
    };
    const TrainedModel* bestMatch = nullptr;
    for (const TrainedModel& model : models)
        if (model.matchesSettings(settings) && (!bestMatch || countKeys(&model) < countKeys(bestMatch)))
            bestMatch = &model;
    const auto hasCheckpointAtStep = [&](const TrainingRun& run) {
        const auto rows = std::ranges::equal_range(run.steps, settings[keys::step], {}, &RunStep::step);
        return std::ranges::any_of(rows, [](const RunStep& row) { return row.checkpoint.has_value(); });
    };
    std::vector<const TrainingRun*> runs;
    for (std::size_t i = 0; bestMatch && i < bestMatch->runs.size(); ++i)
        if (!settings.hasKey(keys::step) || hasCheckpointAtStep(bestMatch->runs[i]))
            runs.push_back(&bestMatch->runs[i]);
    return runs;
}

std::vector<double> RunTable::listParameterValues(std::string_view key, const Settings& settings) const {
    std::set<double> values;
    for (const TrainedModel& model : models) {
        if (!model.matchesSettings(settings))
            continue;
        if (model.settings.hasKey(key) && std::holds_alternative<double>(model.settings.at(key)))
            values.insert(model.settings.getNumber(key));
        for (std::size_t i = 0; keys::step == key && i < model.runs.size(); ++i)
            for (const RunStep& row : model.runs[i].steps)
                if (row.checkpoint)
                    values.insert(row.step);
    }
    return {values.begin(), values.end()};
}

const Parameter& getStepParameter() {
    static const Parameter step{.key = keys::step,
                                .label = "Step",
                                .unsetDescription = "the last step",
                                .domain = {-1e300, 1e300},
                                .help = "Evaluates each run up to its checkpoint at this training step.",
                                .statusMessage =
                                    "GAC is an average over training. GAC final uses only the current checkpoint."};
    return step;
}

const Parameter& registerHyperparameter(std::string_view key, ValueType type) {
    assert(isHyperparameter(key));
    static std::mutex mutex;
    static std::map<std::pair<std::string, ValueType>, Parameter> registry;
    const std::scoped_lock lock(mutex);
    const auto [entry, isNew] = registry.try_emplace({std::string(key), type});
    if (isNew)
        entry->second = {.key = {entry->first.first, type},
                         .label = std::string(key.substr(modelPrefix.size())),
                         .unsetDescription = "as in the table",
                         .domain = {-1e300, 1e300},
                         .help = "A hyperparameter column of the run table."};
    return entry->second;
}

bool isHyperparameter(std::string_view key) {
    return key.starts_with(modelPrefix) && keys::step != key && keys::family != key;
}

} // namespace gac
