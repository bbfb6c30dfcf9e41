#include "core/measures/runs_report.h"

#include "core/base/format.h"
#include "core/data/runs/run_table.h"
#include "core/io/file/csv_writer.h"
#include "core/measures/measure.h"
#include "core/models/fit.h"

namespace gac {
namespace {

struct RunRow {
    const TrainedModel* model;
    std::size_t runIndex; ///< The index of the run in `model->runs`.
    std::vector<MeasureResult> results;
    double standardError = notANumber;
};

void measureRun(RunRow& row, Dataset data, const Measures& measures) {
    data.seed = Seed(row.runIndex);
    const auto fitter = runsFamily.makeFitter(data);
    const auto fit = fitter->fit(row.model->settings, {.recordsEntropy = getFitRequirements(measures).needsSpectrum});
    for (const Measure* measure : measures)
        row.results.push_back(evaluateMeasure(*measure, {runsFamily, *fit, data}));
    try {
        // The checkpoints of a run are assumed to use the same samples, which correlates their sampling errors. The
        // standard errors are therefore averaged linearly, not in quadrature.
        if (row.results[0].hasValue())
            row.standardError = aggregateOverTraining(fit->getHistory(), fit->getHistory().standardErrors);
    } catch (const MeasureUnavailableError&) { // The standard error requires at least 3 samples.
        row.standardError = notANumber;
    }
}

} // namespace

RunsReport makeRunsReport(const DataSource& source, bool withEntropy) {
    const Dataset data = source.makeSampler(Seed())->generateDataset({});
    const RunTable& table = *data.runTable;
    Measures measures{&gacMeasure, &gacFinalMeasure};
    std::ranges::transform(table.errorColumns, std::back_inserter(measures), getMeasure);
    if (withEntropy)
        measures.push_back(getMeasure("vne"));
    std::vector<RunRow> rows;
    for (const TrainedModel& model : table.models)
        for (std::size_t runIndex = 0; runIndex < model.runs.size(); ++runIndex)
            rows.push_back({&model, runIndex});
    parallelFor(std::ssize(rows), [&](Index i) { measureRun(rows[i], data, measures); });

    RunsReport report;
    CsvWriter csv;
    for (const std::string& column : table.hyperparameterNames)
        csv << column;
    csv << "seed";
    for (const Measure* measure : measures)
        csv << measure->key;
    csv << "gac_se" << "note";
    csv.endRow();
    for (const RunRow& row : rows) {
        const Settings& settings = row.model->settings;
        StringList labelParts;
        for (std::size_t i = 0; i < table.hyperparameterKeys.size(); ++i) {
            const std::string& key = table.hyperparameterKeys[i];
            if ((*table.parameters)[i].isNumeric())
                csv << settings.getNumberOr(key, notANumber);
            else
                csv << settings.getText(key);
            if (settings.hasKey(key))
                labelParts.push_back(concat(table.hyperparameterNames[i], ' ', settings.getText(key)));
        }
        labelParts.push_back(formatText("seed {}", row.model->runs[row.runIndex].seed));
        csv << row.model->runs[row.runIndex].seed;
        for (const MeasureResult& result : row.results)
            csv << result.value();
        csv << row.standardError << formatMeasureNotes(measures, row.results);
        csv.endRow();
        if (!std::ranges::all_of(row.results, &MeasureResult::hasValue))
            report.missingValueMessages.push_back(formatText("Missing values for the run with {}: {}.",
                                                             joinStrings(labelParts, ", "),
                                                             formatMeasureNotes(measures, row.results)));
    }
    report.csv = csv.takeText();
    return report;
}

} // namespace gac
