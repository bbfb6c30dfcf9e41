#include "core/panels/sweep/curve_figure_builder.h"
#include "core/panels/sweep/error_phases.h"
#include "core/study/edit/labels.h"

#include <numeric>

namespace gac {
namespace {

void sortSeriesByX(Series& series) {
    std::vector<std::size_t> order(series.x.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return series.x[i]; });
    const auto reorderLists = [&](auto&... lists) {
        const auto reorderList = [&](auto& list) {
            const auto original = list;
            for (std::size_t i = 0; i < list.size(); ++i)
                list[i] = original[order[i]];
        };
        (reorderList(lists), ...);
    };
    reorderLists(series.x, series.y, series.low, series.high, series.sweepIndices, series.missingReasons);
}

class SweepFigureBuilder : public CurveFigureBuilder {
public:
    SweepFigureBuilder(const Study& study, const Panel& panel, const SweepResultsList& results, Mode mode)
        : CurveFigureBuilder(study, panel, results, mode) {}

    Figure buildFigure() {
        if (!figure_.message.empty())
            return figure_;
        std::vector<double> spannedValues;
        for (const NamedSlice& slice : slices_) {
            spannedValues.insert(spannedValues.end(), slice.sweep.values.begin(), slice.sweep.values.end());
            for (const Measure* measure : measures_)
                if (slice.results.hasMeasure(measure))
                    addCurve(slice, measure);
        }
        for (const Measure* measure : measures_)
            if (slices_.size() > 1 && measures_.size() > 1)
                figure_.series.push_back(
                    {.name = std::string(measure->label),
                     .dashPattern = getMeasureDashPattern(measure),
                     .alwaysDashed = true,
                     .isThin = measure != getMainMeasure(),
                     .label = concat(measure->getLegendLabel(), usesRightAxis(measure) ? " (right)" : ""),
                     .lineStyleKey = std::string(measure->label)});
        figure_.hasSweepOnX = true;
        figure_.x = getPrimarySlice().sweep.makeAxis(panel_.xScale, spannedValues);
        if (showsUnnormalizedMeasure(&gacMeasure)) {
            if (!plotsErrors())
                addTheoreticalCurves(&SweepPoint::knownComplexity, &gacMeasure);
            addReferenceGacLines(false, usesRightAxis(&gacMeasure));
        }
        if (showsUnnormalizedMeasure(&testMseMeasure))
            addTheoreticalCurves(&SweepPoint::knownRisk, &testMseMeasure);
        addFindings();
        if (plotsErrors())
            addThresholds();
        if (plotsErrors() && slices_.size() == 1)
            figure_.regions = findErrorRegions(getPrimarySlice(), getMainMeasure());
        figure_.y = makeValueAxis(false);
        if (std::ranges::any_of(measures_, [&](const Measure* measure) { return usesRightAxis(measure); }))
            figure_.right = makeValueAxis(true);
        return finalizeFigure();
    }

private:
    bool showsUnnormalizedMeasure(const Measure* measure) const {
        return !panel_.separateScales && std::ranges::count(measures_, measure) > 0;
    }

    /// Returns a clause about the trend of `measure` along `slice`, or an empty string if the trend is unknown.
    std::string describeTrend(const SweepSlice& slice, const Measure* measure, bool withLocation) const {
        const TrendAnalysis* analysis = slice.findTrend(measure);
        if (!analysis)
            return {};
        // A statistically significant change of less than 0.002 is not visible on the linear axis of a bounded
        // `measure`.
        const Interval extent = computeExtent(slice.makeSeries(measure).y);
        if (!plotsErrors() && measure->isBounded && !panel_.separateScales && panel_.yScale == AxisScale::Automatic &&
            analysis->trend != TrendDirection::Flat && extent.high - extent.low < 0.002)
            return concat(measure->label, " is nearly constant");
        const SweepPlan& plan = slice.results.plan();
        const bool isTestError = measure == &testMseMeasure || measure == &testErrorMeasure;
        if (isTestError && hasDoubleDescent(slice, measure))
            return withLocation ? "double descent, peak at " +
                                      formatSweepCoordinates(plan, analysis->mainTurningPoint.value().pointIndex)
                                : "double descent";
        return concat(isTestError ? "test error" : measure->label, ' ',
                      withLocation ? formatTrendAnalysis(*analysis, plan) : formatTrendShape(*analysis));
    }

