#include "core/sweep/statistics/trend_analysis.h"

#include "core/base/format.h"
#include "core/study/edit/labels.h"
#include "core/sweep/statistics/sweep_results.h"

namespace gac {
namespace {

/// The minimum z-score of a significant change. The value corrects for multiple comparisons, because each extremum is
/// compared with all other points.
constexpr double minZScore = 4;
/// The minimum z-score of a change between adjacent prominent extrema, for a curve with at most
/// `maxReversalsWithFewSeeds` prominent reversals.
constexpr double minShapeZScore = 2.5;
constexpr double roundingTolerance = 1e-6; // The guaranteed relative accuracy of a measure result.
/// The minimum sizes of a significant change and of an insignificant change that makes a trend inconclusive, as
/// fractions of the curve's range.
constexpr double minVisibleFraction = 0.02, largeChangeFraction = 0.25;
/// The minimum prominence of a turning point that describes the shape of a curve, as a fraction of its range.
constexpr double minProminenceFraction = 0.1;
constexpr std::size_t maxReversalsWithFewSeeds = 2;
constexpr int smallSeedCount = 4; // The largest seed count for which the standard error is considered unreliable.

/// Classifies the trend of one measure along a slice, distinguishing significant changes from noise.
class TrendAnalyzer {
public:
    TrendAnalyzer(const SweepResults& results, const Measure* measure, Statistic statistic,
                  std::vector<int> pointIndices)
        : results_(results), measure_(measure), statistic_(statistic), pointIndices_(std::move(pointIndices)) {
        floor_ = computeRoundingFloor();
        const auto [minIndex, maxIndex] =
            std::ranges::minmax(pointIndices_, {}, [&](int pointIndex) { return getCurveValue(pointIndex); });
        minValue_ = getCurveValue(minIndex);
        maxValue_ = getCurveValue(maxIndex);
        std::vector<double> standardErrors;
        for (std::size_t i = 1; i < pointIndices_.size(); ++i)
            standardErrors.push_back(computeStandardError(computeSeedChanges(pointIndices_[i - 1], pointIndices_[i])));
        medianStandardError_ = computeMedian(standardErrors);
    }

    TrendAnalysis analyze() const {
        TrendAnalysis analysis = analyzeSignificantChanges();
        if (analysis.mainTurningPoint || isCurveNearlyConstant())
            return analysis;
        // The test at `minZScore` has low power for small seed counts, so retest the prominent extrema at
        // `minShapeZScore`.
        const std::vector<int> extrema = removeMinorExtrema(listLocalExtrema());
        if (extrema.size() - 2 > maxReversalsWithFewSeeds)
            return analysis;
        for (std::size_t i = 1; i < extrema.size(); ++i)
            if (!isSignificantIncrease(extrema[i - 1], extrema[i], minShapeZScore) &&
                !isSignificantIncrease(extrema[i], extrema[i - 1], minShapeZScore))
                return analysis;
        if (extrema.size() == 2 && analysis.trend != TrendDirection::Inconclusive)
            return analysis;
        analysis = {};
        for (std::size_t i = 1; i + 1 < extrema.size(); ++i)
            addReversal(analysis, extrema[i], getCurveValue(extrema[i]) > getCurveValue(extrema[i - 1]));
        setShapeFields(analysis, extrema);
        analysis.trend = analysis.mainTurningPoint     ? TrendDirection::NonMonotonic
                         : analysis.isMostlyIncreasing ? TrendDirection::Increasing
                                                       : TrendDirection::Decreasing;
        return analysis;
    }

private:
    /// Returns the first point, the points at which the plotted curve changes direction, and the last point.
    std::vector<int> listLocalExtrema() const {
        std::vector<int> extrema{pointIndices_[0], pointIndices_[1]};
        for (const int pointIndex : std::span(pointIndices_).subspan(2)) {
            const double previousChange = getCurveValue(extrema.back()) - getCurveValue(extrema.end()[-2]),
                         change = getCurveValue(pointIndex) - getCurveValue(extrema.back());
            if (previousChange * change < 0)
                extrema.push_back(pointIndex);
            else if (change != 0)
                extrema.back() = pointIndex;
        }
        return extrema;
    }

