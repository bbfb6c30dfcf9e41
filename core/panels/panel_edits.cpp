#include "core/panels/panel_edits.h"

#include "core/study/edit/edits.h"
#include "core/study/edit/labels.h"
#include "core/study/edit/study_diff.h"

#include <cassert>

namespace gac {
namespace {

bool usesSecondSweep(const Panel& panel) {
    return getPanelKind(panel).showsGrid || panel.curvePerValue;
}

void removeUnusedSecondSweep(Study& study, std::size_t experimentIndex, const OptionalDataShape& shape) {
    const auto needsSecondSweep = [&](const Panel& panel) {
        return usesSecondSweep(panel) && getPanelExperiments(study, panel).front() == experimentIndex;
    };
    if (std::ranges::none_of(study.panels, needsSecondSweep))
        removeSecondSweep(study.experiments[experimentIndex], shape);
}

/// Enables the measures that `panel`, an element of `study.panels`, requires in its experiments. If that would add
/// curves to another panel, stores that panel's previous measures in its `Panel::measures`.
void enableRequiredMeasures(Study& study, const Panel& panel) {
    const Study before = study;
    const PanelKind& kind = getPanelKind(panel);
    Measures required = kind.requiredMeasures;
    if (kind.hasCurves) {
        const Measures drawn = getPanelMeasures(study, panel);
        for (const Measure* measure : drawn.empty() ? Experiment().measures : drawn)
            if (!drawn.empty() || measure->role == kind.defaultMeasureRole)
                required.push_back(measure);
    }
    if (kind.measureChoice)
        required.push_back(panel.measure);
    for (const std::size_t experimentIndex : getPanelExperiments(study, panel))
        for (const Measure* measure : required)
            setMeasureEnabled(study.experiments[experimentIndex], measure, true);
    for (Panel& other : study.panels)
        if (&other != &panel && getPanelKind(other).hasCurves &&
            getPanelMeasures(study, other) != getPanelMeasures(before, other))
            other.measures = getPanelMeasures(before, other);
}

/// Stores in each panel the names of the experiments that it displays, so that the panel no longer depends on
/// `study.activeIndex`. If `targetPanel` is not null, other panels with an empty experiment list are not modified.
void storeExperimentNames(Study& study, const Panel* targetPanel = nullptr) {
    const Study before = study;
    for (Panel& panel : study.panels) {
        if (targetPanel && targetPanel != &panel && panel.experiments.empty())
            continue;
        const std::vector<std::size_t> experimentIndices = getPanelExperiments(before, panel);
        panel.experiments.clear();
        for (const std::size_t experimentIndex : experimentIndices)
            panel.experiments.push_back(study.experiments[experimentIndex].name);
    }
}

/// Removes the experiments named in `candidates` that no panel lists. Does nothing if any panel has an empty experiment
/// list, because such a panel displays the active experiment.
void removeUnusedExperiments(Study& study, const StringList& candidates) {
    const auto isUnused = [&](const Experiment& experiment) {
        const auto canDisplay = [&](const Panel& panel) {
            return panel.experiments.empty() || std::ranges::count(panel.experiments, experiment.name) > 0;
        };
        return std::ranges::count(candidates, experiment.name) > 0 && std::ranges::none_of(study.panels, canDisplay);
    };
    if (isUnused(study.activeExperiment()))
        study.activeIndex = getExperimentIndex(study, study.panels.front().experiments.front());
    std::set<std::string> unusedNames;
    for (const Experiment& experiment : study.experiments)
        if (isUnused(experiment))
            unusedNames.insert(experiment.name);
    removeExperiments(study, [&](const Experiment& experiment) { return unusedNames.contains(experiment.name); });
}

/// Returns the primary experiment of `panel` with only the sweeps that are plotted on its axes.
Experiment getPlottedExperiment(const Study& study, const Panel& panel) {
    Experiment experiment = study.experiments[getPanelExperiments(study, panel).front()];
    if (experiment.sweeps.size() == 2 && !getPanelKind(panel).showsGrid)
        experiment.sweeps.pop_back();
    return experiment;
}

void resetStaleAxes(const Study& before, const Panel& oldPanel, const Study& after, Panel& panel) {
    const PanelKind& kind = getPanelKind(panel);
    const Experiment oldExperiment = getPlottedExperiment(before, oldPanel),
                     newExperiment = getPlottedExperiment(after, panel);
    PanelStyle& style = panel.style;
    if (!haveSameStructure(oldExperiment, newExperiment))
        style.resetZoom();
    const bool hasSweepOnX = kind.showsGrid || (kind.hasCurves && !kind.measureChoice);
    const bool axesChanged = hasSweepOnX ? getSweptKeys(oldExperiment) != getSweptKeys(newExperiment)
                                         : kind.showsSingleFit() && formatDataLabel(oldExperiment.settings) !=
                                                                        formatDataLabel(newExperiment.settings);
    if (axesChanged)
        style.x = {};
    const Measures oldMeasures = getPanelMeasures(before, oldPanel), newMeasures = getPanelMeasures(after, panel);
    if (kind.hasCurves
            ? !oldMeasures.empty() && std::ranges::find_first_of(newMeasures, oldMeasures) == newMeasures.end()
            : axesChanged)
        style.y = {};
}

} // namespace

void resetStaleAxes(const Study& before, Study& after) {
    for (std::size_t i = 0; i < after.panels.size() && after.panels.size() == before.panels.size(); ++i) {
        const Panel& oldPanel = before.panels[i];
        Panel& panel = after.panels[i];
        if (panel.style != PanelStyle() && panel.style == oldPanel.style && panel.kind == oldPanel.kind &&
            panel.experiments == oldPanel.experiments)
            resetStaleAxes(before, oldPanel, after, panel);
    }
}

Panel convertPanelKind(const Panel& panel, const PanelKind& kind) {
    if (panel.kind == kind.key)
        return panel;
    return {.kind = std::string(kind.key),
            .experiments = panel.experiments,
            .measure = kind.measureChoice ? kind.measureChoice->defaultMeasure : Panel().measure,
            .statistic = panel.statistic,
            .band = panel.band,
            .curvePerValue = panel.curvePerValue && kind.canOverlayExperiments(),
            .style = {.curves = panel.style.curves}};
}

void setAxisMeasure(Panel& panel, const Measure* measure) {
    if (std::exchange(panel.measure, measure) != measure)
        (getPanelKind(panel).showsGrid ? panel.style.right : panel.style.x) = {};
}

void setPanel(Study& study, std::size_t panelIndex, const Panel& panel, const OptionalDataShape& shape) {
    assert(panelIndex < study.panels.size());
    const Panel oldPanel = std::exchange(study.panels[panelIndex], panel);
    if (oldPanel.kind == panel.kind && oldPanel.measure == panel.measure &&
        oldPanel.curvePerValue == panel.curvePerValue)
        return;
    const std::size_t primaryIndex = getPanelExperiments(study, panel).front();
    if (getPanelKind(panel).showsGrid)
        addSecondSweep(study.experiments[primaryIndex], shape);
    else if (usesSecondSweep(oldPanel))
        removeUnusedSecondSweep(study, primaryIndex, shape);
    enableRequiredMeasures(study, study.panels[panelIndex]);
}

void addPanel(Study& study, std::size_t previousIndex, const PanelKind& kind, const OptionalDataShape& shape) {
    assert(previousIndex < study.panels.size());
    const Panel defaultPanel{.experiments = study.panels[previousIndex].experiments};
    study.panels.insert(study.panels.begin() + Index(previousIndex) + 1, defaultPanel);
    setPanel(study, previousIndex + 1, convertPanelKind(defaultPanel, kind), shape);
}

void removePanel(Study& study, std::size_t panelIndex, const OptionalDataShape& shape) {
    assert(panelIndex < study.panels.size());
    const Panel removed = study.panels[panelIndex];
    study.panels.erase(study.panels.begin() + Index(panelIndex));
    if (usesSecondSweep(removed))
        removeUnusedSecondSweep(study, getPanelExperiments(study, removed).front(), shape);
    StringList candidates = removed.experiments;
    std::erase_if(candidates,
                  [&](const std::string& name) { return study.experiments[getExperimentIndex(study, name)].pinned; });
    removeUnusedExperiments(study, candidates);
}

void setCurveParameter(Study& study, std::size_t panelIndex, const std::string& key, const OptionalDataShape& shape) {
    assert(panelIndex < study.panels.size());
    Panel panel = study.panels[panelIndex];
    panel.curvePerValue = !key.empty();
    Experiment& primary = study.experiments[getPanelExperiments(study, panel).front()];
    if (panel.curvePerValue && !isKeySwept(primary, key))
        setShortSecondSweep(primary, key, shape);
    setPanel(study, panelIndex, panel, shape);
}

Measures getPanelMeasures(const Study& study, const Panel& panel) {
    if (!panel.measures.empty())
        return panel.measures;
    Measures measures = study.experiments[getPanelExperiments(study, panel).front()].measures;
    std::erase_if(measures,
                  [&](const Measure* measure) { return measure->role != getPanelKind(panel).defaultMeasureRole; });
    return measures;
}

void setMeasureVisible(Study& study, std::size_t panelIndex, const Measure* measure, bool isVisible) {
    assert(panelIndex < study.panels.size());
    Panel& panel = study.panels[panelIndex];
    Experiment selection{.measures = getPanelMeasures(study, panel)};
    setMeasureEnabled(selection, measure, isVisible);
    panel.measures = selection.measures;
    enableRequiredMeasures(study, panel);
}

void setMeasureSelected(Study& study, const Measure* measure, bool isSelected) {
    setMeasureEnabled(study.activeExperiment(), measure, isSelected);
    std::vector<Panel*> panels;
    for (Panel& panel : study.panels)
        if (getPanelKind(panel).hasCurves && getPanelExperiments(study, panel).front() == study.activeIndex) {
            if (!isSelected)
                std::erase(panel.measures, measure);
            if (getPanelKind(panel).defaultMeasureRole == measure->role)
                panels.push_back(&panel);
        }
    const auto drawsMeasure = [&](const Panel* panel) {
        return std::ranges::count(getPanelMeasures(study, *panel), measure) > 0;
    };
    if (isSelected && !panels.empty() && std::ranges::none_of(panels, drawsMeasure))
        panels.front()->measures.push_back(measure);
}

void setExperimentVisible(Study& study, std::size_t panelIndex, std::size_t experimentIndex, bool isVisible) {
    assert(panelIndex < study.panels.size() && experimentIndex < study.experiments.size());
    const std::string name = study.experiments[experimentIndex].name;
    Panel& panel = study.panels[panelIndex];
    // Panels implicitly display a pinned experiment that no panel lists. For a pinned experiment, all panels therefore
    // need explicit experiment lists.
    const bool isPinned = study.experiments[experimentIndex].pinned;
    storeExperimentNames(study, isPinned ? nullptr : &panel);
    if (isVisible && !getPanelKind(panel).canOverlayExperiments())
        panel.experiments.clear();
    std::erase(panel.experiments, name);
    if (isVisible) {
        panel.experiments.push_back(name);

        enableRequiredMeasures(study, panel);
    }
    removeUnusedExperiments(study, {name});
}

void assignNewExperiment(Study& study, std::size_t panelIndex, const ModelFamily& family,
                         const OptionalDataShape& shape) {
    assert(panelIndex < study.panels.size());
    storeExperimentNames(study);
    Panel& panel = study.panels[panelIndex];
    study.activeIndex = getPanelExperiments(study, panel).front();
    Experiment newExperiment = getBuiltInExperiment(study);

    if (!usesSecondSweep(panel))
        removeSecondSweep(newExperiment, shape);
    if (&family != &getFamily(newExperiment.settings))
        changeFamily(newExperiment, family, shape);
    newExperiment.name = makeUniqueName(study, family.label);
    newExperiment.pinned = false;
    // Set `autoLabel` on each experiment with the default name, so that the default name does not become a panel title.
    for (Experiment& other : study.experiments)
        other.autoLabel = other.autoLabel || other.name == Experiment().name;
    newExperiment.autoLabel = true;
    const StringList oldNames = std::exchange(panel.experiments, {newExperiment.name});
    panel.title.clear();
    panel.style = {.legend = panel.style.legend};
    study.activeIndex = study.experiments.size();
    study.experiments.push_back(std::move(newExperiment));
    removeUnusedExperiments(study, oldNames);
}

} // namespace gac
