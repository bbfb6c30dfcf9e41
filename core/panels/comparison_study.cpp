#include "core/panels/comparison_study.h"

#include "core/base/format.h"
#include "core/panels/panel_kind.h"
#include "core/study/edit/edits.h"

namespace gac {
namespace {

/// Returns the candidates that have results, in registry order so that their colors do not depend on their ranks. The
/// constant predictor is last.
std::vector<const ModelCandidate*> listFittedCandidates(const ModelComparison& comparison) {
    StringList keys = getKeys(getFamilies());
    keys.emplace_back(constantKey);
    std::vector<const ModelCandidate*> candidates;
    for (const std::string& key : keys)
        for (const ModelCandidate& candidate : comparison.candidates)
            if (candidate.key == key && candidate.results)
                candidates.push_back(&candidate);
    return candidates;
}

} // namespace

Study makeComparisonStudy(const ModelComparison& comparison) {
    Panel overviewPanel{.kind = std::string(GAC_KIND(PanelKind, comparisonPanel)->key)};
    Study study{.page = {.width = PageSetup::oneColumnWidth, .panelNumber = 1}};
    for (const ModelCandidate* candidate : listFittedCandidates(comparison)) {
        if (candidate == comparison.candidates.data())
            study.activeIndex = study.experiments.size();
        study.experiments.push_back(candidate->experiment);
        overviewPanel.experiments.push_back(candidate->experiment.name);
    }
    if (study.experiments.empty())
        throw InputError(DiagnosticCode::InvalidData, formatText("no model family could be fitted: {}",
                                                                 describeCandidate(comparison.candidates.front())));
    study.panels = {overviewPanel, {.kind = std::string(GAC_KIND(PanelKind, doubleDescentPanel)->key)}};
    return study;
}

SweepResultsList getComparisonResults(const ModelComparison& comparison) {
    SweepResultsList results;
    std::ranges::transform(listFittedCandidates(comparison), std::back_inserter(results), &ModelCandidate::results);
    return results;
}

void selectCandidate(Study& study, const ModelCandidate& candidate) {
    const Experiment& tuned = candidate.experiment;
    const auto isUnpinnedWithSameName = [&](const Experiment& other) {
        return other.name == tuned.name && !other.pinned;
    };
    if (const auto match = std::ranges::find_if(study.experiments, isUnpinnedWithSameName);
        match != study.experiments.end())
        study.activeIndex = match - study.experiments.begin();
    Experiment& experiment = study.activeExperiment();
    experiment.settings = tuned.settings;
    experiment.sweeps = tuned.sweeps;
    for (const Measure* measure : tuned.measures)
        if (measure->role != MeasureRole::Uncertainty)
            setMeasureEnabled(experiment, measure, true);
}

} // namespace gac
