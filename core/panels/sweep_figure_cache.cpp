#include "core/panels/sweep_figure_cache.h"

#include "core/panels/compose.h"
#include "core/study/edit/labels.h"

#include <cassert>

namespace gac {

std::shared_ptr<const Figure> SweepFigureCache::getFigure(const Study& study, std::size_t panelIndex,
                                                          const SweepResultsList& results, const Diagnostics& errors) {
    assert(panelIndex < study.panels.size());
    assert(!getPanelKind(study.panels[panelIndex]).showsSingleFit());
    assert(results.size() == study.experiments.size() && errors.size() == study.experiments.size());
    const Panel& panel = study.panels[panelIndex];
    Inputs inputs = collectInputs(study, panel, results, errors);
    Entry& entry = entries_[panelIndex];
    // Always rebuild the figure if the primary experiment has no results, because the figure's message then depends on
    // settings that `inputs` does not contain.
    if (!entry.figure || entry.inputs != inputs || !results[getPanelExperiments(study, panel).front()]) {
        entry.figure = std::make_shared<Figure>(composeFigure(study, inputs));
        entry.inputs = std::move(inputs);
    }
    return entry.figure;
}

SweepFigureCache::Inputs SweepFigureCache::collectInputs(const Study& study, const Panel& panel,
                                                         const SweepResultsList& results, const Diagnostics& errors) {
    const PanelKind& kind = getPanelKind(panel);
    Inputs inputs{.panel = panel,
                  .results = SweepResultsList(results.size()),
                  .references = study.references,
                  .colors = StudyColors(study)};
    for (const std::size_t index : getPanelExperiments(study, panel)) {
        inputs.results[index] = results[index];
        if (results[index]) {
            const SweepPlan& plan = results[index]->plan();
            const auto [first, second] = plan.sweepSizes[1] > 1 || kind.showsCurrentPoints
                                             ? plan.findCurrentIndices(study.experiments[index].settings)
                                             : std::array<int, 2>();
            inputs.currentIndices.push_back({kind.showsCurrentPoints ? first : 0, kind.showsGrid ? 0 : second});
        }
        if (errors[index])
            inputs.failedLabels.push_back(makeTitleLabel(study, index));
        if (!inputs.failure)
            inputs.failure = errors[index];
    }
    return inputs;
}

Figure SweepFigureCache::composeFigure(const Study& study, const Inputs& inputs) {
    Figure figure = composeSweepFigure(study, inputs.panel, inputs.results);
    figure.failure = inputs.failure;
    if (inputs.failure && figure.message.empty()) {
        figure.footnotes.insert(figure.footnotes.begin(), {"No curve for", inputs.failedLabels});
    } else if (inputs.failure) {
        figure.message = inputs.failure.message;
        figure.cause = inputs.failure;
        figure.isComputing = false;
    }
    return figure;
}

} // namespace gac
