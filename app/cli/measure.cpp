#include "app/cli/commands.h"
#include "core/base/format.h"
#include "core/io/table/text_layout.h"
#include "core/measures/runs_report.h"
#include "core/panels/compose.h"
#include "core/panels/model/model_figures.h"
#include "core/panels/runs_study.h"
#include "core/study/json/study_file.h"
#include "core/study/presets.h"
#include "core/sweep/sweep_runner.h"

namespace gac {
namespace {

Settings parseLayoutOverrides(const StringList& assignments) {
    Settings layout;
    for (const std::string& assignment : assignments) {
        const std::size_t equalsIndex = assignment.find('=');
        const std::string key = assignment.substr(0, equalsIndex);
        const Parameter* parameter = findParameter(getLayoutParameters(), key);
        if (equalsIndex == std::string::npos || !parameter) {
            StringList keys;
            std::ranges::transform(getLayoutParameters(), std::back_inserter(keys), &Parameter::key);
            throw InputError(DiagnosticCode::InvalidValue,
                             formatText("--set must be KEY=VALUE with a file layout key, got {}{}",
                                        quoteText(assignment), formatSuggestion(key, keys)));
        }
        layout.set(key, parameter->parseValue(assignment.substr(equalsIndex + 1)));
    }
    return layout;
}

void reportOmittedRuns(const RunTable& table, const ResultTables& resultTables) {
    std::set<const TrainingRun*> omittedRuns;
    for (const TrainedModel& model : table.models)
        for (const TrainingRun& run : model.runs)
            omittedRuns.insert(&run);
    for (const auto& resultTable : resultTables)
        for (const SweepPoint& point : resultTable->plan().points)
            for (const TrainingRun* run : table.findRuns(point.settings))
                omittedRuns.erase(run);
    if (!omittedRuns.empty())
        printToStderr(formatText("The image omits {}; select other values with --set {}COLUMN=VALUE.",
                                 formatCount(std::ssize(omittedRuns), "run"), modelPrefix));
}

void measureRuns(const CommandLineOptions& options, const DisplayBackend& display, AppContext& context) {
    if (options.files.size() != 1)
        throw InputError(DiagnosticCode::InvalidValue,
                         formatText("--runs requires exactly one table, got {}: {}", options.files.size(),
                                    joinStrings(options.files, ", ")));
    if (!options.losses.empty() || findOutputPath(options, anglesOption))
        throw InputError(DiagnosticCode::ConflictingSettings,
                         formatText("{} cannot be used with --runs; it requires --gradients, --kernel or --leaves",
                                    options.losses.empty() ? "--angles" : "--losses"));
    StringList layoutOverrides, studyOverrides;
    std::ranges::partition_copy(options.overrides, std::back_inserter(layoutOverrides),
                                std::back_inserter(studyOverrides),
                                [](const std::string& assignment) { return assignment.starts_with(dataPrefix); });
    const Settings dataSettings = parseLayoutOverrides(layoutOverrides)
                                      .copyWithOverrides({{keys::source, runsFamily.key},
                                                          {keys::path, makeAbsolutePath(options.files[0]).string()}});

    const CommandScope scope(options);
    SourceCache& sources = context.sources;
    const Settings settings = applyDefaults(dataSettings, getSourceKind(dataSettings).parameters);
    const auto source = sources.openSource(settings);
    const auto table = source->getShape(settings).runs;
    Study study = makeRunsStudy(dataSettings, *table, TableGrowth::None);
    study = parseLesson(serializeStudy(study), "--set", {}, studyOverrides).front();
    checkPanels(study, "--set");
    const ResultTables resultTables = planStudy(study.experiments, sources);
    applyPageOptions(options, study, display);
    checkOutputs(options, FileRole::Data);

    const RunsReport report = makeRunsReport(*source, options.entropy);
    printDataReport(source->summary, listDataWarnings(*source, settings));
    std::ranges::for_each(report.missingValueMessages, printToStderr);
    writeFile(findOutputPath(options, summaryExport.option).value_or("-"), report.csv);
    ExportSource exportSource{.study = study, .saveImage = display.saveImage};
    exportSource.getSource = [&](std::size_t experimentIndex) { return resultTables[experimentIndex]->plan().source; };
    exportSource.getFigures = [&] {
        reportOmittedRuns(*table, resultTables);
        runTrials(resultTables);
        return composePageFigures(study, summarizeTables(resultTables), sources);
    };
    writeExports(options, exportSource, &summaryExport);
}

} // namespace

void runRecorderCommand(const CommandLineOptions& options, const DisplayBackend&, AppContext&) {
    if (options.files.size() > 1)
        throw InputError(DiagnosticCode::InvalidValue,
                         formatText("recorder accepts at most one output path, got {}: {}", options.files.size(),
                                    joinStrings(options.files, ", ")));
    Path path = options.files.empty() ? recorderFileName : options.files[0];
    if (std::error_code error; std::filesystem::is_directory(path, error))
        path /= recorderFileName;
    // Do not overwrite a file that differs from the bundled recorder, because the user may have edited it.
    if (std::error_code error; std::filesystem::is_regular_file(path, error) && path != "-" &&
                               InputFile(path, FileRole::Result).read(1 << 20) != loadRecorderSource())
        throw InputError(
            DiagnosticCode::UnwritableOutput,
            formatText(
                "{} already exists and differs from the bundled recorder module; remove it or specify another path",
                path));
    writeFile(path, loadRecorderSource());
    if (path != "-")
        printToStderr(formatText("Saved {}.", path));
}

void runMeasureCommand(const CommandLineOptions& options, const DisplayBackend& display, AppContext& context) {
    if (options.gradients + options.kernel + options.leaves + options.runs != 1 || options.files.empty())
        throw InputError(
            DiagnosticCode::MissingSetting,
            formatText("measure requires exactly one of --gradients FILE..., --kernel FILE..., --leaves FILE... or "
                       "--runs TABLE, got {} and {}",
                       formatCount(options.gradients + options.kernel + options.leaves + options.runs, "input option"),
                       formatCount(std::ssize(options.files), "file")));
    checkOutputs(options, FileRole::Data);
    if (options.runs)
        return measureRuns(options, display, context);
    if (findOutputPath(options, studyExport.option))
        throw InputError(DiagnosticCode::ConflictingSettings,
                         formatText("{} requires --runs, got {}", studyExport.option,
                                    options.kernel   ? "--kernel"
                                    : options.leaves ? "--leaves"
                                                     : "--gradients"));
    const auto anglesPath = findOutputPath(options, anglesOption),
               imagePath = findOutputPath(options, imageExport.option);
    const ModelFiles files{.paths = {options.files.begin(), options.files.end()},
                           .kind = options.kernel   ? Checkpoint::Kind::Kernel
                                   : options.leaves ? Checkpoint::Kind::Leaves
                                                    : Checkpoint::Kind::Gradients,
                           .losses = parseLosses(options.losses),
                           .options = {.computesEntropy = options.entropy,
                                       .computesAngles = anglesPath || imagePath,
                                       .layout = parseLayoutOverrides(options.overrides)}};
    Study pageStudy{.panels = std::vector<Panel>(files.paths.size() > 1 ? 2 : 1)};
    applyPageOptions(options, pageStudy, display);

    const CommandScope scope(options);
    const ModelMeasures measures = measureModel(files);
    for (const std::string& warning : listModelWarnings(measures))
        printToStderr(warning);
    writeFile(findOutputPath(options, summaryExport.option).value_or("-"), formatModelCsv(measures, options.entropy));
    std::vector<Figure> figures = makeImportedModelFigures(measures, measures.checkpoints.size() - 1);
    if (anglesPath)
        writeFile(*anglesPath, formatFigureCsv(figures.front()));
    if (imagePath)
        display.saveImage(
            {pageStudy.page.panelNumber > 0 ? std::vector{figures[pageStudy.page.panelNumber - 1]} : figures,
             pageStudy.page},
            *imagePath);
}

} // namespace gac
