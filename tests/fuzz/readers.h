#pragma once

#include "core/base/format.h"
#include "core/data/sampling.h"
#include "core/data/table/table_migration.h"
#include "core/data/table/table_plan.h"
#include "core/io/image/image_files.h"
#include "core/measures/imported_model.h"
#include "core/models/fit.h"
#include "core/panels/panel_kind.h"
#include "core/study/json/image_study.h"
#include "core/study/json/study_file.h"
#include "core/sweep/storage/shards.h"

namespace gac::test {

/// Fits the "gaussian", "linear" and "tree" families to `source`. Throws std::logic_error unless each MeasureResult is
/// finite or has a Diagnostic. Skips tables with `trainRowCount` × `featureCount` > 2000.
inline void checkTableFits(const DataSource& source, const Settings& dataSettings) {
    for (const char* familyKey : {"gaussian", "linear", "tree"}) {
        const Settings settings = applyDefaults(dataSettings.copyWithOverrides({{"model.family", familyKey}}));
        const ModelFamily& family = getFamily(settings);
        if (const DataShape shape = computeDataShape(source, settings); shape.trainRowCount * shape.featureCount > 2000)
            return;
        const Dataset dataset = sampleDataset(*source.makeSampler(Seed()), settings, Seed());
        if (!dataset.x.train.allFinite() || !dataset.getResponses(ResponseKind::Observed).train.allFinite())
            throw std::logic_error(formatText(
                "the training features and targets for model.family = {} must be finite, got NaN or infinity",
                familyKey));
        const auto fitter = family.makeFitter(dataset);
        const auto fit = fitter->fit(settings, {});
        for (const Measure* measure : {&gacMeasure, &testMseMeasure, getMeasure("test_error")}) {
            const MeasureResult result = evaluateMeasure(*measure, {family, *fit, dataset});
            if (result.hasValue() ? !std::isfinite(result.value()) : !result.diagnostic())
                throw std::logic_error(
                    formatText("the result of {} is neither finite nor missing with a diagnostic", measure->key));
        }
    }
}

/// Parses and fits the table that `dataSettings` describes, then parses it again with the explicit keys that a study
/// saves. Throws std::logic_error if the second parse fails or gives a different fingerprint.
inline void checkTableRoundTrip(const Settings& dataSettings) {
    const auto parseTable = [](Settings settings) {
        const RawTable table = readMigratedTable(settings);
        return encodeTable(makeTablePlan(table, settings));
    };
    const auto source = parseTable(dataSettings);
    checkTableFits(*source, dataSettings);
    Settings savedSettings = dataSettings;
    recordParseSettings(savedSettings, *source);
    try {
        if (parseTable(savedSettings)->fingerprint != source->fingerprint)
            throw InputError(DiagnosticCode::DataChanged,
                             "the fingerprint of the reparsed table differs from that of the first parse");
    } catch (const InputError& error) {
        throw std::logic_error(
            formatText("reparsing the table with the settings from recordParseSettings() failed: {}", error.what()));
    }
}

/// Passes the file at `path` to every parser. Catches InputError and propagates any other exception. Returns the number
/// of parsers that accepted the file.
inline int runAllParsers(const Path& path) {
    const Settings table{{"data.source", "table"}, {"data.path", path.string()}};
    const std::initializer_list<std::function<void()>> parsers{
        [&] { checkTableRoundTrip(table); },
        [&] {
            checkTableRoundTrip(table.copyWithOverrides(
                {{"data.test_path", path.string()}, {"data.missing", "drop"}, {"data.rules", "format1"}}));
        },
        [&] { checkTableRoundTrip(table.copyWithOverrides({{"data.rules", "format2"}})); },
        [&] {
            checkTableRoundTrip(table.copyWithOverrides(
                {{"data.group_column", "#1"}, {"data.duplicates", "group"}, {"data.date_order", "day_first"}}));
        },
        [&] { measureModel({.paths = {path}}); },
        [&] {
            Study study = readLesson(path).front();
            checkPanels(study, "");
            addDefaultGuiPanels(study);
            getCurrentPointSettings(study.activeExperiment());
            parseLesson(serializeStudy(study), "", {});
        },
        [&] { readIdx(path, path); },
        [&] { readCifar(path); },
        [&] { loadStudyFromImage(path, {}); },
        [&] {
            SourceCache sources;
            mergeShards({path}, sources);
        },
    };
    int acceptedCount = 0;
    for (const auto& parse : parsers) {
        try {
            parse();
            ++acceptedCount;
        } catch (const InputError&) { // NOLINT(bugprone-empty-catch): rejecting the input is valid.
        }
    }
    return acceptedCount;
}

} // namespace gac::test
