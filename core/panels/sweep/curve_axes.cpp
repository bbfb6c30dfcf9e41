#include "core/base/format.h"
#include "core/panels/sweep/curve_figure_builder.h"

namespace gac {
namespace {

constexpr Interval positiveRange{std::numeric_limits<double>::denorm_min(), HUGE_VAL};

/// Returns the values that a linear axis spans in addition to the data's `extent`: 0 and, if `isUnitInterval`, also 1,
/// unless the data would then fill less than half of the axis.
std::vector<double> findDefaultAxisLimits(Interval extent, bool isUnitInterval) {
    if (!isUnitInterval) {
        // Span at least 10% of `extent.high`, so that the noise of a nearly constant error is not magnified.
        return {extent.low < extent.high / 2 ? 0 : std::min(extent.low, 0.9 * extent.high)};
    }
    if (!(extent.high - extent.low < 0.5) || extent.low > extent.high)
        return {0, 1};
    constexpr double minHeight = 0.2;
    const double low = std::clamp((extent.low + extent.high - minHeight) / 2, 0.0, 1 - minHeight);
    return {low, low + minHeight};
}

std::string makeValueAxisLabel(const Measures& measures, bool onRightAxis) {
    if (const std::string_view metric = findCommonErrorMetric(measures); !metric.empty())
        return std::string(metric);
    StringList labels;
    for (const Measure* measure : measures)
        labels.emplace_back(measure->label);
    return measures.size() == 1 || onRightAxis ? joinStrings(labels, ", ")
           : isErrorMeasure(measures[0])       ? "Error"
                                               : "Complexity";
}

} // namespace

double CurveFigureBuilder::computeUpperLimit(const Measures& measures, double minValue, AxisScale scale) {
    std::vector<double> sliceMaxima;
    for (const SweepSlice& slice : slices_) {
        double sliceMax = 0;
        for (const Measure* measure : measures)
            for (const int pointIndex : slice.pointIndices)
                sliceMax = slice.results.hasMeasure(measure)
                               ? std::fmax(sliceMax, slice.getCentralValue(pointIndex, measure))
                               : sliceMax;
        sliceMaxima.push_back(sliceMax);
    }
    std::vector<double> sorted = sliceMaxima;
    std::erase(sorted, 0);
    if (sorted.empty())
        return HUGE_VAL;
    std::ranges::sort(sorted);
    const double medianMax = sorted[(sorted.size() - 1) / 2];
    const double upperLimit = medianMax * (scale == AxisScale::Log ? std::max(10.0, medianMax / minValue) : 2);
    if (sorted.back() < upperLimit * (scale == AxisScale::Log ? 10 : 2))
        return HUGE_VAL;
    Footnote footnote{
        .prefix = "The axis cuts off",
        .reason = {DiagnosticCode::OutOfRange,
                   formatText("the maximum value is {}, above the axis limit of {}",
                              roundToSignificantDigits(sorted.back(), 2), roundToSignificantDigits(upperLimit, 2))}};
    for (std::size_t s = 0; s < slices_.size(); ++s)
        if (sliceMaxima[s] > upperLimit)
            footnote.curveKeys.push_back(slices_[s].key);
    if (!panel_.style.y.range)
        figure_.footnotes.push_back(std::move(footnote));
    return upperLimit;
}

Axis CurveFigureBuilder::makeComplexityAxis() const {
    const Measure& xMeasure = *panel_.measure;
    // Default to a logit scale for sweeps, whose `xMeasure` values cluster near 1. Panels that show only current points
    // default to a linear scale for a bounded measure.
    const bool clustersNearOne = xMeasure.prefersLogitScale && !getPanelKind(panel_).showsCurrentPoints;
    const AxisScale defaultScale = !xMeasure.isBounded ? AxisScale::Log
                                   : clustersNearOne   ? AxisScale::Logit
                                                       : AxisScale::Linear;
    const bool usesDefaultScale =
        panel_.xScale == AxisScale::Automatic || (!xMeasure.isBounded && panel_.xScale == AxisScale::Logit);
    const AxisScale scale = usesDefaultScale ? defaultScale : panel_.xScale;
    std::vector<double> values = figure_.collectXValues();
    if (xMeasure.isBounded && scale == AxisScale::Linear && getPanelKind(panel_).showsCurrentPoints)
        values.insert(values.end(), {0, 1});
    return {std::string(xMeasure.getLegendLabel()), scale, values};
}

Axis CurveFigureBuilder::makeValueAxis(bool onRightAxis) {
    if (panel_.separateScales)
        return {"Fraction of each range", AxisScale::Linear, {0, 1}};
    Measures measures = measures_;
    std::erase_if(measures, [&](const Measure* measure) { return usesRightAxis(measure) != onRightAxis; });
    const bool isErrorAxis = isErrorMeasure(measures[0]),
               isBounded = std::ranges::all_of(measures, [](const Measure* m) { return m->isBounded; });

    // Exclude measures with `canApproachZero` from the axis range. For example, a training error of 1e-30 at
    // interpolation would compress the other curves.
    std::vector<double> referenceValues;
    for (const SweepSlice& slice : slices_)
        for (const Measure* measure : measures)
            if (slice.results.hasMeasure(measure) && !measure->canApproachZero)
                for (const int pointIndex : slice.pointIndices)
                    referenceValues.push_back(slice.getCentralValue(pointIndex, measure));
    const Interval fullRange = computeExtent(figure_.collectYValues(onRightAxis, false), positiveRange);
    const Interval extent = computeExtent(referenceValues, positiveRange).high > 0
                                ? computeExtent(referenceValues, positiveRange)
                                : fullRange;
    double lowerLimit =
        std::max(isErrorAxis ? extent.low / 10 : 0, std::min(extent.high * 1e-12, isErrorAxis ? extent.low : 1e-6));
    if (const auto& limits = panel_.style.y.range; limits && !onRightAxis && limits->low > 0)
        lowerLimit = std::min(lowerLimit, limits->low);

    AxisScale scale =
        onRightAxis || (panel_.yScale == AxisScale::Logit && !isBounded) ? AxisScale::Automatic : panel_.yScale;
    if (scale == AxisScale::Automatic)
        scale = !isBounded && extent.high > 8 * extent.low ? AxisScale::Log : AxisScale::Linear;
    std::vector<double> values = figure_.collectYValues(onRightAxis);
    std::erase_if(values, [&](double value) {
        return !isBounded && value > fullRange.high * (scale == AxisScale::Log ? 10 : 1.5);
    });
    const double upperLimit = isBounded ? HUGE_VAL : computeUpperLimit(measures, extent.low, scale);
    for (double& value : values)
        value = value > upperLimit ? upperLimit : value;
    if (scale == AxisScale::Linear && (isErrorAxis || (isBounded && !plotsErrors())))
        for (const double limit : findDefaultAxisLimits(computeExtent(values), !isErrorAxis))
            values.push_back(limit);

    // On a log scale, exclude the values below `lowerLimit` from the axis range, unless a curve crosses `lowerLimit`.
    const auto isOnAxis = [&](double value) { return value >= lowerLimit; };
    const auto crossesLimit = [&](const Series& series) {
        return series.onRightAxis == onRightAxis && std::ranges::any_of(series.y, isOnAxis) &&
               computeExtent(series.y).low < lowerLimit;
    };
    if (scale == AxisScale::Log && std::ranges::none_of(figure_.series, crossesLimit) &&
        std::ranges::any_of(values, isOnAxis))
        std::erase_if(values, std::not_fn(isOnAxis));
    Axis axis(makeValueAxisLabel(measures, onRightAxis), scale, values, lowerLimit);
    axis.disableLowerClamp();
    for (const Series& series : figure_.series)
        if (const double maxValue = computeExtent(series.y).high;
            series.inLegend && series.onRightAxis == onRightAxis && maxValue > -HUGE_VAL &&
            axis.mapToPosition(maxValue) < axis.getViewRange({}).low && !panel_.style.y.range)
            figure_.footnotes.push_back(
                {"The axis omits",
                 {series.getStyleKey()},
                 {DiagnosticCode::OutOfRange, formatText("the curve's maximum of {} is below the axis range",
                                                         roundToSignificantDigits(maxValue, 2))}});
    return axis;
}

} // namespace gac
