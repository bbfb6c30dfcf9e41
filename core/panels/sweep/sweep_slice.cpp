#include "core/panels/sweep/sweep_slice.h"

#include "core/base/format.h"
#include "core/panels/panel_kind.h"
#include "core/plot/measure_style.h"

namespace gac {

SweepAxis::SweepAxis(const SweepPlan& plan, std::size_t dimension) {
    if (plan.experiment.sweeps.empty()) {
        names = {plan.family->label};
        pointLabels = names;
        values = {0};
        return;
    }
    const Sweep& sweepDefinition = plan.experiment.sweeps[dimension];
    keys = getSweepKeys(sweepDefinition);
    StringList labels;
    for (const std::string& key : keys) {
        const Parameter& parameter = getDeclaredParameter(plan.points[0].settings, key);
        labels.push_back(parameter.label);
        isInteger = isInteger && parameter.isInteger();
    }
    label = joinStrings(labels, " / ");
    for (int i = 0; i < plan.sweepSizes[dimension]; ++i) {
        const Settings& settings = plan.points[dimension == 0 ? plan.getPointIndex(i, 0) : i].settings;
        pointLabels.push_back(joinStrings(formatSweptValues(keys, settings), ", "));
        if (!std::holds_alternative<PointListSweep>(sweepDefinition)) {
            values.push_back(settings.getNumber(keys[0]));
            continue;
        }
        StringList parts;
        for (const std::string& key : keys)
            parts.push_back(settings.hasKey(key) ? formatNumber(settings.getNumber(key), 3) : "∞");
        names.push_back(joinStrings(parts, " / "));
        values.push_back(i);
    }
    if (const auto* pointList = std::get_if<PointListSweep>(&sweepDefinition)) {
        const auto getFirstValue = [&](const Settings& point) { return point.getNumberOr(keys[0], HUGE_VAL); };
        const auto corner = std::ranges::adjacent_find(pointList->points, {}, getFirstValue);
        cornerIndex = corner == pointList->points.end() ? 0 : corner - pointList->points.begin();
    }
    // Run table columns have no declared type, so infer `isInteger` from `values`.
    if (plan.family == &runsFamily)
        isInteger = std::ranges::all_of(values, [](double value) { return value == std::trunc(value); });
    std::vector<double> positive = values;
    std::erase(positive, 0);
    std::ranges::sort(positive);
    const auto* range = std::get_if<RangeSweep>(&sweepDefinition);
    const bool isRightSkewed = positive.size() > 2 && positive.front() > 0 &&
                               4 * positive[positive.size() / 2] < positive.back() + positive.front();
    if (range ? range->spacing == Spacing::Log : names.empty() && isRightSkewed)
        defaultScale = AxisScale::Log;
}

Axis SweepAxis::makeAxis(AxisScale scale, const std::vector<double>& spannedValues) const {
    if (!names.empty()) {
        return Axis::makeCategorical(label, names, cornerIndex);
    }
    Axis axis(label, scale == AxisScale::Linear || scale == AxisScale::Log ? scale : defaultScale, spannedValues);
    axis.isInteger = isInteger;
    return axis;
}

std::vector<std::size_t> getDrawableExperiments(const Study& study, const Panel& panel,
                                                const SweepResultsList& results) {
    std::vector<std::size_t> indices = getPanelExperiments(study, panel);
    std::erase_if(indices, [&](std::size_t index) { return !results[index]; });
    if (indices.size() < 2 || getPanelKind(panel).measureChoice)
        return indices;
    const SweepAxis firstAxis(results[indices[0]]->plan(), 0);
    std::erase_if(indices, [&](std::size_t index) {
        const SweepAxis otherAxis(results[index]->plan(), 0);
        return otherAxis.keys != firstAxis.keys || otherAxis.names != firstAxis.names;
    });
    return indices;
}

std::vector<int> selectCurveIndices(int pointCount) {
    const int curveCount = std::cmp_less_equal(pointCount, maxCurveCount) ? pointCount : int(maxCurveCount) / 2;
    std::vector<int> sweepIndices(curveCount);
    for (int curveIndex = 1; curveIndex < curveCount; ++curveIndex)
        sweepIndices[curveIndex] = int(std::lround(double(curveIndex) * (pointCount - 1) / (curveCount - 1)));
    return sweepIndices;
}

SweepSlice::SweepSlice(const SweepResults& results, int secondIndex, const Panel& panel)
    : results(results), panel(panel), sweep(results.plan(), 0), secondIndex(secondIndex),
      pointIndices(results.getSlicePoints(secondIndex)) {}

double SweepSlice::getCentralValue(int pointIndex, const Measure* measure) const {
    return results.getCentralValue(pointIndex, measure, panel.statistic);
}

Series SweepSlice::makeSeries(const Measure* measure) const {
    Series series{.name = std::string(measure->label),
                  .color = getMeasureStyle(*measure).color,
                  .dashPattern = getMeasureStyle(*measure).dashPattern};
    for (const int pointIndex : pointIndices) {
        const SummaryStatistics& summary = results.getSummary(pointIndex, measure);
        series.sweepIndices.push_back(pointIndex / results.plan().sweepSizes[1]);
        series.x.push_back(sweep.values[series.sweepIndices.back()]);
        series.y.push_back(getCentralValue(pointIndex, measure));
        series.missingReasons.push_back(results.getMissingReason(pointIndex, measure).formatReason());
        if (panel.band == QuantileBand::None || results.seedCount() < 2)
            continue;
        series.low.push_back(panel.band == QuantileBand::Quartiles ? summary.q25 : summary.q10);
        series.high.push_back(panel.band == QuantileBand::Quartiles ? summary.q75 : summary.q90);
    }
    return series;
}

const TrendAnalysis* SweepSlice::findTrend(const Measure* measure) const {
    if (!results.hasMeasure(measure))
        return nullptr;
    const std::optional<TrendAnalysis>& analysis = results.getTrendAnalysis(measure, secondIndex, panel.statistic);
    return analysis ? &*analysis : nullptr;
}

std::optional<double> SweepSlice::findInterpolationThreshold() const {
    const SweepPlan& plan = results.plan();
    if (plan.family->countParametersPerOutput)
        return plan.findInterpolationThreshold(secondIndex);
    const auto getTrainError = [&](int pointIndex) {
        return results.hasMeasure(&trainMseMeasure) && results.includesPoint(pointIndex)
                   ? results.getSummary(pointIndex, &trainMseMeasure).median
                   : notANumber;
    };
    // Initialize `errorScale` with the minimum test error, because all training errors may be near 0.
    double errorScale = results.hasMeasure(&testMseMeasure) ? computeExtent(makeSeries(&testMseMeasure).y).low : 0;
    errorScale = std::isinf(errorScale) ? 0 : errorScale;
    for (const int pointIndex : pointIndices)
        errorScale = std::fmax(errorScale, getTrainError(pointIndex));

    // For a family without a parameter count, the threshold is the point at which the training error crosses
    // `tolerance` * `errorScale`. The smallest tolerance with a crossing is used.
    for (const double tolerance : {1e-12, 1e-3, 1e-2}) {
        const auto isNegligible = [&](int pointIndex) { return getTrainError(pointIndex) <= tolerance * errorScale; };
        for (std::size_t i = 1; i < pointIndices.size(); ++i) {
            if (isNegligible(pointIndices[i - 1]) == isNegligible(pointIndices[i]) ||
                std::isnan(getTrainError(pointIndices[i - 1]) + getTrainError(pointIndices[i])))
                continue;
            const int sweepIndex = pointIndices[isNegligible(pointIndices[i]) ? i : i - 1] / plan.sweepSizes[1];
            return sweepIndex;
        }
    }
    return std::nullopt;
}

std::string SweepSlice::formatSeedSummary() const {
    return results.seedCount() == 1
               ? "one repeat"
               : formatText("{} of {} repeats", getOptionName(panel.statistic).key, results.seedCount());
}

std::string SweepSlice::formatCaption(bool withBands) const {
    const SweepPlan& plan = results.plan();
    std::string caption = formatSeedSummary();
    if (results.seedCount() > 1 && panel.band != QuantileBand::None && withBands)
        caption += formatText(", with {}", getOptionName(panel.band).key);
    if (plan.experiment.sweeps.size() == 2 && !getPanelKind(panel).showsGrid && !panel.curvePerValue)
        caption += ", at " + SweepAxis(plan, 1).pointLabels[secondIndex];
    return caption;
}

void SweepSlice::addFootnote(Figure& figure, const Measure* measure, const std::string& key) const {
    const auto isSketched = [&](int point) {
        return results.getMeasureResult({point, 0}, measure).diagnostic().code == DiagnosticCode::SketchedGradients;
    };
    const Footnote sketch = makeSketchFootnote();
    if (std::ranges::any_of(pointIndices, isSketched) &&
        std::ranges::count(figure.footnotes, sketch.prefix, &Footnote::prefix) == 0)
        figure.footnotes.push_back(sketch);
    const auto isMissing = [&](int point) { return std::isnan(getCentralValue(point, measure)); };
    const auto hasMissingSeeds = [&](int point) {
        return results.getSummary(point, measure).count < results.seedCount();
    };
    const bool hasMissingValues = std::ranges::any_of(pointIndices, isMissing);
    const auto point = hasMissingValues ? std::ranges::find_if(pointIndices, isMissing)
                                        : std::ranges::find_if(pointIndices, hasMissingSeeds);
    if (point == pointIndices.end())
        return;
    const Footnote footnote{
        hasMissingValues ? "Gaps in" : "Repeats are missing from", {key}, results.getMissingReason(*point, measure)};
    for (Footnote& other : figure.footnotes) {
        const bool isListed = std::ranges::count(other.curveKeys, key) > 0;
        if (other.prefix != footnote.prefix || (!isListed && other.reason != footnote.reason))
            continue;
        if (!isListed)
            other.curveKeys.push_back(key);
        return;
    }
    figure.footnotes.insert(hasMissingValues ? figure.footnotes.begin() : figure.footnotes.end(), footnote);
}

} // namespace gac
