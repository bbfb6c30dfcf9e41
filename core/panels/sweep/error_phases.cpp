#include "core/panels/sweep/error_phases.h"

namespace gac {
namespace {

/// Returns 1 if model capacity increases from `lowestPoint` to `highestPoint` of `slice`, and −1 if it decreases.
/// Returns 0 if the direction is unknown, or if the swept key is not a model parameter.
int findFlexibilityDirection(const SweepSlice& slice, int lowestPoint, int highestPoint) {
    if (slice.sweep.keys.empty() || !slice.sweep.keys[0].starts_with(modelPrefix))
        return 0;
    for (const Measure* measure : {&trainMseMeasure, &trainErrorMeasure})
        if (const double change = slice.results.hasMeasure(measure) ? slice.getCentralValue(highestPoint, measure) -
                                                                          slice.getCentralValue(lowestPoint, measure)
                                                                    : 0;
            std::abs(change) > 0)
            return change < 0 ? 1 : -1;
    const SweepPlan& plan = slice.results.plan();
    const std::string& key = slice.sweep.keys[0];
    const std::optional<TheoreticalTrend> gacTrend = findTheoreticalTrend(plan.points[0].settings, key);
    if (key == keys::ridge || (gacTrend && gacTrend->trend == TrendDirection::Decreasing))
        return -1;
    return (gacTrend && gacTrend->trend == TrendDirection::Increasing) || key == plan.family->stepCountKey ? 1 : 0;
}

double getSweepValue(const SweepSlice& slice, int point) {
    return slice.sweep.values[point / slice.results.plan().sweepSizes[1]];
}

/// The point indices of a slice at which an error measure is not NaN.
struct OrderedPoints {
    std::vector<int> points;
    /// Whether `points` is sorted by increasing model capacity. If false, it is sorted by the swept value.
    bool isByFlexibility;
};

OrderedPoints sortByFlexibility(const SweepSlice& slice, const Measure* error) {
    std::vector<int> points = slice.pointIndices;
    std::erase_if(points, [&](int point) { return std::isnan(slice.getCentralValue(point, error)); });
    std::ranges::stable_sort(points, {}, [&](int point) { return getSweepValue(slice, point); });
    const int direction = findFlexibilityDirection(slice, points.front(), points.back());
    if (direction < 0)
        std::ranges::reverse(points);
    return {points, direction != 0};
}

} // namespace

bool hasDoubleDescent(const SweepSlice& slice, const Measure* error) {
    const TrendAnalysis* analysis = slice.findTrend(error);
    if (!analysis || error->canApproachZero || !analysis->mainTurningPoint || !analysis->mainTurningPoint->isPeak)
        return false;
    const std::vector<int> points = sortByFlexibility(slice, error).points;
    const std::span beforePeak(points.begin(), std::ranges::find(points, analysis->mainTurningPoint->pointIndex));
    // A second descent requires `error` at `points.back()` to be lower than at the peak.
    return std::ranges::find_first_of(beforePeak, analysis->reversals) != beforePeak.end() &&
           slice.getCentralValue(points.back(), error) <
               slice.getCentralValue(analysis->mainTurningPoint->pointIndex, error);
}

std::vector<Region> findErrorRegions(const SweepSlice& slice, const Measure* error) {
    const TrendAnalysis* analysis = slice.findTrend(error);
    if (!analysis || !analysis->mainTurningPoint || (error != &testMseMeasure && error != &testErrorMeasure))
        return {};
    const bool isDoubleDescent = hasDoubleDescent(slice, error);
    const auto [points, isByFlexibility] = sortByFlexibility(slice, error);
    if (!isByFlexibility || (analysis->mainTurningPoint->isPeak && !isDoubleDescent))
        return {};

    const auto getError = [&](int point) { return slice.getCentralValue(point, error); };
    const auto last = points.end() - 1,
               peak = isDoubleDescent ? std::ranges::find(points, analysis->mainTurningPoint->pointIndex) : last;
    const auto best = std::ranges::min_element(points.begin(), peak + 1, {}, getError);
    // The "Good fit" region contains the errors up to 25% of the way, on a log scale, from the error at `best` to the
    // lower of the errors at the first point and at `peak`.
    const double maxOptimalError =
        std::pow(getError(*best), 0.75) * std::pow(std::min(getError(points.front()), getError(*peak)), 0.25);
    auto optimalBegin = points.begin(), optimalEnd = peak;
    while (optimalBegin != best && getError(*optimalBegin) > maxOptimalError)
        ++optimalBegin;
    while (optimalEnd != best && getError(*optimalEnd) > maxOptimalError)
        --optimalEnd;

    // The region extends from `optimalBegin` and `optimalEnd` to the midpoints with their adjacent sweep points.
    const auto getX = [&](auto point) { return getSweepValue(slice, *point); };
    const auto getMidpoint = [&](auto a, auto b) {
        return slice.sweep.defaultScale == AxisScale::Log && getX(a) * getX(b) > 0 ? std::sqrt(getX(a) * getX(b))
                                                                                   : (getX(a) + getX(b)) / 2;
    };
    const double optimalFrom = getMidpoint(optimalBegin, std::max(optimalBegin, points.begin() + 1) - 1),
                 optimalTo = getMidpoint(optimalEnd, std::min(optimalEnd + 1, peak));
    std::vector<Region> regions;
    const auto addRegion = [&](const char* label, double from, double to, std::optional<PaletteColor> color) {
        if (from != to)
            regions.push_back({label, {std::min(from, to), std::max(from, to)}, color});
    };
    addRegion("Underfit", getX(points.begin()), optimalFrom, PaletteColor::Slate);
    addRegion("Overfit", optimalTo, getX(peak), PaletteColor::Red);
    addRegion("Second descent", getX(peak), getX(last), PaletteColor::Teal);
    addRegion("Good fit", optimalFrom, optimalTo, std::nullopt);
    if (regions.empty())
        return {};
    // The outermost regions extend to the edges of the plot.
    std::ranges::min_element(regions, {}, [](const Region& region) { return region.x.low; })->x.low = -HUGE_VAL;
    std::ranges::max_element(regions, {}, [](const Region& region) { return region.x.high; })->x.high = HUGE_VAL;
    return regions;
}

} // namespace gac
