#pragma once

#include "core/study/study.h"
#include "core/sweep/sweep_plan.h"

namespace gac {

class SweepResults;

/// The observed trend of a measure as the first swept parameter increases, or along a PointListSweep.
struct TrendAnalysis {
    TrendDirection trend = TrendDirection::Flat;
    std::vector<int> reversals;   ///< The indices of the points at which the direction changes.
    std::optional<int> peakIndex; ///< The point index of the highest local maximum among `reversals`.
    struct TurningPoint {
        int pointIndex;
        bool isPeak;
        bool isLocalPeak; ///< Whether `isPeak` is true, but the value is below the curve's global maximum.
    };
    /// The reversal that describes the curve's shape: the highest prominent peak, or else the lowest prominent minimum.
    std::optional<TurningPoint> mainTurningPoint;
    bool isMostlyIncreasing = false; ///< Whether the last prominent extremum or endpoint exceeds the first.
    bool hasNoise = false; ///< Whether the curve's range exceeds `roundingTolerance` although no trend is significant.
};

/// Classifies the trend of `measure` along the slice at `secondIndex`. A change is counted if it is at least 2% of the
/// curve's range and statistically significant in differences paired by seed. Returns nullopt if fewer than two points
/// of the slice have values.
std::optional<TrendAnalysis> analyzeTrend(const SweepResults& results, const Measure* measure, Statistic statistic,
                                          int secondIndex);

/// Formats `analysis` as a verb phrase such as "rises" or "peaks", without the sweep value of the turning point.
std::string formatTrendShape(const TrendAnalysis& analysis);

/// Returns the values that the first sweep of `plan` has at `pointIndex`, such as "100" or "20 / 5".
std::string formatSweepCoordinates(const SweepPlan& plan, int pointIndex);

/// Formats `analysis` as a verb phrase such as "rises" or "peaks at 100", with the sweep value from `plan`.
std::string formatTrendAnalysis(const TrendAnalysis& analysis, const SweepPlan& plan);

std::string describeTheoreticalTrend(const TheoreticalTrend& theoreticalTrend, const Parameter& parameter);

/// Returns a sentence that states the theoretical trend of the GAC along the first sweep of `plan`.
std::string describeTheoreticalTrend(const SweepPlan& plan);

} // namespace gac