    TrendAnalysis analyzeSignificantChanges() const {
        TrendAnalysis analysis;
        int direction = 0, minIndex = pointIndices_[0], maxIndex = pointIndices_[0];
        double maxUnconfirmedChange = 0; // The largest insignificant change against `direction`.
        double unconfirmedSinceExtremum = 0;
        for (const int pointIndex : pointIndices_) {
            const bool isNewMin = getCurveValue(pointIndex) < getCurveValue(minIndex);
            const bool isNewMax = getCurveValue(pointIndex) > getCurveValue(maxIndex);
            minIndex = isNewMin ? pointIndex : minIndex;
            maxIndex = isNewMax ? pointIndex : maxIndex;
            if (direction > 0 ? isNewMax : isNewMin)
                maxUnconfirmedChange = std::max(maxUnconfirmedChange, unconfirmedSinceExtremum);
            const bool hasRisen = direction <= 0 && isSignificantIncrease(minIndex, pointIndex);
            const bool hasFallen = !hasRisen && direction >= 0 && isSignificantIncrease(pointIndex, maxIndex);
            if (!hasRisen && !hasFallen) {
                updateLastReversal(analysis, pointIndex, direction);
                const double counterChange = direction > 0 ? computeRelativeChange(pointIndex, maxIndex)
                                                           : computeRelativeChange(minIndex, pointIndex);
                unconfirmedSinceExtremum = direction == 0 ? 0 : std::max(unconfirmedSinceExtremum, counterChange);
                continue;
            }
            if (direction != 0)
                addReversal(analysis, hasRisen ? minIndex : maxIndex, hasFallen);
            else // Record the insignificant change that precedes the first significant change.
                maxUnconfirmedChange =
                    std::abs(computeRelativeChange(pointIndices_[0], hasRisen ? minIndex : maxIndex));
            direction = hasRisen ? 1 : -1;
            minIndex = maxIndex = pointIndex;
            unconfirmedSinceExtremum = 0;
        }
        maxUnconfirmedChange = direction == 0 ? 1 : std::max(maxUnconfirmedChange, unconfirmedSinceExtremum);

        std::vector<int> extrema = analysis.reversals;
        extrema.insert(extrema.begin(), pointIndices_.front());
        extrema.push_back(direction > 0 ? maxIndex : minIndex);
        extrema = removeMinorExtrema(std::move(extrema));
        const bool oscillates = results_.seedCount() <= smallSeedCount && extrema.size() - 2 > maxReversalsWithFewSeeds;
        if (oscillates || (analysis.reversals.empty() && maxUnconfirmedChange > largeChangeFraction))
            return {.trend = isCurveNearlyConstant() ? TrendDirection::Flat : TrendDirection::Inconclusive,
                    .hasNoise = maxValue_ - minValue_ >
                                roundingTolerance * std::max(std::abs(maxValue_), isMeasureBounded() ? 1e-3 : 0)};
        if (analysis.reversals.empty())
            return {.trend = direction > 0 ? TrendDirection::Increasing : TrendDirection::Decreasing};
        analysis.trend = TrendDirection::NonMonotonic;
        setShapeFields(analysis, extrema);
        return analysis;
    }

    bool isMeasureBounded() const { return measure_->isBounded; }
    double getCurveValue(int pointIndex) const {
        return std::max(results_.getCentralValue(pointIndex, measure_, statistic_), floor_);
    }

    /// Returns the threshold below which values are numerically zero, such as the training error of an interpolating
    /// model.
    double computeRoundingFloor() const {
        if (isMeasureBounded())
            return -HUGE_VAL;
        constexpr double minPositive = std::numeric_limits<double>::min(), relativeFloor = 1e-6;
        if (measure_->role != MeasureRole::Error)
            return minPositive;
        double magnitude = HUGE_VAL;
        if (measure_ != &testMseMeasure && results_.hasMeasure(&testMseMeasure))
            for (const int pointIndex : pointIndices_)
                magnitude = std::fmin(magnitude, results_.getCentralValue(pointIndex, &testMseMeasure, statistic_));
        if (magnitude == HUGE_VAL)
            magnitude = (measure_ == &testMseMeasure ? 1e-18 : 1e-4) * estimateTargetVariance();
        return std::max(relativeFloor * magnitude, minPositive);
    }

    /// Returns the minimum target variance along the curve. If it is unknown, as for imported runs, returns the curve's
    /// maximum value.
    double estimateTargetVariance() const {
        double variance = HUGE_VAL, maxValue = 0;
        for (const int pointIndex : pointIndices_) {
            variance = std::min(variance, results_.plan().points[pointIndex].shape.targetVariance);
            maxValue = std::max(maxValue, results_.getCentralValue(pointIndex, measure_, statistic_));
        }
        return variance > 0 ? variance : maxValue;
    }

    /// Returns the change from point `fromIndex` to point `toIndex` as a fraction of the curve's range, on the plot's
    /// linear or logarithmic scale.
    double computeRelativeChange(int fromIndex, int toIndex) const {
        if (isMeasureBounded() || maxValue_ < 8 * minValue_)
            return (getCurveValue(toIndex) - getCurveValue(fromIndex)) / (maxValue_ - minValue_);
        return std::log(getCurveValue(toIndex) / getCurveValue(fromIndex)) / std::log(maxValue_ / minValue_);
    }

