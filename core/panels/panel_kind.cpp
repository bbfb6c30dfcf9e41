#include "core/panels/panel_kind.h"

#include "core/base/format.h"
#include "core/study/edit/edits.h"

namespace gac {

const Registry<PanelKind>& getPanelKinds() {
    static const Registry<PanelKind> registry{
        GAC_KIND(PanelKind, monotonicityPanel), GAC_KIND(PanelKind, doubleDescentPanel),
        GAC_KIND(PanelKind, complexityPanel),   GAC_KIND(PanelKind, comparisonPanel),
        GAC_KIND(PanelKind, mapPanel),          GAC_KIND(PanelKind, fitPanel),
        GAC_KIND(PanelKind, gradientsPanel),    GAC_KIND(PanelKind, kernelPanel),
        GAC_KIND(PanelKind, spectrumPanel),     GAC_KIND(PanelKind, anglesPanel),
        GAC_KIND(PanelKind, trainingPanel),     GAC_KIND(PanelKind, priorPanel),
        GAC_KIND(PanelKind, posteriorPanel),
    };
    return registry;
}

const PanelKind& getPanelKind(const Panel& panel) {
    return getDescriptor(getPanelKinds(), panel.kind, "panels.kind");
}

void checkPanels(const Study& study, const std::string& sourceName) {
    for (const Panel& panel : study.panels)
        getDescriptor(getPanelKinds(), panel.kind, sourceName + ": panels.kind");
}

std::vector<std::size_t> getPanelExperiments(const Study& study, const Panel& panel) {
    const auto& experiments = study.experiments;
    std::vector<std::size_t> indices;
    for (const std::string& name : panel.experiments)
        indices.push_back(std::ranges::find(experiments, name, &Experiment::name) - experiments.begin());
    const auto pinnedRuns = std::ranges::find_if(experiments, [](const Experiment& experiment) {
        return experiment.pinned && usesImportedRuns(experiment.settings);
    });
    const bool wouldBeEmpty = pinnedRuns != experiments.end() && getPanelKind(panel).showsTraining &&
                              !getFamily(study.activeExperiment().settings).capabilities.hasHistory;
    if (indices.empty())
        indices.push_back(wouldBeEmpty ? pinnedRuns - experiments.begin() : study.activeIndex);
    if (indices.front() != study.activeIndex || getPanelKind(panel).showsSingleFit())
        return indices;
    // A panel with an explicit experiment list adds only the pinned experiments that no panel lists.
    const auto isListedByPanel = [&](const Experiment& pinned) {
        return !panel.experiments.empty() && std::ranges::any_of(study.panels, [&](const Panel& other) {
            return std::ranges::count(other.experiments, pinned.name) > 0;
        });
    };
    for (std::size_t i = 0; i < experiments.size(); ++i)
        if (experiments[i].pinned && std::ranges::count(indices, i) == 0 && !isListedByPanel(experiments[i]))
            indices.push_back(i);
    return indices;
}

std::optional<std::size_t> findPairPanel(const Study& study, const Panel& panel) {
    for (std::size_t i = 0; i < study.panels.size(); ++i)
        if (const Panel& other = study.panels[i];
            getPanelKind(other).showsPair &&
            getPanelExperiments(study, other).front() == getPanelExperiments(study, panel).front())
            return i;
    return std::nullopt;
}

Diagnostics findIneffectivePanelKeys(const std::vector<Panel>& panels) {
    Diagnostics warnings;
    const Panel defaults;
    for (const Panel& panel : panels) {
        const auto checkKey = [&](const char* key, auto member, bool applies) {
            if (!applies && panel.*member != defaults.*member)
                warnings.push_back({DiagnosticCode::KeyWithoutEffect,
                                    formatText("panels.{} has no effect on a panel of kind {}", key, panel.kind), "",
                                    concat("panels.", key)});
        };
        const PanelKind& kind = getPanelKind(panel);
        checkKey("measure", &Panel::measure, kind.measureChoice.has_value());
        checkKey("measures", &Panel::measures, kind.hasCurves);
        checkKey("own_scales", &Panel::separateScales, kind.hasCurves);
        checkKey("each_value", &Panel::curvePerValue, kind.canOverlayExperiments());
        checkKey("x_scale", &Panel::xScale, kind.hasCurves);
        checkKey("y_scale", &Panel::yScale, !kind.showsSingleFit());
        checkKey("rows", &Panel::rows, kind.showsPair);
    }
    return warnings;
}

std::vector<Panel> makeDefaultPanels(const Study& study) {
    std::vector<Panel> panels;
    const bool allPinned = std::ranges::all_of(study.experiments, &Experiment::pinned);
    for (const Experiment& experiment : study.experiments) {
        const bool isOverlaid = experiment.pinned && !(allPinned && &experiment == &study.activeExperiment());
        if (isOverlaid || experiment.measures.empty())
            continue;
        for (const PanelKind* kind : getPanelKinds()) {
            std::optional<Panel> panel = kind->makeDefaultPanel ? kind->makeDefaultPanel(experiment) : std::nullopt;
            if (!panel || panels.size() == maxPanelCount)
                continue;
            panel->kind = kind->key;
            if (study.experiments.size() > 1) {
                panel->experiments = {experiment.name};
                panel->title = experiment.autoLabel ? "" : experiment.name;
            }
            panels.push_back(std::move(*panel));
        }
    }
    return panels;
}

void addDefaultGuiPanels(Study& study) {
    if (!study.panels.empty())
        return;
    for (Experiment& experiment : study.experiments)
        for (const Measure* measure : Experiment().measures)
            setMeasureEnabled(experiment, measure, true);
    study.panels = makeDefaultPanels(study);
    if (study.panels.size() == 3)
        study.panels.insert(study.panels.begin() + 2, {.kind = std::string(GAC_KIND(PanelKind, fitPanel)->key)});
}

} // namespace gac
