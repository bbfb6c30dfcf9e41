#include "ui/document/inspector.h"

#include "core/panels/compose.h"

namespace gac {

void Inspector::requestFigures(const Study& study, EditMode editMode, bool dataChanged) {
    std::map<std::size_t, FigureInputs> inputsByPanel;
    for (std::size_t index = 0; index < study.panels.size(); ++index) {
        if (!getPanelKind(study.panels[index]).showsSingleFit())
            continue;
        FigureInputs inputs{.panel = study.panels[index], .colors = StudyColors(study)};
        inputs.panel.style = {}; // Style changes do not require a new fit.
        inputs.panel.title.clear();
        for (const std::size_t experimentIndex : getPanelExperiments(study, inputs.panel)) {
            inputs.experiments.push_back(study.experiments[experimentIndex]);
            if (!getPanelKind(inputs.panel).showsTraining)
                inputs.experiments.back().seedCount = 1;
        }
        if (const auto pairPanelIndex = findPairPanel(study, inputs.panel))
            inputs.rowPair = study.panels[*pairPanelIndex].rows;
        inputsByPanel[index] = std::move(inputs);
    }
    if (inputsByPanel == inputsByPanel_)
        return;
    inputsByPanel_ = inputsByPanel;
    const auto computeFigures = [this, study, inputsByPanel, dataChanged] {
        std::erase_if(resumableByPanel_,
                      [&](const auto& entry) { return dataChanged || !inputsByPanel.contains(entry.first); });
        FigureCache figures = dataChanged ? FigureCache() : *published_.getLatestValue();
        std::vector<std::pair<std::size_t, FigureInputs>> sortedByCost(inputsByPanel.begin(), inputsByPanel.end());
        std::ranges::stable_sort(sortedByCost, {},
                                 [](const auto& entry) { return getPanelKind(entry.second.panel).showsTraining; });
        for (const auto& [index, inputs] : sortedByCost) {
            CachedFigure& cached = figures[index];
            if (cached.finished && cached.inputs == inputs)
                continue;
            const auto publishFigure = [&, &inputs = inputs](Figure figure, bool finished) {
                cached = {inputs, std::make_shared<Figure>(std::move(figure)), finished};
                published_.publish(figures);
                // After a partial figure is published, a newer EditMode::Drag request may cancel the remaining repeats.
                if (!finished)
                    worker_.endDragProtection();
            };
            try {
                publishFigure(composeFitFigure(
                                  study, inputs.panel, sources_,
                                  [&](Figure partial) { publishFigure(std::move(partial), false); },
                                  &resumableByPanel_[index]),
                              true);
            } catch (const std::exception& error) {
                const Diagnostic cause = getDiagnostic(error);
                publishFigure({.title = getPanelTitle(study, inputs.panel),
                               .message = cause.message,
                               .cause = cause,
                               .failure = cause},
                              true);
            }
        }
    };
    worker_.submitTask(computeFigures, editMode);
}

FigureSnapshot Inspector::getFigureSnapshot(std::size_t panelIndex) const {
    static const auto placeholder = std::make_shared<const Figure>(makeComputingFigure());
    const auto found = snapshot_->find(panelIndex);
    const FigureInputs& requested = inputsByPanel_.at(panelIndex);
    if (found == snapshot_->end() || !found->second.figure || found->second.inputs.panel.kind != requested.panel.kind)
        return {placeholder, false};
    return {found->second.figure, found->second.inputs == requested};
}

} // namespace gac
