#include "core/sweep/statistics/results_csv.h"

#include "core/base/format.h"
#include "core/math/matrix.h"

namespace gac {
namespace {

template <class T>
void appendUniqueItems(std::vector<T>& destination, const std::vector<T>& items) {
    for (const T& item : items)
        if (std::ranges::count(destination, item) == 0)
            destination.push_back(item);
}

} // namespace

RawCsvColumns::RawCsvColumns(const std::vector<const ResultTable*>& tables) {
    for (const ResultTable* table : tables) {
        appendUniqueItems(keys_, getSweptKeys(table->plan().experiment));
        appendUniqueItems(measures_, table->plan().experiment.measures);
    }
}

void RawCsvColumns::writeKeys(CsvWriter& csv, const SweepPoint& point) const {
    for (const std::string& key : keys_)
        csv << point.settings.getNumberOr(key, notANumber);
}

void RawCsvColumns::writeHeader(CsvWriter& csv) const {
    csv << "experiment" << "seed";
    for (const std::string& key : keys_)
        csv << key;
    for (const Measure* measure : measures_)
        csv << measure->key;
    csv << "note";
}

void RawCsvColumns::writeTrial(CsvWriter& csv, const ResultTable& table, TrialIndex trial) const {
    const Experiment& experiment = table.plan().experiment;
    csv << experiment.name << table.plan().getSeedId(trial.pointIndex, trial.seedIndex);
    writeKeys(csv, table.plan().points[trial.pointIndex]);
    for (const Measure* measure : measures_) {
        const auto found = std::ranges::find(experiment.measures, measure);
        csv << (found == experiment.measures.end() ? notANumber
                                                   : table.at(trial)[found - experiment.measures.begin()].value());
    }
    csv << formatMeasureNotes(experiment.measures, table.at(trial));
}

std::string formatRawCsv(const std::vector<const ResultTable*>& tables) {
    const RawCsvColumns columns(tables);
    CsvWriter csv;
    columns.writeHeader(csv);
    csv.endRow();
    std::string output = csv.takeText();
    for (const ResultTable* table : tables) {
        // Blocks of trials are formatted in parallel, because formatting a trial can take as long as computing it.
        constexpr Index trialsPerBlock = 1000;
        const Index pointCount = table->plan().pointCount(), trialCount = Index(table->size());
        StringList parts(countBlocks(trialCount, trialsPerBlock));
        forEachBlockInParallel(trialCount, trialsPerBlock, [&](IndexRange block) {
            CsvWriter part;
            for (Index i = block.start; i < block.end(); ++i) {
                const TrialIndex trial{int(i % pointCount), int(i / pointCount)};
                const int seedCount =
                    std::max(table->plan().points[trial.pointIndex].countAvailableSeeds(table->seedCount()), 1);
                if (trial.seedIndex < seedCount && table->isTrialDone(trial)) {
                    columns.writeTrial(part, *table, trial);
                    part.endRow();
                }
            }
            parts[block.start / trialsPerBlock] = part.takeText();
        });
        for (std::string& part : parts)
            output += std::exchange(part, {});
    }
    return output;
}

StringList explainMissingStatistics(const SweepResultsList& resultsList) {
    StringList lines;
    for (const auto& resultsPointer : resultsList) {
        const SweepResults& results = *resultsPointer;
        for (const Measure* measure : results.plan().experiment.measures) {
            std::vector<int> pointIndices;
            for (int pointIndex = 0; pointIndex < results.plan().pointCount(); ++pointIndex)
                if (const int valueCount = results.getSummary(pointIndex, measure).count;
                    valueCount > 0 &&
                    valueCount < results.plan().points[pointIndex].countAvailableSeeds(results.seedCount()))
                    pointIndices.push_back(pointIndex);
            if (!pointIndices.empty())
                lines.push_back(formatText("{} has no mean at {} of {}: a mean requires values from all seeds, and a "
                                           "quantile from 90% of them. At the first such point, {}.",
                                           measure->key, formatCount(std::ssize(pointIndices), "point"),
                                           quoteText(results.plan().experiment.name),
                                           results.getMissingReason(pointIndices[0], measure).formatReason()));
        }
    }
    return lines;
}

std::string formatSummaryCsv(const SweepResultsList& resultsList) {
    const RawCsvColumns columns(getResultTables(resultsList));
    CsvWriter csv;
    csv << "experiment";
    for (const std::string& key : columns.keys_)
        csv << key;
    for (const Measure* measure : columns.measures_)
        for (const char* statistic : {"_mean", "_median", "_q10", "_q25", "_q75", "_q90", "_count"})
            csv << concat(measure->key, statistic);
    csv.endRow();
    for (const auto& results : resultsList) {
        for (int pointIndex = 0; pointIndex < results->plan().pointCount(); ++pointIndex) {
            csv << results->plan().experiment.name;
            columns.writeKeys(csv, results->plan().points[pointIndex]);
            for (const Measure* measure : columns.measures_) {
                const SummaryStatistics summary =
                    results->hasMeasure(measure) ? results->getSummary(pointIndex, measure) : SummaryStatistics();
                csv << summary.mean << summary.median << summary.q10 << summary.q25 << summary.q75 << summary.q90
                    << double(summary.count);
            }
            csv.endRow();
        }
    }
    return csv.takeText();
}

} // namespace gac