    void addFindings() {
        if (slices_.size() > 1 || plotsErrors())
            return addSliceFindings(
                [&](const SweepSlice& slice) { return describeTrend(slice, getMainMeasure(), slices_.size() == 1); });
        std::map<TrendDirection, StringList> labelsByTrend;
        for (const Measure* measure : measures_)
            if (const TrendAnalysis* analysis = getPrimarySlice().findTrend(measure))
                labelsByTrend[analysis->trend == TrendDirection::Decreasing ? TrendDirection::Increasing
                                                                            : analysis->trend]
                    .emplace_back(measure->label);
        if (labelsByTrend.size() == 2 && labelsByTrend.contains(TrendDirection::Increasing) &&
            labelsByTrend.contains(TrendDirection::NonMonotonic)) {
            const auto formatSubject = [&](TrendDirection trend) {
                return joinWithConjunction(labelsByTrend[trend]) + (labelsByTrend[trend].size() > 1 ? " are" : " is");
            };
            figure_.findings = {{formatSubject(TrendDirection::Increasing) + " monotone"},
                                {formatSubject(TrendDirection::NonMonotonic) + " not"}};
            return;
        }
        for (const Measure* measure : measures_)
            if (const std::string text = describeTrend(getPrimarySlice(), measure, true); !text.empty())
                figure_.findings.push_back({text});
        for (const char* verb : {" rise", " fall"}) {
            const auto hasVerb = [&](const Measure* measure) {
                return describeTrend(getPrimarySlice(), measure, true) == concat(measure->label, verb, 's');
            };
            if (measures_.size() > 2 && std::ranges::all_of(measures_, hasVerb))
                figure_.findings = {{concat("all measures", verb)}};
        }
    }

    static double interpolateSweepValue(const SweepAxis& sweep, double sweepIndex) {
        const double from = sweep.values[std::size_t(sweepIndex)],
                     to = sweep.values[std::size_t(std::ceil(sweepIndex))];
        const double fraction = sweepIndex - std::floor(sweepIndex);
        return sweep.names.empty() && from > 0 ? from * std::pow(to / from, fraction) : std::lerp(from, to, fraction);
    }

    /// Adds one interpolation threshold line if all slices of the primary experiment have the same threshold. Otherwise
    /// adds one line per slice in the slice's color, or no lines if their count would exceed `maxLineCount`.
    void addThresholds() {
        std::vector<ReferenceLine> referenceLines;
        for (const NamedSlice& slice : slices_) {
            if (const auto threshold = isPrimarySlice(slice) ? slice.findInterpolationThreshold() : std::nullopt) {

                referenceLines.push_back({.value = interpolateSweepValue(slice.sweep, *threshold),
                                          .color = slice.color,
                                          .inLegend = referenceLines.empty()});
            }
        }
        if (referenceLines.empty())
            return;
        const auto primarySliceCount =
            std::ranges::count(slices_, getPrimarySlice().experimentIndex, &NamedSlice::experimentIndex);
        if (std::ranges::count(referenceLines, referenceLines[0].value, &ReferenceLine::value) == primarySliceCount)
            referenceLines = {{.value = referenceLines[0].value}};
        constexpr std::size_t maxLineCount = 5;
        if (referenceLines.size() > maxLineCount)
            return;
        for (ReferenceLine& referenceLine : referenceLines) {
            referenceLine.name = interpolationThresholdName;
            referenceLine.dashPattern = thresholdDashPattern;
            figure_.referenceLines.push_back(referenceLine);
        }
    }

    void addCurve(const NamedSlice& slice, const Measure* measure) {
        Series series = makeCurve(slice, measure);
        const bool isOnlySlice = slices_.size() == 1;
        if (panel_.separateScales)
            normalizeSeries(series, measure);
        if (isOnlySlice) {
            series.key = measure->label;
            series.name += series.onRightAxis ? " (right)" : "";
            series.label += series.name.substr(measure->label.size());
            series.shortLabel = measure->legendLabel.empty() ? "" : series.name;
            // Offset the dash pattern of a non-error measure, so that only the test error is drawn as a solid line.
            series.dashPattern += plotsErrors() && !isErrorMeasure(measure) ? 3 : 0;
        }
        sortSeriesByX(series);
        figure_.series.push_back(series);
        if (isOnlySlice && !plotsErrors())
            addReversalMarkers(series, measure);
    }

    void normalizeSeries(Series& series, const Measure* measure) const {
        const Interval extent =
            computeExtent(Figure{.series = {getPrimarySlice().makeSeries(measure)}}.collectYValues(false));
        const bool hasZeroRange = !(extent.high - extent.low > 1e-9 * std::abs(extent.high));
        for (std::vector<double>* values : {&series.y, &series.low, &series.high})
            for (double& value : *values)
                value = hasZeroRange ? 0.5 + 0 * value : (value - extent.low) / (extent.high - extent.low);
        if (extent.low <= extent.high)
            series.name += concat(' ', formatMeasureValue(extent.low), "–", formatMeasureValue(extent.high));
    }

