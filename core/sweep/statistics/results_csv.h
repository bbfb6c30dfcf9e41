#pragma once

#include "core/io/file/csv_writer.h"
#include "core/sweep/statistics/sweep_results.h"

namespace gac {

/// Returns a CSV with one row per experiment and point, containing each measure's statistics over the seeds.
std::string formatSummaryCsv(const SweepResultsList& resultsList);

/// Returns one message per experiment and measure of `resultsList` that has a point whose mean is missing although at
/// least one repeat has a value.
StringList explainMissingStatistics(const SweepResultsList& resultsList);

/// Returns a CSV with one row per finished trial.
std::string formatRawCsv(const std::vector<const ResultTable*>& tables);

/// Writes the columns of formatRawCsv(). formatShardCsv() appends its metadata columns after them.
class RawCsvColumns {
public:
    explicit RawCsvColumns(const std::vector<const ResultTable*>& tables);

    void writeHeader(CsvWriter& csv) const;
    void writeTrial(CsvWriter& csv, const ResultTable& table, TrialIndex trial) const;
    std::size_t size() const { return keys_.size() + measures_.size() + 3; }

private:
    friend std::string formatSummaryCsv(const SweepResultsList&);
    void writeKeys(CsvWriter& csv, const SweepPoint& point) const;

    StringList keys_;
    Measures measures_;
};

} // namespace gac
