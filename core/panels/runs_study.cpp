#include "core/panels/runs_study.h"

#include "core/data/source.h"
#include "core/io/table/cell_parsing.h"
#include "core/panels/panel_kind.h"
#include "core/study/edit/edits.h"
#include "core/study/run_sweeps.h"

namespace gac {

extern const PanelKind monotonicityPanel, doubleDescentPanel, complexityPanel, trainingPanel, anglesPanel, kernelPanel,
    spectrumPanel, fitPanel, comparisonPanel;

namespace {

Panel makePanelOfKind(const PanelKind& kind) {
    return {.kind = std::string(kind.key)};
}

std::vector<Settings> listCategoryCombinations(const RunTable& table) {
    std::vector<Settings> combinations;
    for (const TrainedModel& model : table.models) {
        Settings categories;
        for (const Parameter& parameter : *table.parameters)
            if (parameter.choices.size() > 1)
                categories.set(parameter.key, model.settings.at(parameter.key));
        if (std::ranges::count(combinations, categories) == 0 && combinations.size() < maxCurveCount)
            combinations.push_back(categories);
    }
    return combinations;
}

StringList selectSweepKeys(const RunTable& table, const Settings& categories, TableGrowth growth) {
    StringList keys = findIndependentKeys(table, categories);
    keys.resize(std::min<std::size_t>(keys.size(), 2));
    const bool hasSteps = table.listParameterValues(keys::step, categories).size() > 1;
    for (const std::string& key : table.hyperparameterKeys)
        if (keys.empty() && (growth == TableGrowth::Expected || !hasSteps) &&
            !table.listParameterValues(key, categories).empty())
            keys = {key};
    return keys.empty() ? StringList{keys::step} : keys;
}

/// Returns whether the models in `table` that match `categories` were trained iteratively, which is inferred if they
/// have more than one step or a recorded loss.
bool hasTrainingHistory(const RunTable& table, const Settings& categories) {
    const auto hasLoss = [&](const TrainedModel& model) {
        return model.matchesSettings(categories) && !std::isnan(model.runs[0].steps[0].loss);
    };
    return table.listParameterValues(keys::step, categories).size() > 1 || std::ranges::any_of(table.models, hasLoss);
}

std::vector<Panel> makeRunsPanels(const Experiment& primary, const RunTable& table) {
    const bool hasErrors = !table.errorColumns.empty(), hasHistory = hasTrainingHistory(table, primary.settings);
    const bool hasCurve = hasHistory || !isKeySwept(primary, keys::step);
    std::vector<Panel> panels;
    for (const PanelKind* kind :
         {hasErrors && !hasCurve ? &comparisonPanel : &monotonicityPanel,
          hasErrors && hasCurve ? &doubleDescentPanel : &kernelPanel, hasHistory ? &trainingPanel : &spectrumPanel,
          hasErrors && hasCurve ? &complexityPanel : &anglesPanel}) {
        Panel& panel =
            panels.emplace_back(kind == &complexityPanel ? kind->makeDefaultPanel(primary).value_or(Panel()) : Panel());
        panel.kind = kind->key;
        panel.curvePerValue = kind->hasCurves && primary.sweeps.size() == 2;
    }
    return panels;
}

} // namespace

Study makeRunsStudy(const Settings& data, const RunTable& table, TableGrowth growth) {
    Study study{.title = sanitizeUtf8(data[keys::path].filename().string())};
    const std::vector<Settings> combinations = listCategoryCombinations(table);
    for (const Settings& categories : combinations) {
        Experiment experiment{
            .name = makeUniqueName(study, data[keys::path].stem().string()),
            .settings = data.copyWithOverrides(categories).copyWithOverrides({{keys::family, runsFamily.key}}),
            .measures = {&gacMeasure},
            .pinned = combinations.size() > 1,
            .autoLabel = true};
        for (const std::string& key : selectSweepKeys(table, categories, growth))
            experiment.sweeps.emplace_back(ValueListSweep{key});
        setMeasureEnabled(experiment, &gacFinalMeasure, hasTrainingHistory(table, combinations[0]));
        // For classification, enable only the bounded error measures. A panel plots all errors on one axis, and an MSE
        // has a different scale than a misclassification rate.
        const bool isClassification = std::ranges::count(table.errorColumns, testErrorMeasure.key) > 0;
        for (const std::string& error : table.errorColumns)
            setMeasureEnabled(experiment, getMeasure(error), !isClassification || getMeasure(error)->isBounded);
        study.experiments.push_back(std::move(experiment));
    }
    study.panels = makeRunsPanels(study.activeExperiment(), table);
    return study;
}

bool shouldMergeRuns(const Study& study) {
    return getSourceKind(study.activeExperiment().settings).readsFile() ||
           std::ranges::any_of(study.experiments, &Experiment::pinned);
}

void mergeRunsStudy(Study& study, const Study& runs) {
    const auto readsSameTable = [&](const Experiment& other) {
        return other.settings.getText(keys::path) == runs.activeExperiment().settings.getText(keys::path) &&
               usesImportedRuns(other.settings);
    };
    if (const auto existing = std::ranges::find_if(study.experiments, readsSameTable);
        existing != study.experiments.end()) {
        study.activeIndex = existing - study.experiments.begin();
        return;
    }
    for (const Measure* measure : runs.activeExperiment().measures)
        if (measure->role == MeasureRole::Error)
            setMeasureEnabled(study.activeExperiment(), measure, true);
    study.activeExperiment().autoLabel =
        study.activeExperiment().autoLabel || study.activeExperiment().name == Experiment().name;
    Panel combinedPanel = makePanelOfKind(complexityPanel);
    combinedPanel.experiments = {study.activeExperiment().name};
    for (Experiment experiment : runs.experiments) {
        experiment.name = makeUniqueName(study, experiment.name);
        combinedPanel.experiments.push_back(experiment.name);
        study.experiments.push_back(std::move(experiment));
    }
    // If any panel has an explicit experiment list, leave the existing panels unchanged and append `combinedPanel`.
    if (!std::ranges::all_of(study.panels, &StringList::empty, &Panel::experiments)) {
        study.panels.push_back(combinedPanel);
        return;
    }
    for (const std::string& name : combinedPanel.experiments)
        study.experiments[getExperimentIndex(study, name)].pinned = true;
    study.activeIndex = getExperimentIndex(study, combinedPanel.experiments[1]);
    // Ensure that `study` has a complexity panel, which can plot curves of experiments with different sweep keys.
    if (std::ranges::count(study.panels, complexityPanel.key, &Panel::kind) == 0) {
        const auto lastSingleFitPanel =
            std::find_if(study.panels.rbegin(), study.panels.rend(),
                         [](const Panel& panel) { return getPanelKind(panel).showsSingleFit(); });
        (lastSingleFitPanel != study.panels.rend() ? *lastSingleFitPanel : study.panels.emplace_back()) =
            makePanelOfKind(complexityPanel);
    }
    for (Panel& panel : study.panels) {
        if (panel.kind == fitPanel.key)
            panel = runs.panels[2];
        panel.curvePerValue = getPanelKind(panel).hasCurves && study.activeExperiment().sweeps.size() == 2;
    }
}

} // namespace gac