    bool isCurveNearlyConstant() const {
        const bool isOnUnitAxis = isMeasureBounded() && measure_->role == MeasureRole::Complexity;
        return maxValue_ - minValue_ <= (isOnUnitAxis ? 0.05 : 0.1 * maxValue_);
    }

    /// Returns the change from point `fromIndex` to point `toIndex` for each seed. For an unbounded measure the changes
    /// are relative, so that one outlier cannot dominate the mean.
    std::vector<double> computeSeedChanges(int fromIndex, int toIndex) const {
        std::vector<double> differences;
        for (int seedIndex = 0; seedIndex < results_.seedCount(); ++seedIndex) {
            const double before = std::max(results_.getMeasureResult({fromIndex, seedIndex}, measure_).value(), floor_);
            const double after = std::max(results_.getMeasureResult({toIndex, seedIndex}, measure_).value(), floor_);
            if (!std::isnan(before + after))
                differences.push_back((after - before) / (isMeasureBounded() ? 1 : after + before));
        }
        return differences;
    }

    bool isSignificantIncrease(int fromIndex, int toIndex, double zScore = minZScore) const {
        const double magnitude =
            isMeasureBounded() ? std::max(std::abs(getCurveValue(toIndex)), 1e-3) : getCurveValue(toIndex);
        if (getCurveValue(toIndex) - getCurveValue(fromIndex) <= roundingTolerance * magnitude ||
            computeRelativeChange(fromIndex, toIndex) < minVisibleFraction)
            return false;
        // The standard error of two or three seeds can be near 0 by chance, so `medianStandardError_` is its lower
        // bound.
        const std::vector<double> differences = computeSeedChanges(fromIndex, toIndex);
        return computeMean(differences) > zScore * std::max(computeStandardError(differences), medianStandardError_);
    }

    void addReversal(TrendAnalysis& analysis, int pointIndex, bool isPeak) const {
        analysis.reversals.push_back(pointIndex);
        if (isPeak && (!analysis.peakIndex || getCurveValue(pointIndex) > getCurveValue(*analysis.peakIndex)))
            analysis.peakIndex = pointIndex;
    }

    /// Returns the minimum relative change from `extrema[i]` to `extrema[i + 1]` that is prominent. For one side of a
    /// peak, it is one third of the larger of the opposite side and the preceding change, clamped to
    /// [minProminenceFraction, largeChangeFraction].
    double getMinProminence(const std::vector<int>& extrema, Index i) const {
        const auto getChangeSize = [&](Index j) {
            return j < 0 ? 0 : std::abs(computeRelativeChange(extrema[j], extrema[j + 1]));
        };
        const bool isRise = computeRelativeChange(extrema[i], extrema[i + 1]) > 0;
        const Index otherSide = isRise ? i + 1 : i - 1;
        if (otherSide < 0 || otherSide + 1 >= std::ssize(extrema))
            return minProminenceFraction;
        return std::clamp(std::max(getChangeSize(otherSide), getChangeSize(i - 1)) / 3, minProminenceFraction,
                          largeChangeFraction);
    }

    /// Returns `extrema`, which alternate between minima and maxima, without those of low prominence. The smallest
    /// change that is not prominent is removed repeatedly, as in persistence simplification.
    std::vector<int> removeMinorExtrema(std::vector<int> extrema) const {
        while (extrema.size() > 2) {
            const Index lastPair = std::ssize(extrema) - 2;
            Index smallest = -1;
            double minChange = HUGE_VAL;
            for (Index i = 0; i <= lastPair; ++i) {
                if (const double change = std::abs(computeRelativeChange(extrema[i], extrema[i + 1]));
                    change < std::min(minChange, getMinProminence(extrema, i))) {
                    minChange = change;
                    smallest = i;
                }
            }
            if (smallest < 0)
                break;
            // At an endpoint of the curve, the interior extremum of the pair becomes the new endpoint.
            extrema.erase(extrema.begin() + smallest + (smallest == lastPair ? 1 : 0),
                          extrema.begin() + smallest + (smallest == 0 ? 1 : 2));
        }
        return extrema;
    }

    /// Sets `mainTurningPoint` and `isMostlyIncreasing` of `analysis`. `extrema` contains the point indices of the
    /// prominent extrema and of both endpoints of the curve.
    void setShapeFields(TrendAnalysis& analysis, const std::vector<int>& extrema) const {
        const auto getValue = [&](int pointIndex) { return getCurveValue(pointIndex); };
        analysis.isMostlyIncreasing = getValue(extrema.back()) > getValue(extrema.front());
        if (extrema.size() == 2)
            return;
        const auto [lowest, highest] =
            std::ranges::minmax(std::span(extrema).subspan(1, extrema.size() - 2), {}, getValue);
        // If `highest` is below both endpoints of the curve, the main turning point is the minimum `lowest`.
        const bool isPeak = getValue(highest) > std::min(getValue(extrema.front()), getValue(extrema.back()));
        analysis.mainTurningPoint = {isPeak ? highest : lowest, isPeak, isPeak && getValue(highest) < maxValue_};
    }

