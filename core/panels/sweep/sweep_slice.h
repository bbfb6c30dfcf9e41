#pragma once

#include "core/plot/figure.h"
#include "core/sweep/statistics/sweep_results.h"

namespace gac {

/// The axis label and the point values of one sweep of an experiment.
struct SweepAxis {
    SweepAxis(const SweepPlan& plan, std::size_t dimension);

    /// Returns an axis that spans `spannedValues`. A point-list sweep has a categorical axis with names such as "2000 /
    /// 20".
    Axis makeAxis(AxisScale scale, const std::vector<double>& spannedValues) const;

    StringList keys, names;
    StringList pointLabels; ///< A label for each point, such as "100 trees".
    std::string label;
    std::vector<double> values;
    AxisScale defaultScale = AxisScale::Linear;
    bool isInteger = true;
    Index cornerIndex = 0; ///< In a point-list sweep, the index at which the first parameter stops changing.
};

inline constexpr const char* interpolationThresholdName = "Interpolation threshold";

/// Returns the indices of the second sweep for which curves are drawn: all indices if `pointCount` <= `maxCurveCount`,
/// and otherwise an evenly spaced subset.
std::vector<int> selectCurveIndices(int pointCount);
/// Returns the color map shade of curve `curveIndex` out of `curveCount`.
inline RampColor getCurveShade(std::size_t curveIndex, std::size_t curveCount) {
    return {curveCount > 1 ? double(curveIndex) / double(curveCount - 1) : 0};
}

/// Returns the indices of the experiments of `panel` that have results and are compatible with its x axis.
std::vector<std::size_t> getDrawableExperiments(const Study& study, const Panel& panel,
                                                const SweepResultsList& results);

/// An experiment's results along its first sweep, at index `secondIndex` of its second sweep.
struct SweepSlice {
    SweepSlice(const SweepResults& results, int secondIndex, const Panel& panel);

    /// Returns the panel's statistic (median or mean) of `measure` across seeds at `pointIndex`.
    double getCentralValue(int pointIndex, const Measure* measure) const;

    /// Returns the curve of `measure` against the sweep, with its quantile band. The points are in sweep order.
    Series makeSeries(const Measure* measure) const;

    /// Returns the fractional sweep index at which the parameter count equals the number of training responses. For a
    /// family without `countParametersPerOutput`, returns the index at which the training MSE crosses a relative
    /// tolerance (1e-12, 1e-3 or 1e-2).
    std::optional<double> findInterpolationThreshold() const;
    /// Returns the trend of `measure`, or null if `results` is incomplete or does not contain `measure`.
    const TrendAnalysis* findTrend(const Measure* measure) const;

    /// Returns the statistic and the seed count, as in "median of 20 repeats".
    std::string formatSeedSummary() const;
    /// Returns a caption with the statistic, the seed count, the band (if `withBands` is true) and the value of the
    /// second sweep.
    std::string formatCaption(bool withBands) const;
    /// Adds a footnote to `figure` if `measure` has missing values or missing seeds. `key` is the style key of its
    /// curve.
    void addFootnote(Figure& figure, const Measure* measure, const std::string& key) const;

    const SweepResults& results;
    const Panel& panel;
    SweepAxis sweep;
    int secondIndex;
    std::vector<int> pointIndices;
};

} // namespace gac