    void addReversalMarkers(const Series& curve, const Measure* measure) {
        const auto& analysis =
            getPrimarySlice().results.getTrendAnalysis(measure, getPrimarySlice().secondIndex, panel_.statistic);
        if (!analysis || analysis->reversals.empty())
            return;
        Series markers{.name = curve.name + " turns",
                       .color = curve.color,
                       .type = Series::Type::Rings,
                       .onRightAxis = curve.onRightAxis,
                       .inLegend = false,
                       .key = curve.key};
        for (const int pointIndex : analysis->reversals) {
            const auto index =
                std::ranges::find(curve.sweepIndices, pointIndex / getPrimarySlice().results.plan().sweepSizes[1]) -
                curve.sweepIndices.begin();
            markers.x.push_back(curve.x[index]);
            markers.y.push_back(curve.y[index]);
        }
        figure_.series.push_back(std::move(markers));
    }

    void addTheoreticalCurves(std::optional<TheoreticalValue> SweepPoint::* knownValue, const Measure* measure) {
        std::set<std::string> legendKeys;
        for (const NamedSlice& slice : slices_) {
            const SweepPlan& plan = slice.results.plan();
            Series theory{
                .dashPattern = 2, .alwaysDashed = true, .isThin = true, .onRightAxis = usesRightAxis(measure)};
            for (int sweepIndex = 0; sweepIndex < plan.sweepSizes[0]; ++sweepIndex) {
                const std::optional<TheoreticalValue>& exact =
                    plan.points[plan.getPointIndex(sweepIndex, slice.secondIndex)].*knownValue;
                theory.key = exact ? exact->label : theory.key;
                theory.x.push_back(slice.sweep.values[sweepIndex]);
                theory.y.push_back(exact ? exact->value : notANumber);
            }
            if (computeExtent(theory.y).high == -HUGE_VAL)
                continue;
            theory.name = slices_.size() > 1 ? concat(theory.key, ", ", slice.name) : theory.key;
            theory.label = theory.key;
            theory.inLegend = legendKeys.insert(theory.key).second;
            sortSeriesByX(theory);
            figure_.series.push_back(std::move(theory));
        }
    }
};

template <CurveFigureBuilder::Mode CurveMode>
Figure buildSweepPanelFigure(const Study& study, const Panel& panel, const SweepResultsList& results) {
    return SweepFigureBuilder(study, panel, results, CurveMode).buildFigure();
}

std::string makeComplexityTitle(const Measures& measures) {
    return std::string(measures.size() == 1 ? measures[0]->getLegendLabel() : "Complexity measures");
}

std::string makeErrorTitle(const Measures& measures) {
    const auto containsMeasure = [&](const Measure& measure) { return std::ranges::count(measures, &measure) > 0; };
    const bool hasTrain = containsMeasure(trainMseMeasure) || containsMeasure(trainErrorMeasure),
               hasTest = containsMeasure(testMseMeasure) || containsMeasure(testErrorMeasure);
    StringList parts;
    if (hasTrain || hasTest)
        parts.emplace_back(!hasTest ? "Train error" : hasTrain ? "Train and test error" : "Test error");
    for (const Measure* measure : measures)
        if (measure != &trainMseMeasure && measure != &trainErrorMeasure && measure != &testMseMeasure &&
            measure != &testErrorMeasure)
            parts.push_back(parts.empty() ? std::string(measure->label)
                                          : toMidSentenceCase(std::string(measure->label)));
    return parts.empty() ? "Error" : joinStrings(parts, ", ");
}

template <MeasureRole Role>
std::optional<Panel> makeDefaultSweepPanel(const Experiment& experiment) {
    return findFirstMeasure(experiment, Role) ? std::optional(Panel()) : std::nullopt;
}

} // namespace

extern const PanelKind monotonicityPanel{.key = "monotonicity",
                                         .label = "Complexity measures",
                                         .buildSweepFigure = buildSweepPanelFigure<CurveFigureBuilder::Mode::Measures>,
                                         .hasCurves = true,
                                         .defaultMeasureRole = MeasureRole::Complexity,
                                         .offersNormalization = true,
                                         .makeTitle = makeComplexityTitle,
                                         .makeDefaultPanel = makeDefaultSweepPanel<MeasureRole::Complexity>};

extern const PanelKind doubleDescentPanel{.key = "double_descent",
                                          .label = "Train and test error",
                                          .buildSweepFigure = buildSweepPanelFigure<CurveFigureBuilder::Mode::Errors>,
                                          .hasCurves = true,
                                          .makeTitle = makeErrorTitle,
                                          .makeDefaultPanel = makeDefaultSweepPanel<MeasureRole::Error>};

} // namespace gac
