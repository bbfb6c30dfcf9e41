#include "core/panels/compose.h"

#include "core/base/format.h"
#include "core/panels/figure_styling.h"
#include "core/panels/panel_edits.h"
#include "core/panels/panel_fixes.h"
#include "core/study/edit/labels.h"

namespace gac {

std::string getPanelTitle(const Study& study, const Panel& panel) {
    if (!panel.title.empty())
        return panel.title;
    const PanelKind& kind = getPanelKind(panel);
    std::string kindLabel = kind.makeTitle ? kind.makeTitle(getPanelMeasures(study, panel)) : std::string(kind.label);
    if (kind.showsGrid)
        return formatText("{} of {}", kindLabel, toMidSentenceCase(std::string(panel.measure->label)));
    const auto hasMatchingPanel = [&](auto predicate) { return std::ranges::any_of(study.panels, predicate); };
    if (panel.experiments.empty() && std::ranges::count(study.experiments, false, &Experiment::pinned) > 1)
        return concat(makeTitleLabel(study, study.activeIndex), ": ", toMidSentenceCase(kindLabel));
    if (panel.experiments.size() != 1 ||
        !hasMatchingPanel([&](const Panel& other) { return other.experiments != panel.experiments; }))
        return kindLabel;
    const std::string experimentLabel = makeTitleLabel(study, getExperimentIndex(study, panel.experiments[0]));
    return hasMatchingPanel([&](const Panel& other) { return other.kind != panel.kind; })
               ? concat(experimentLabel, ": ", toMidSentenceCase(kindLabel))
               : experimentLabel;
}

Figure composeSweepFigure(const Study& study, const Panel& panel, const SweepResultsList& results) {
    const bool hasResults =
        std::ranges::any_of(getPanelExperiments(study, panel), [&](std::size_t i) { return results[i] != nullptr; });
    Figure figure = hasResults ? getPanelKind(panel).buildSweepFigure(study, panel, results) : makeComputingFigure();
    figure.title = getPanelTitle(study, panel);
    if (!figure.fix)
        figure.fix = makePanelFix(figure.cause);
    return figure;
}

std::vector<Figure> composePageFigures(const Study& study, const SweepResultsList& results, SourceCache& sources) {
    std::vector<Figure> figures;
    for (int i = 0; i < std::ssize(study.panels); ++i)
        if (const Panel& panel = study.panels[i]; study.page.panelNumber == 0 || study.page.panelNumber == i + 1)
            figures.push_back(applyPanelStyle(getPanelKind(panel).showsSingleFit()
                                                  ? composeFitFigure(study, panel, sources)
                                                  : composeSweepFigure(study, panel, results),
                                              study, i));
    return figures;
}

} // namespace gac