    /// Moves the last reversal of `analysis` to `pointIndex` if individually insignificant changes against `direction`
    /// have produced a more extreme value there.
    void updateLastReversal(TrendAnalysis& analysis, int pointIndex, int direction) const {
        if (analysis.reversals.empty() ||
            direction * (getCurveValue(pointIndex) - getCurveValue(analysis.reversals.back())) >= 0)
            return;
        analysis.reversals.pop_back();
        addReversal(analysis, pointIndex, direction < 0);
    }

    const SweepResults& results_;
    const Measure* measure_;
    Statistic statistic_;
    std::vector<int> pointIndices_;
    double floor_ = 0, minValue_ = 0, maxValue_ = 0, medianStandardError_ = 0;
};

} // namespace

std::optional<TrendAnalysis> analyzeTrend(const SweepResults& results, const Measure* measure, Statistic statistic,
                                          int secondIndex) {
    std::vector<int> pointIndices = results.getSlicePoints(secondIndex);
    std::erase_if(pointIndices,
                  [&](int pointIndex) { return std::isnan(results.getCentralValue(pointIndex, measure, statistic)); });
    if (pointIndices.size() < 2)
        return std::nullopt;
    if (const StringList keys = getSweepKeys(results.plan().experiment.sweeps[0]); keys.size() == 1)
        std::ranges::stable_sort(pointIndices, {}, [&](int pointIndex) {
            return results.plan().points[pointIndex].settings.getNumberOr(keys[0], HUGE_VAL);
        });
    return TrendAnalyzer(results, measure, statistic, std::move(pointIndices)).analyze();
}

std::string formatTrendShape(const TrendAnalysis& analysis) {
    switch (analysis.trend) {
    case TrendDirection::Increasing: return "rises";
    case TrendDirection::Decreasing: return "falls";
    case TrendDirection::Flat: return analysis.hasNoise ? "is nearly constant" : "is constant";
    case TrendDirection::Inconclusive: return "has no significant trend";
    case TrendDirection::NonMonotonic: break;
    }
    if (const auto turningPoint = analysis.mainTurningPoint)
        return turningPoint->isLocalPeak ? "has a local peak" : turningPoint->isPeak ? "peaks" : "is lowest";
    return analysis.isMostlyIncreasing ? "mostly rises" : "mostly falls";
}

std::string formatSweepCoordinates(const SweepPlan& plan, int pointIndex) {
    const Settings& settings = plan.points[pointIndex].settings;
    StringList coordinates;
    for (const std::string& key : getSweepKeys(plan.experiment.sweeps[0]))
        coordinates.push_back(settings.hasKey(key) ? formatNumber(settings.getNumber(key), 3) : "∞");
    return joinStrings(coordinates, " / ");
}

std::string formatTrendAnalysis(const TrendAnalysis& analysis, const SweepPlan& plan) {
    const auto turningPoint = analysis.mainTurningPoint;
    return formatTrendShape(analysis) +
           (turningPoint ? " at " + formatSweepCoordinates(plan, turningPoint->pointIndex) : "");
}

std::string describeTheoreticalTrend(const TheoreticalTrend& theoreticalTrend, const Parameter& parameter) {
    const char* effect = theoreticalTrend.trend == TrendDirection::Flat         ? " does not change GAC"
                         : theoreticalTrend.trend == TrendDirection::Increasing ? " raises GAC"
                                                                                : " lowers GAC";
    return formatText("Increasing {}{}: {}", toMidSentenceCase(parameter.label), effect,
                      theoreticalTrend.scope == TheoreticalTrend::Scope::EveryDataset ? "proved for every dataset."
                                                                                      : "true in expectation.");
}

std::string describeTheoreticalTrend(const SweepPlan& plan) {
    const StringList firstSweepKeys =
        plan.experiment.sweeps.empty() ? StringList() : getSweepKeys(plan.experiment.sweeps[0]);
    const auto theoreticalTrend =
        firstSweepKeys.size() == 1 ? findTheoreticalTrend(plan.points[0].settings, firstSweepKeys[0]) : std::nullopt;
    return theoreticalTrend ? describeTheoreticalTrend(*theoreticalTrend,
                                                       getDeclaredParameter(plan.points[0].settings, firstSweepKeys[0]))
                            : "Theory makes no claim about GAC on this sweep.";
}

} // namespace gac
