#include "core/sweep/statistics/sweep_results.h"

#include "core/base/format.h"

#include <cassert>

namespace gac {

SweepResults::SweepResults(std::shared_ptr<const ResultTable> table)
    : table_(std::move(table)), isIncluded_(plan().points.size()) {
    const Measures& measures = plan().experiment.measures;

    for (int pointIndex = 0; pointIndex < plan().pointCount(); ++pointIndex)
        isIncluded_[pointIndex] = table_->isTrialDone({pointIndex, 0});
    includedPointCount_ = int(std::ranges::count(isIncluded_, true));
    const auto isSeedComplete = [&](int seedIndex) {
        for (int pointIndex = 0; pointIndex < plan().pointCount(); ++pointIndex)
            if (isIncluded_[pointIndex] && !table_->isTrialDone({pointIndex, seedIndex}))
                return false;
        return true;
    };
    while (includedPointCount_ > 0 && seedCount_ < table_->seedCount() && isSeedComplete(seedCount_))
        ++seedCount_;

    std::vector<double> values;
    for (int pointIndex = 0; pointIndex < plan().pointCount(); ++pointIndex) {
        for (const Measure* measure : measures) {
            values.clear();
            for (int seedIndex = 0; isIncluded_[pointIndex] && seedIndex < seedCount_; ++seedIndex)
                if (const MeasureResult& result = getMeasureResult({pointIndex, seedIndex}, measure); result.hasValue())
                    values.push_back(result.value());
            summaries_.push_back(computeSummary(values, plan().points[pointIndex].countAvailableSeeds(seedCount_)));
        }
    }
    for (const Statistic statistic : {Statistic::Median, Statistic::Mean})
        for (int secondIndex = 0; secondIndex < plan().sweepSizes[1]; ++secondIndex)
            for (const Measure* measure : measures)
                trendAnalyses_[statistic].push_back(isComplete() ? analyzeTrend(*this, measure, statistic, secondIndex)
                                                                 : std::nullopt);
}

std::size_t SweepResults::findMeasureIndex(const Measure* measure) const {
    assert(hasMeasure(measure));
    const Measures& measures = plan().experiment.measures;
    return std::ranges::find(measures, measure) - measures.begin();
}

SweepResultsList summarizeTables(const ResultTables& tables) {
    SweepResultsList results;
    for (const auto& table : tables)
        results.push_back(std::make_shared<SweepResults>(table));
    return results;
}

std::vector<const ResultTable*> getResultTables(const SweepResultsList& results) {
    std::vector<const ResultTable*> tables;
    for (const auto& result : results)
        tables.push_back(&result->table());
    return tables;
}

const std::optional<TrendAnalysis>& SweepResults::getTrendAnalysis(const Measure* measure, int secondIndex,
                                                                   Statistic statistic) const {
    assert(secondIndex >= 0 && secondIndex < plan().sweepSizes[1]);
    return trendAnalyses_.at(statistic)[secondIndex * plan().experiment.measures.size() + findMeasureIndex(measure)];
}

const SummaryStatistics& SweepResults::getSummary(int pointIndex, const Measure* measure) const {
    assert(pointIndex >= 0 && pointIndex < plan().pointCount());
    return summaries_[pointIndex * plan().experiment.measures.size() + findMeasureIndex(measure)];
}

double SweepResults::getCentralValue(int pointIndex, const Measure* measure, Statistic statistic) const {
    return statistic == Statistic::Mean ? getSummary(pointIndex, measure).mean : getSummary(pointIndex, measure).median;
}

Diagnostic SweepResults::getMissingReason(int pointIndex, const Measure* measure) const {
    const int missingCount = isIncluded_[pointIndex] ? seedCount_ - getSummary(pointIndex, measure).count : 0;
    if (missingCount == 0)
        return {};
    int seedIndex = 0;
    while (getMeasureResult({pointIndex, seedIndex}, measure).hasValue())
        ++seedIndex;
    const Diagnostic& reason = getMeasureResult({pointIndex, seedIndex}, measure).diagnostic();
    return missingCount == seedCount_
               ? reason
               : reason.copyWithPrefix(formatText("in {} of {} seeds, ", missingCount, seedCount_));
}

std::vector<int> SweepResults::getSlicePoints(int secondIndex) const {
    // The coarse preview of a two-dimensional sweep may omit `secondIndex`, in which case the slice is empty.
    std::vector<int> pointIndices;
    for (int firstIndex = 0; firstIndex < plan().sweepSizes[0]; ++firstIndex)
        if (includesPoint(plan().getPointIndex(firstIndex, secondIndex)))
            pointIndices.push_back(plan().getPointIndex(firstIndex, secondIndex));
    return pointIndices;
}

} // namespace gac
