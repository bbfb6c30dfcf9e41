#include "core/base/format.h"
#include "core/panels/sweep/curve_figure_builder.h"
#include "core/study/edit/labels.h"

namespace gac {
namespace {

class ComplexityFigureBuilder : public CurveFigureBuilder {
public:
    ComplexityFigureBuilder(const Study& study, const Panel& panel, const SweepResultsList& results)
        : CurveFigureBuilder(study, panel, results, Mode::ErrorsVersusComplexity), xMeasure_(*panel.measure) {}

    Figure buildFigure() {
        if (!figure_.message.empty())
            return figure_;
        const Measure* testError = getMainMeasure();
        if (slices_.size() > 1)
            addSliceCurves(testError);
        else
            addMeasureCurves(testError);
        addSliceFindings([&](const SweepSlice& slice) { return describeSecondDescent(slice, testError); });
        if (figure_.findings.empty() && !figure_.isPartial)
            describeMinimum(testError);
        if (computeExtent(figure_.collectXValues()).high == -HUGE_VAL) {
            figure_.cause = getMissingReason();
            figure_.message = formatText("{} has no value: {}.", xMeasure_.label, figure_.cause.message);
            if (&xMeasure_ != &gacMeasure)
                figure_.fix = makeAxisMeasureFix(gacMeasure);
        }
        if (&xMeasure_ == &gacMeasure || &xMeasure_ == &gacFinalMeasure)
            addReferenceGacLines(true, false);
        figure_.x = makeComplexityAxis();
        figure_.y = makeValueAxis(false);
        return finalizeFigure();
    }

private:
    Diagnostic getMissingReason() const {
        const auto nonEmptySlice =
            std::ranges::find_if(slices_, [](const SweepSlice& slice) { return !slice.pointIndices.empty(); });
        return nonEmptySlice->results.hasMeasure(&xMeasure_)
                   ? nonEmptySlice->results.getMissingReason(nonEmptySlice->pointIndices[0], &xMeasure_)
                   : Diagnostic{
                         DiagnosticCode::NotApplicable,
                         formatText("this panel requires the measure {}, which is not in the experiment's measures",
                                    xMeasure_.key)};
    }

    Series makeParametricCurve(const NamedSlice& slice, const Measure* error) {
        constexpr std::size_t maxArrowCurveCount = 6;
        Series series = makeCurve(slice, error);
        series.x = slice.makeSeries(&xMeasure_).y;
        series.hasArrows = slices_.size() <= maxArrowCurveCount;
        series.isThin = !series.hasArrows;
        slice.addFootnote(figure_, &xMeasure_, slices_.size() > 1 ? slice.key : std::string(xMeasure_.label));
        return series;
    }

    void addSliceCurves(const Measure* error) {
        measures_ = {error};
        for (const NamedSlice& slice : slices_) {
            if (!slice.results.hasMeasure(error) || !slice.results.hasMeasure(&xMeasure_)) {
                const Measure* missingMeasure = slice.results.hasMeasure(error) ? &xMeasure_ : error;
                figure_.footnotes.push_back(
                    {"No curve for",
                     {slice.name},
                     {DiagnosticCode::NotApplicable,
                      formatText("this panel requires {}, which the experiment does not compute",
                                 toMidSentenceCase(std::string(missingMeasure->label)))}});
                continue;
            }
            figure_.series.push_back(makeParametricCurve(slice, error));
            figure_.series.back().name = slice.name;
        }
    }

    void addMeasureCurves(const Measure* testError) {
        for (const Measure* measure : measures_)
            figure_.series.push_back(makeParametricCurve(getPrimarySlice(), measure));
        labelEndpoints(makeParametricCurve(getPrimarySlice(), testError));

        if (const auto threshold = getPrimarySlice().findInterpolationThreshold())
            if (const int pointIndex = getPrimarySlice().results.plan().getPointIndex(int(std::lround(*threshold)),
                                                                                      getPrimarySlice().secondIndex);
                getPrimarySlice().results.includesPoint(pointIndex))
                figure_.referenceLines.push_back({interpolationThresholdName, true,
                                                  getPrimarySlice().getCentralValue(pointIndex, &xMeasure_),
                                                  PaletteColor::Text, thresholdDashPattern});
    }

