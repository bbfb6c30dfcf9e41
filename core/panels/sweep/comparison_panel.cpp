#include "core/panels/sweep/curve_figure_builder.h"
#include "core/study/edit/labels.h"

namespace gac {
namespace {

/// Builds a scatter plot of error against complexity, with the current point of each experiment.
class ComparisonFigureBuilder : public CurveFigureBuilder {
public:
    ComparisonFigureBuilder(const Study& study, const Panel& panel, const SweepResultsList& results)
        : CurveFigureBuilder(study, panel, results, Mode::ErrorsVersusComplexity) {}

    Figure buildFigure() {
        if (!figure_.message.empty())
            return figure_;
        const Measure* rankingMeasure = getTestErrorMeasure(getPrimarySlice().results.plan().points[0].shape.task);
        const Measure* error = std::ranges::count(measures_, rankingMeasure) > 0 ? rankingMeasure : getMainMeasure();
        measures_ = {error};
        for (NamedSlice& slice : slices_) {
            const SweepPlan& plan = slice.results.plan();
            const int pointIndex = plan.getPointIndex(
                plan.findCurrentIndices(study_.experiments[slice.experimentIndex].settings)[0], slice.secondIndex);
            std::erase_if(slice.pointIndices, [&](int other) { return other != pointIndex; });
            if (!slice.pointIndices.empty() && slice.results.hasMeasure(error) &&
                slice.results.hasMeasure(panel_.measure))
                addPoint(slice, error, error == rankingMeasure && slice.results.hasMeasure(&testSeMeasure));
        }

        figure_.caption = getPrimarySlice().formatSeedSummary();
        if (!std::ranges::all_of(figure_.series, &std::vector<double>::empty, &Series::low))
            figure_.caption += ", ± a standard error over the test samples";
        if (panel_.measure == &gacMeasure)
            addReferenceGacLines(true, false);
        figure_.x = makeComplexityAxis();
        figure_.y = makeErrorAxis(error);
        figure_.legend = LegendPosition::CurveEnds;
        if (figure_.series.size() > 1 && !figure_.isPartial) {
            const auto getError = [](const Series& series) { return std::isnan(series.y[0]) ? HUGE_VAL : series.y[0]; };
            figure_.findings = {{"lowest " + toMidSentenceCase(std::string(error->label)),
                                 {std::ranges::min(figure_.series, {}, getError).key}}};
        }
        return finalizeFigure();
    }

private:
    void addPoint(const NamedSlice& slice, const Measure* error, bool withErrorBar) {
        const int pointIndex = slice.pointIndices[0];
        const double y = slice.getCentralValue(pointIndex, error);
        Series series{.name = slice.name,
                      .color = slice.color,
                      .type = Series::Type::Dots,
                      .x = {slice.getCentralValue(pointIndex, panel_.measure)},
                      .y = {y},
                      .hasOutline = true,
                      .experimentIndex = slice.experimentIndex,
                      .key = slice.key};
        if (withErrorBar && !std::isnan(slice.getCentralValue(pointIndex, &testSeMeasure))) {
            series.low = {y - slice.getCentralValue(pointIndex, &testSeMeasure)};
            series.high = {y + slice.getCentralValue(pointIndex, &testSeMeasure)};
        }
        figure_.series.push_back(std::move(series));
        for (const Measure* measure : {error, panel_.measure})
            slice.addFootnote(figure_, measure, slice.key);
    }

    /// Returns the y axis for `error`. The axis does not start at 0, so that the lowest errors remain distinguishable.
    Axis makeErrorAxis(const Measure* error) {
        const Interval extent = computeExtent(figure_.collectYValues(false, false));
        const bool hasWideRange = extent.low > 0 && extent.high > 3 * extent.low;
        const AxisScale scale = panel_.yScale == AxisScale::Linear || panel_.yScale == AxisScale::Log ? panel_.yScale
                                : hasWideRange                                                        ? AxisScale::Log
                                               : AxisScale::Linear;
        const double upperLimit = error->isBounded ? HUGE_VAL : computeUpperLimit(measures_, extent.low, scale);
        std::vector<double> values = figure_.collectYValues(false);
        for (double& value : values)
            value = std::clamp(value, extent.low / 2, std::max(upperLimit, extent.low / 2));
        return {std::string(error->label), scale, values};
    }
};

} // namespace

extern const PanelKind comparisonPanel{.key = "comparison",
                                       .label = "Model comparison",
                                       .buildSweepFigure =
                                           [](const Study& study, const Panel& panel, const SweepResultsList& results) {
                                               return ComparisonFigureBuilder(study, panel, results).buildFigure();
                                           },
                                       .showsCurrentPoints = true,
                                       .hasCurves = true,
                                       .measureChoice = {{"Measure on x", &gacMeasure, MeasureRole::Complexity}},
                                       .requiredMeasures = {&testSeMeasure}};

} // namespace gac
