#include "core/analysis/inspection.h"
#include "core/base/format.h"
#include "core/panels/compose.h"
#include "core/panels/panel_fixes.h"
#include "core/panels/sweep/sweep_slice.h"
#include "core/plot/measure_style.h"
#include "core/study/edit/labels.h"
#include "core/study/interpolation.h"

namespace gac {

extern const PanelKind fitPanel, trainingPanel;

namespace {

/// A model fit that a single-fit panel displays, with its style key, color and figure.
struct PanelFit {
    Experiment experiment;
    std::string key;
    Color color;
    Figure figure;
    std::string pointLabel; ///< The current value of the first sweep and the seed, formatted for the caption.
};

std::vector<PanelFit> listPanelFits(const Study& study, const Panel& panel, SourceCache& sources) {
    const bool comparesFits = getPanelKind(panel).comparesFits;
    std::vector<PanelFit> fits;
    for (const std::size_t index : getPanelExperiments(study, panel)) {
        const Experiment& experiment = study.experiments[index];
        if (fits.empty() && comparesFits && panel.curvePerValue && experiment.sweeps.size() == 2) {
            const Sweep secondSweep =
                resolveExperiment(experiment, *sources.openSource(applyDefaults(experiment.settings))).sweeps[1];
            const std::vector<Settings> points = getSweepPoints(secondSweep, experiment.settings);
            const std::vector<int> sweepIndices = selectCurveIndices(int(points.size()));
            for (const int sweepIndex : sweepIndices) {
                Experiment variant = experiment;
                variant.settings = applySweepPoint(experiment.settings, secondSweep, points[sweepIndex]);
                variant.autoLabel = true;
                fits.push_back({variant,
                                joinStrings(formatSweptValues(getSweepKeys(secondSweep), variant.settings), ", "),
                                getCurveShade(fits.size(), sweepIndices.size())});
            }
        } else if (fits.empty() || comparesFits) {
            fits.push_back({experiment, experiment.name, StudyColors(study).getModelColor(index)});
        }
    }

    return fits;
}

/// Formats the values of `keys` and the seed of `inspection`, as in "20 trees, seed 0".
std::string formatPointLabel(const Inspection& inspection, const StringList& keys) {
    StringList parts = formatSweptValues(keys, inspection.settings, 4);
    if (inspection.seedCount == 1)
        parts.push_back(formatText("seed {}", inspection.seedId));
    return joinStrings(parts, ", ");
}

bool hasModelSeries(const Figure& figure) {
    return std::ranges::any_of(figure.series, &Series::isModelSeries);
}

/// Returns a figure that contains the model series of each of `fits` in that fit's color, and the series and reference
/// lines that all `fits` have in common.
Figure overlayFitFigures(const std::vector<PanelFit>& fits) {
    Figure combined = fits[0].figure;
    const auto holdsForAllFits = [&](const auto& predicate) {
        return std::ranges::all_of(
            fits, [&](const PanelFit& fit) { return !hasModelSeries(fit.figure) || predicate(fit.figure); });
    };
    std::erase_if(combined.series, [&](const Series& series) {
        const auto isSame = [&](const Series& other) { return other.name == series.name && other.y == series.y; };
        const bool canBeEdited = combined.editablePoints && !series.rows.empty();
        return series.isModelSeries || series.onRightAxis ||
               !(canBeEdited || holdsForAllFits([&](const Figure& fitFigure) {
                     return std::ranges::any_of(fitFigure.series, isSame);
                 }));
    });
    std::erase_if(combined.referenceLines, [&](const ReferenceLine& referenceLine) {
        return !holdsForAllFits([&](const Figure& fitFigure) {
            return std::ranges::count(fitFigure.referenceLines, referenceLine.value, &ReferenceLine::value) > 0;
        });
    });
    combined.right.reset();
    combined.findings.clear();
    const Series& firstModelSeries = *std::ranges::find_if(fits[0].figure.series, &Series::isModelSeries);
    const bool hasCommonPoint = std::ranges::count(fits, fits[0].pointLabel, &PanelFit::pointLabel) == std::ssize(fits);
    combined.caption = concat(firstModelSeries.type == Series::Type::Dots ? firstModelSeries.name + " · " : "",
                              hasCommonPoint ? fits[0].pointLabel : "one repeat of each");

    std::vector<Experiment> experiments;
    std::ranges::transform(fits, std::back_inserter(experiments), &PanelFit::experiment);
    const StringList labels = makeLegendLabels(experiments);
    for (std::size_t i = 0; i < fits.size(); ++i) {
        const Figure& figure = fits[i].figure;
        const auto modelSeries = std::ranges::find_if(figure.series, &Series::isModelSeries);
        if (modelSeries == figure.series.end() || figure.x.label != combined.x.label) {
            combined.footnotes.push_back({"No curve for", {labels[i]}, figure.cause});
            continue;
        }
        Series series = *modelSeries;
        series.name =
            figure.editablePoints && figure.captionListsMeasures ? concat(labels[i], ": ", figure.caption) : labels[i];
        series.key = fits[i].key;
        series.color = fits[i].color;
        series.dashPattern = 3 * int(i);
        const auto hasSampleRows = [](const Series& other) { return !other.rows.empty(); };
        combined.series.insert(std::ranges::find_if(combined.series, hasSampleRows), std::move(series));
        combined.x = figure.x.computeUnion(combined.x);
        combined.y = figure.y.computeUnion(combined.y);
    }
    if (!combined.modelAxisLabel.empty())
        combined.y.label = combined.modelAxisLabel;
    return combined;
}

Figure buildSingleFitFigure(const Study& study, const Panel& panel, Inspection& inspection, bool isOnlyFit,
                            const PartialFigureCallback& onPartialFigure) {
    const PanelKind& kind = getPanelKind(panel);

    const auto finalizeFigure = [&](Figure figure, bool isPartial) {
        figure.isPartial = isPartial;
        figure.title = getPanelTitle(study, panel);
        if (!isOnlyFit && hasModelSeries(figure))
            return figure;
        StringList parts{formatPointLabel(inspection, getSweptKeys(inspection.experiment)), figure.caption};
        if (kind.showsKernel && inspection.family.capabilities.hasHistory && !inspection.settings.hasKey(keys::step))
            parts[0] += ", last step";
        std::erase(parts, "");
        figure.caption = joinStrings(parts, " · ");

        return figure;
    };
    const auto reportPartialFigure = [&](Figure figure) { onPartialFigure(finalizeFigure(std::move(figure), true)); };
    try {
        if (const auto pairPanelIndex = findPairPanel(study, panel);
            pairPanelIndex && (kind.showsKernel || inspection.family.capabilities.canPredict))
            inspection.selectRowPair((kind.showsPair ? panel : study.panels[*pairPanelIndex]).rows);
        return finalizeFigure(kind.buildFitFigure(inspection, onPartialFigure && isOnlyFit ? reportPartialFigure
                                                                                           : PartialFigureCallback()),
                              false);
    } catch (const MeasureUnavailableError& error) {
        Figure emptyFigure{.message = error.diagnostic().message,
                           .cause = error.diagnostic(),
                           .fix = makePanelFix(error.diagnostic())};
        const PanelKind& fallbackKind = inspection.family.capabilities.canPredict ? fitPanel : trainingPanel;
        if (!emptyFigure.fix && &kind != &fallbackKind)
            emptyFigure.fix = makePanelKindFix(fallbackKind);
        return finalizeFigure(emptyFigure, false);
    }
}

} // namespace

Figure composeFitFigure(const Study& study, const Panel& panel, SourceCache& sources,
                        const PartialFigureCallback& onPartialFigure, std::shared_ptr<Inspection>* resumable) {
    std::vector<PanelFit> fits = listPanelFits(study, panel, sources);
    for (PanelFit& fit : fits) {
        try {
            std::shared_ptr<Inspection> current = resumable ? std::exchange(*resumable, nullptr) : nullptr;
            if (!current || !current->resumeTraining(fit.experiment))
                current = std::make_shared<Inspection>(fit.experiment, sources);
            Inspection& inspection = *current;
            inspection.modelColor = fit.color;
            inspection.classColors = StudyColors(study).listClassColors();
            if (fits.size() > 1 || !getPanelKind(panel).showsTraining)
                inspection.seedCount = 1;
            fit.figure = buildSingleFitFigure(study, panel, inspection, fits.size() == 1, onPartialFigure);
            fit.pointLabel = formatPointLabel(
                inspection, fit.experiment.sweeps.empty() ? StringList() : getSweepKeys(fit.experiment.sweeps[0]));
            fit.experiment.settings = inspection.settings; // Legend labels are generated from these settings.
            fit.experiment.sweeps.clear();
            if (resumable && inspection.isResumable())
                *resumable = std::move(current);
        } catch (const InputError&) {
            // Rethrow only the InputError of `fits[0]`. The sweep panels report the errors of the other experiments.
            if (&fit == fits.data())
                throw;
        }
        if (fits[0].figure.message.empty() && !hasModelSeries(fits[0].figure))
            break;
    }
    const auto firstDrawable = std::ranges::find_if(fits, hasModelSeries, &PanelFit::figure);
    if (fits.size() > 1 && firstDrawable != fits.end()) {
        std::rotate(fits.begin(), firstDrawable, firstDrawable + 1);
        return overlayFitFigures(fits);
    }
    Figure figure = std::move(fits[0].figure);

    if (!figure.message.empty())
        figure.message = formatText("Nothing to show: {}.", figure.message);
    return figure;
}

} // namespace gac
