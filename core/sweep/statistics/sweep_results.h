#pragma once

#include "core/math/statistics.h"
#include "core/sweep/result_table.h"
#include "core/sweep/statistics/trend_analysis.h"

namespace gac {

/// An immutable snapshot of the summary statistics of a ResultTable. Any thread may read it.
///
/// It includes the points that are finished for the first seed, and the seeds for which all included points are
/// finished, so that every point of a curve has the same seed count.
class SweepResults {
public:
    explicit SweepResults(std::shared_ptr<const ResultTable> table);

    const SweepPlan& plan() const { return table_->plan(); }
    const ResultTable& table() const { return *table_; }
    int seedCount() const { return seedCount_; }
    bool includesPoint(int pointIndex) const { return isIncluded_[pointIndex]; }
    int includedPointCount() const { return includedPointCount_; }
    bool isComplete() const { return includedPointCount_ == plan().pointCount() && seedCount_ == table_->seedCount(); }

    bool hasMeasure(const Measure* measure) const { return plan().experiment.hasMeasure(measure); }

    // The following methods require hasMeasure(measure).
    const SummaryStatistics& getSummary(int pointIndex, const Measure* measure) const;
    double getCentralValue(int pointIndex, const Measure* measure, Statistic statistic) const;
    const MeasureResult& getMeasureResult(TrialIndex trial, const Measure* measure) const {
        return table_->at(trial)[findMeasureIndex(measure)];
    }

    /// Returns the Diagnostic of the first seed for which `measure` is missing at `pointIndex`, or an empty Diagnostic
    /// if no value is missing. If fewer than seedCount() values are missing, the message starts with their count.
    Diagnostic getMissingReason(int pointIndex, const Measure* measure) const;

    /// Returns the trend along the first sweep at index `secondIndex` of the second sweep, or nullopt until the results
    /// are complete.
    const std::optional<TrendAnalysis>& getTrendAnalysis(const Measure* measure, int secondIndex,
                                                         Statistic statistic = Statistic::Median) const;

    /// Returns the indices of the included points along the first sweep at index `secondIndex` of the second sweep.
    std::vector<int> getSlicePoints(int secondIndex) const;

private:
    std::size_t findMeasureIndex(const Measure* measure) const;

    std::shared_ptr<const ResultTable> table_;
    std::vector<bool> isIncluded_;
    int includedPointCount_ = 0, seedCount_ = 0;

    std::vector<SummaryStatistics> summaries_;
    std::map<Statistic, std::vector<std::optional<TrendAnalysis>>> trendAnalyses_;
};

using SweepResultsList = std::vector<std::shared_ptr<const SweepResults>>;

SweepResultsList summarizeTables(const ResultTables& tables);
std::vector<const ResultTable*> getResultTables(const SweepResultsList& results);

} // namespace gac