    /// Labels the endpoints of `curve` with their sweep values, because this panel has no sweep axis.
    void labelEndpoints(const Series& curve) {
        std::vector<std::size_t> validIndices;
        for (std::size_t i = 0; i < curve.x.size(); ++i)
            if (!std::isnan(curve.x[i] + curve.y[i]))
                validIndices.push_back(i);
        if (validIndices.size() < 2)
            return;
        for (const std::size_t endIndex : {validIndices.front(), validIndices.back()})
            figure_.highlights.push_back({curve.x[endIndex], curve.y[endIndex],
                                          getPrimarySlice().sweep.pointLabels[curve.sweepIndices[endIndex]],
                                          curve.color, false});
    }

    /// Sets `figure_.findings` to the value of `xMeasure_` at the minimum of `error`.
    void describeMinimum(const Measure* error) {
        double minError = HUGE_VAL;
        for (const NamedSlice& slice : slices_) {
            if (!slice.results.hasMeasure(error) || !slice.results.hasMeasure(&xMeasure_))
                continue;
            for (const int pointIndex : slice.pointIndices) {
                const double x = slice.getCentralValue(pointIndex, &xMeasure_),
                             y = slice.getCentralValue(pointIndex, error);
                if (!(y < minError) || std::isnan(x))
                    continue;
                minError = y;
                figure_.findings = {{formatText("lowest {} at {} {}", toMidSentenceCase(std::string(error->label)),
                                                xMeasure_.label, formatMeasureValue(x)),
                                     slices_.size() > 1 ? StringList{slice.key} : StringList()}};
            }
        }
    }

    /// Returns a clause that states whether GAC increases or decreases during the second descent of `error` in `slice`.
    /// Returns an empty string if there is no second descent, or if the trend of GAC is inconclusive.
    std::string describeSecondDescent(const SweepSlice& slice, const Measure* error) const {
        const TrendAnalysis *errorTrend = slice.findTrend(error), *complexityTrend = slice.findTrend(&xMeasure_);
        if (&xMeasure_ != &gacMeasure || error->canApproachZero || !errorTrend || !complexityTrend ||
            !errorTrend->mainTurningPoint || !errorTrend->mainTurningPoint->isPeak)
            return {};
        const int firstIndex = slice.pointIndices.front(), peakIndex = errorTrend->mainTurningPoint->pointIndex,
                  lastIndex = slice.pointIndices.back();
        const auto getComplexity = [&](int pointIndex) { return slice.getCentralValue(pointIndex, &xMeasure_); };
        const auto computeErrorDecrease = [&](int pointIndex) {
            return slice.getCentralValue(pointIndex, error) - slice.getCentralValue(lastIndex, error);
        };
        if (!(getComplexity(firstIndex) < getComplexity(peakIndex) && computeErrorDecrease(peakIndex) > 0))
            return {};
        const int maxComplexityIndex = std::ranges::max(slice.pointIndices, {}, getComplexity);
        // Check whether more than half of the second descent of `error` occurs after the point of maximum GAC.
        if (computeErrorDecrease(maxComplexityIndex) > computeErrorDecrease(peakIndex) / 2)
            return complexityTrend->peakIndex ? "GAC falls during the second descent" : "";
        return complexityTrend->trend == TrendDirection::Increasing &&
                       getComplexity(peakIndex) < getComplexity(lastIndex)
                   ? "GAC rises during the second descent"
                   : "";
    }

    const Measure& xMeasure_;
};

Figure buildComplexityFigure(const Study& study, const Panel& panel, const SweepResultsList& results) {
    return ComplexityFigureBuilder(study, panel, results).buildFigure();
}

std::optional<Panel> makeDefaultComplexityPanel(const Experiment& experiment) {
    const Measure* complexity = findFirstMeasure(experiment, MeasureRole::Complexity);
    if (!complexity || !findFirstMeasure(experiment, MeasureRole::Error))
        return std::nullopt;
    const StringList sweepKeys = getSweptKeys(experiment);
    if (experiment.hasMeasure(&gacFinalMeasure) && !sweepKeys.empty() &&
        sweepKeys[0] == getFamily(experiment.settings).stepCountKey)
        return Panel{.measure = &gacFinalMeasure};
    return Panel{.measure = experiment.hasMeasure(&gacMeasure) ? &gacMeasure : complexity};
}

} // namespace

extern const PanelKind complexityPanel{.key = "complexity",
                                       .label = "Error vs. complexity",
                                       .buildSweepFigure = buildComplexityFigure,
                                       .hasCurves = true,
                                       .measureChoice = {{"Measure on x", &gacMeasure, MeasureRole::Complexity}},

                                       .makeDefaultPanel = makeDefaultComplexityPanel};

} // namespace gac
