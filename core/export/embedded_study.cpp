#include "core/export/embedded_study.h"

#include "core/base/format.h"
#include "core/panels/compose.h"
#include "core/panels/figure_styling.h"
#include "core/study/edit/edits.h"
#include "core/study/edit/labels.h"
#include "core/study/run_sweeps.h"

namespace gac {
namespace {

/// Returns the indices of the experiments that `panel` draws, starting with the primary experiment.
std::vector<std::size_t> listDrawnExperiments(const Study& study, const Panel& panel) {
    const PanelKind& kind = getPanelKind(panel);
    std::vector<std::size_t> indices = getPanelExperiments(study, panel);
    if (!kind.canOverlayExperiments())
        indices.resize(1);
    const auto getAxisKeys = [&](std::size_t index) {
        return study.experiments[index].sweeps.empty() ? StringList()
                                                       : getSweepKeys(study.experiments[index].sweeps[0]);
    };
    if (kind.hasCurves && !kind.measureChoice)
        std::erase_if(indices, [&, axisKeys = getAxisKeys(indices[0])](std::size_t index) {
            return getAxisKeys(index) != axisKeys;
        });
    return indices;
}

/// Removes from `style` the styles of curves that are not in `figure`. If `freezesColors` is true, also stores the
/// colors that depend on an experiment's index in `study`.
void pruneCurveStyles(PanelStyle& style, const Figure& figure, const Study& study, bool freezesColors) {
    std::map<std::string, CurveStyle> retainedStyles;
    const auto retainStyle = [&](const std::string& key, const std::optional<Color>& color) {
        if (style.curves.contains(key))
            retainedStyles.insert(*style.curves.find(key));
        if (freezesColors && color && !std::holds_alternative<RampColor>(*color))
            retainedStyles[key].color = retainedStyles[key].color.value_or(*color);
    };
    for (const Series& series : figure.series) {
        const bool hasExperimentColor =
            series.isModelSeries || std::ranges::count(study.experiments, series.key, &Experiment::name) > 0;
        retainStyle(series.getStyleKey(), hasExperimentColor ? std::optional(series.color) : std::nullopt);
        retainStyle(series.lineStyleKey, std::nullopt);
    }
    for (const ReferenceLine& referenceLine : figure.referenceLines)
        retainStyle(referenceLine.name,
                    std::ranges::count(study.references, referenceLine.value, &ReferenceGac::complexity) > 0
                        ? std::optional(referenceLine.color)
                        : std::nullopt);
    style.curves = std::move(retainedStyles);
}

void anonymizeSettings(Settings& settings, const DataSource* source) {
    if (settings.hasKey(keys::ignore))
        settings.set(keys::ignore, source ? std::optional<SettingValue>(source->ignoredPositions) : std::nullopt);
    for (const auto& [key, value] : Settings(settings))
        if (usesImportedRuns(settings) && isHyperparameter(key) &&
            formatSettingValue(value).find_first_of("/\\") != std::string::npos)
            settings.set(key, digestHyperparameter(formatSettingValue(value)));
}

} // namespace

Study selectEmbeddedStudy(const Study& study, const std::vector<Figure>& figures, const SourceGetter& getSource) {
    const bool isWholePage = study.page.panelNumber == 0 || study.panels.size() == 1;
    const std::size_t firstPanelIndex = isWholePage ? 0 : study.page.panelNumber - 1;
    Study embedded{.experiments = study.experiments,
                   .activeIndex = study.activeIndex,
                   .columnCount = study.columnCount,
                   .page = study.page};
    std::set<std::string> drawnNames;
    for (std::size_t i = 0; i < figures.size(); ++i) {
        const std::vector<std::size_t> drawnIndices = listDrawnExperiments(study, study.panels[firstPanelIndex + i]);
        for (const std::size_t index : drawnIndices)
            drawnNames.insert(study.experiments[index].name);
        embedded.activeIndex = isWholePage ? study.activeIndex : drawnIndices.front();
        embedded.panels.push_back(study.panels[firstPanelIndex + i]);
    }
    for (std::size_t index = 0; index < study.experiments.size(); ++index)
        anonymizeSettings(embedded.experiments[index].settings, getSource(index).get());
    for (const ReferenceGac& reference : study.references) {
        const auto drawsReference = [&](const Figure& figure) {
            return std::ranges::count(figure.referenceLines, reference.complexity, &ReferenceLine::value) > 0;
        };
        if (std::ranges::any_of(figures, drawsReference))
            embedded.references.push_back(reference);
    }
    if (!isWholePage) {
        embedded.page.panelNumber = 1;
        // Also embed the gradients panel, because its `rows` are the two samples that the exported panel highlights.
        if (const auto pairPanelIndex = findPairPanel(study, embedded.panels[0]);
            pairPanelIndex && *pairPanelIndex != firstPanelIndex && getPanelKind(embedded.panels[0]).showsSingleFit())
            embedded.panels.push_back(
                {.kind = study.panels[*pairPanelIndex].kind, .rows = study.panels[*pairPanelIndex].rows});
    }
    if (!drawnNames.empty())
        removeExperiments(embedded,
                          [&](const Experiment& experiment) { return !drawnNames.contains(experiment.name); });

    const bool changesIndices =
        embedded.experiments.size() < study.experiments.size() || embedded.references.size() < study.references.size();
    const bool changesLetter = study.page.showsLetters && firstPanelIndex > 0;
    for (std::size_t i = 0; i < figures.size(); ++i) {
        Panel& panel = embedded.panels[i];
        pruneCurveStyles(panel.style, figures[i], study, changesIndices);
        const std::string title = study.page.showsTitles ? getPanelTitle(study, study.panels[firstPanelIndex + i]) : "";
        if (changesLetter)
            panel.title = trimWhitespace(concat(formatPanelLetter(firstPanelIndex), ' ', title));
        else if (!study.page.showsTitles || title != getPanelTitle(embedded, panel))
            panel.title = title;
    }
    embedded.page.showsLetters = study.page.showsLetters && !changesLetter;
    embedded.page.showsTitles = study.page.showsTitles || changesLetter;
    return embedded;
}

std::string describeEmbeddedStudy(const Study& embedded) {
    StringList fileNames;
    for (const Experiment& experiment : embedded.experiments) {
        const Settings& settings = experiment.settings;
        if (settings.hasKey(keys::path) && settings.hasKey(keys::points))
            return "Nothing is embedded, because the settings contain samples from a data file.";
        for (const Parameter* parameter : getDeclaredParameters(settings))
            if (const std::string name = Path(settings.getText(parameter->key)).filename().string();
                parameter->isPath() && !name.empty() && std::ranges::count(fileNames, name) == 0)
                fileNames.push_back(name);
    }
    return formatText("Embeds the settings of {}{}. No data, directories or notes.",
                      formatCount(std::ssize(embedded.experiments), "experiment"),
                      fileNames.empty() ? ""
                                        : concat(", the file name", fileNames.size() == 1 ? " " : "s ",
                                                 formatList(fileNames, 3), " and the names of columns in use"));
}

} // namespace gac
