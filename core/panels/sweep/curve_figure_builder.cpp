#include "core/panels/sweep/curve_figure_builder.h"

#include "core/base/format.h"
#include "core/plot/measure_style.h"
#include "core/study/edit/labels.h"

namespace gac {

CurveFigureBuilder::CurveFigureBuilder(const Study& study, const Panel& panel, const SweepResultsList& results,
                                       Mode mode)
    : study_(study), panel_(panel), mode_(mode) {
    selectSlices(results);
    selectMeasures();
    const auto isPartial = [](const SweepSlice& slice) { return !slice.results.isComplete(); };
    const auto hasDifferentSeedCount = [&](const SweepSlice& slice) {
        return slice.results.seedCount() != getPrimarySlice().results.seedCount();
    };
    const auto partialSlice = std::ranges::find_if(slices_, isPartial);
    figure_.caption = (partialSlice == slices_.end() ? getPrimarySlice() : *partialSlice).formatCaption(showsBands());
    figure_.isPartial = partialSlice != slices_.end();
    if (partialSlice == slices_.end() && std::ranges::any_of(slices_, hasDifferentSeedCount))
        figure_.caption += "; other curves have other numbers of repeats";
}

bool CurveFigureBuilder::showsBands() const {
    constexpr std::size_t maxBandCount = 4;
    return slices_.size() <= maxBandCount || isPrimarySlice(slices_.back());
}

void CurveFigureBuilder::selectSlices(const SweepResultsList& results) {
    const StudyColors colors(study_);
    std::vector<NamedSlice> currentSlices;
    // `experiments` is copied from `results`, not from `study_`, so that the legend labels match the plotted curves.
    std::vector<Experiment> experiments;
    const std::vector<std::size_t> comparable = getDrawableExperiments(study_, panel_, results);
    Footnote omitted{.prefix = "No curve for"};
    for (const std::size_t index : getPanelExperiments(study_, panel_))
        if (results[index] && !study_.experiments[index].pinned && std::ranges::count(comparable, index) == 0)
            omitted.curveKeys.push_back(makeTitleLabel(study_, index));
    if (!omitted.curveKeys.empty()) {
        omitted.reason = Diagnostic{DiagnosticCode::NotApplicable,
                                    formatText("overlaid experiments must sweep the same parameter as {}",
                                               makeTitleLabel(study_, comparable.front()))};
        figure_.footnotes.push_back(omitted);
    }
    for (const std::size_t index : comparable) {
        const SweepSlice slice(
            *results[index], results[index]->plan().findCurrentIndices(study_.experiments[index].settings)[1], panel_);
        currentSlices.push_back({slice, "", study_.experiments[index].name, colors.getModelColor(index), index});
        Experiment& experiment = experiments.emplace_back(slice.results.plan().experiment);
        experiment.autoLabel = experiment.autoLabel || (!experiment.pinned && panel_.experiments.empty());
    }
    const StringList labels = makeLegendLabels(experiments);
    for (std::size_t s = 0; s < currentSlices.size(); ++s) {
        NamedSlice& slice = currentSlices[s];
        slice.name = labels[s];
        if (s > 0 || !panel_.curvePerValue || slice.results.plan().sweepSizes[1] == 1) {
            slices_.push_back(slice);
            continue;
        }
        const SweepAxis secondAxis(slice.results.plan(), 1);
        const std::vector<int> sweepIndices = selectCurveIndices(slice.results.plan().sweepSizes[1]);
        for (const int sweepIndex : sweepIndices) {
            const std::string& value = secondAxis.pointLabels[sweepIndex];
            slices_.push_back({SweepSlice(slice.results, sweepIndex, panel_),
                               currentSlices.size() > 1 ? concat(slice.name, ", ", value) : value, value,
                               getCurveShade(slices_.size(), sweepIndices.size()), slice.experimentIndex});
        }
    }
}

const Measure* CurveFigureBuilder::getMainMeasure() const {
    const auto countMissingSlices = [&](const Measure* measure) {
        return std::ranges::count_if(slices_, [&](const SweepSlice& slice) {
            const SweepPoint& firstPoint = slice.results.plan().points[0];
            return !slice.results.hasMeasure(measure) ||
                   !getUnsupportedReason(*measure, firstPoint.settings, firstPoint.shape).empty();
        });
    };
    return std::ranges::min(measures_, {}, [&](const Measure* measure) {
        return std::tuple(usesRightAxis(measure), measure->canApproachZero,
                          hasComplexityAxis() ? countMissingSlices(measure) : 0);
    });
}

int CurveFigureBuilder::getMeasureDashPattern(const Measure* measure) const {
    const auto findMeasureIndex = [&](const Measure* candidate) {
        return int(std::ranges::find(measures_, candidate) - measures_.begin());
    };
    return measure == getMainMeasure()
               ? 0
               : findMeasureIndex(measure) + (findMeasureIndex(measure) < findMeasureIndex(getMainMeasure()) ? 1 : 0);
}

std::string CurveFigureBuilder::getMeasureLabel(const Measure* measure) const {
    if (!isErrorMeasure(measure) || findCommonErrorMetric(measures_).empty())
        return std::string(measure->getLegendLabel());
    return measure->canApproachZero ? "Train error" : "Test error";
}

void CurveFigureBuilder::addSliceFindings(const std::function<std::string(const SweepSlice&)>& describeSlice) {
    std::vector<Finding>& findings = figure_.findings;
    for (const NamedSlice& slice : slices_) {
        const std::string text = describeSlice(slice);
        if (const auto found = std::ranges::find(findings, text, &Finding::text); found != findings.end())
            found->curveKeys.push_back(slice.key);
        else if (!text.empty())
            findings.push_back({text, {slice.key}});
    }
    if (!findings.empty() && findings[0].curveKeys.size() == slices_.size())
        findings = {{findings[0].text + (slices_.size() > 1 ? " for all curves" : "")}};
}

Series CurveFigureBuilder::makeCurve(const NamedSlice& slice, const Measure* measure) {
    Series series = slice.makeSeries(measure);
    series.onRightAxis = usesRightAxis(measure);
    if (slices_.size() > 1) {
        const bool isMain = measure == getMainMeasure();
        series.lineStyleKey = std::exchange(series.name, concat(series.name, ", ", slice.name));
        series.label = slice.name;
        series.key = slice.key;
        series.color = slice.color;
        const auto isMeasured = [&](const Measure* candidate) { return slice.results.hasMeasure(candidate); };
        series.inLegend =
            isMeasured(getMainMeasure()) ? isMain : measure == *std::ranges::find_if(measures_, isMeasured);
        series.isThin = !isMain;
        series.alwaysDashed = measures_.size() > 1;
        series.dashPattern = series.alwaysDashed ? getMeasureDashPattern(measure) : int(&slice - slices_.data());
        if (!isMain || !showsBands())
            series.low = series.high = {};
        if (!isPrimarySlice(slice))
            series.sweepIndices.clear();
    } else {
        series.label = getMeasureLabel(measure);
        // An MSE and a misclassification rate have the same color, so the rate is dashed if both are drawn.
        const auto hasSameColor = [&](const Measure* other) {
            return other != measure && Color(getMeasureStyle(*other).color) == series.color;
        };
        series.alwaysDashed = measure->isBounded && std::ranges::any_of(measures_, hasSameColor);
    }
    slice.addFootnote(figure_, measure, series.getStyleKey());
    return series;
}

Figure CurveFigureBuilder::finalizeFigure() {
    const auto isEmpty = [&](bool onRightAxis) {
        return computeExtent(figure_.collectYValues(onRightAxis)).high == -HUGE_VAL;
    };
    if (!isEmpty(false) || !isEmpty(true))
        return figure_;
    if (figure_.footnotes.empty())
        return makeComputingFigure();
    figure_.showFootnotesAsMessage();
    return figure_;
}

bool CurveFigureBuilder::usesRightAxis(const Measure* measure) const {
    const auto usesLeftAxis = [&](const Measure* other) {
        return plotsErrors() ? isErrorMeasure(other) : other->isBounded;
    };
    return !panel_.separateScales && !usesLeftAxis(measure) && std::ranges::any_of(measures_, usesLeftAxis);
}

void CurveFigureBuilder::selectMeasures() {
    const SweepResults& results = getPrimarySlice().results;
    const bool hasExplicitMeasures = !panel_.measures.empty();
    std::string unavailableMessage;
    for (const Measure* measure : hasExplicitMeasures ? panel_.measures : results.plan().experiment.measures) {
        const bool matchesRole = measure->role == getPanelKind(panel_).defaultMeasureRole;
        if (!results.hasMeasure(measure) || ((!hasExplicitMeasures || hasComplexityAxis()) && !matchesRole))
            continue;
        const SweepPoint& firstPoint = results.plan().points[0];
        const std::string_view reason = getUnsupportedReason(*measure, firstPoint.settings, firstPoint.shape);
        if (reason.empty())
            measures_.push_back(measure);
        else
            unavailableMessage = formatText("{} has no value: {}.", measure->label, reason);
    }
    if (std::ranges::all_of(slices_, [](const SweepSlice& slice) { return slice.pointIndices.empty(); })) {
        figure_ = makeComputingFigure();
    } else if (measures_.empty()) {
        figure_.message = !unavailableMessage.empty() ? unavailableMessage
                          : plotsErrors()             ? "No error measure is selected."
                                                      : "No complexity measure is selected.";
        figure_.fix = makeEnableMeasureFix(plotsErrors() ? testMseMeasure : gacMeasure);
    } else if (hasComplexityAxis() && !results.hasMeasure(panel_.measure)) {
        figure_.message = formatText("{} is not selected.", panel_.measure->label);
        figure_.fix = makeEnableMeasureFix(*panel_.measure);
    }
}

void CurveFigureBuilder::addReferenceGacLines(bool vertical, bool onRightAxis) {
    for (std::size_t i = 0; i < study_.references.size(); ++i) {
        const ReferenceGac& reference = study_.references[i];
        figure_.referenceLines.push_back(
            {formatText("{}, GAC {}", reference.label, formatMeasureValue(reference.complexity)), vertical,
             reference.complexity, StudyColors(study_).getModelColor(study_.experiments.size() + i), 3, onRightAxis});
    }
}

std::string_view findCommonErrorMetric(const Measures& measures) {
    Measures errors = measures;
    std::erase_if(errors, std::not_fn(isErrorMeasure));
    if (std::ranges::is_permutation(errors, Measures{&trainMseMeasure, &testMseMeasure}))
        return "MSE";
    return std::ranges::is_permutation(errors, Measures{&trainErrorMeasure, &testErrorMeasure})
               ? "Misclassification rate"
               : "";
}

const Measure* findFirstMeasure(const Experiment& experiment, MeasureRole role) {
    const auto found = std::ranges::find(experiment.measures, role, &Measure::role);
    return found == experiment.measures.end() ? nullptr : *found;
}

} // namespace gac
