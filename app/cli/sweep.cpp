#include "app/cli/commands.h"
#include "core/analysis/complexity_match.h"
#include "core/base/format.h"
#include "core/base/lazy.h"
#include "core/panels/compose.h"
#include "core/sweep/storage/journal.h"
#include "core/sweep/storage/shards.h"

namespace gac {
namespace {

using namespace std::chrono_literals;

/// Prints the summary and warnings of each dataset, and a warning for each key that has no effect.
void printStudyReport(const CommandLineOptions& options, const Study& study, const ResultTables& tables) {
    for (const auto& table : tables) {
        printDataReport(table->plan().source->summary, table->plan().listWarnings());
        printDataReport("", findIneffectiveKeys(table->plan().experiment));
    }
    Diagnostics warnings = findIneffectivePanelKeys(study.panels);
    for (const std::string& assignment : options.overrides) {
        const std::string key = assignment.substr(0, assignment.find('='));
        const auto sweepsKey = [&](const Experiment& experiment) {
            const std::string unqualifiedKey =
                key.starts_with(experiment.name + ':') ? key.substr(experiment.name.size() + 1) : key;
            return isKeySwept(experiment, unqualifiedKey);
        };
        if (std::ranges::any_of(study.experiments, sweepsKey))
            warnings.push_back({DiagnosticCode::KeyWithoutEffect,
                                formatText("{} is swept, so --set changes only its current value", key),
                                "set sweep.values to change the sweep values", key});
    }
    printDataReport("", warnings);
}

void preparePanels(const CommandLineOptions& options, Study& study, const DisplayBackend& display) {
    if (study.panels.empty())
        study.panels = makeDefaultPanels(study);
    applyPageOptions(options, study, display);
    for (const ExportFormat* format : getExportFormats()) {
        if (!options.outputs.contains(format->option) || format->scope == ExportFormat::Scope::Study)
            continue;
        if (study.panels.empty())
            throw InputError(DiagnosticCode::MissingSetting,
                             formatText("{} requires a panel, but the study has no measures to plot", format->option));
        if (format->scope == ExportFormat::Scope::OnePanel && study.page.panelNumber == 0 && study.panels.size() > 1)
            throw InputError(DiagnosticCode::MissingSetting,
                             formatText("{} requires --panel N, because the study has {} panels", format->option,
                                        study.panels.size()));
    }
}

void writeOutputs(const CommandLineOptions& options, Study study, const ResultTables& tables, SourceCache& sources,
                  const DisplayBackend& display) {
    for (std::size_t tableIndex = 0; tableIndex < tables.size(); ++tableIndex)
        recordParseSettings(study.experiments[tableIndex].settings, *tables[tableIndex]->plan().source);
    const Lazy<SweepResultsList> results;
    const Lazy<std::vector<Figure>> figures;
    ExportSource source{.study = study, .saveImage = display.saveImage, .reportWarnings = [](const StringList& lines) {
                            std::ranges::for_each(lines, printToStderr);
                        }};
    source.getSource = [&](std::size_t experimentIndex) { return tables[experimentIndex]->plan().source; };
    source.makeLesson = std::bind_front(makeLessonToSave, std::cref(options));
    source.getResultTables = [&] { return getTablePointers(tables); };
    source.getResults = [&] { return results.get([&] { return summarizeTables(tables); }); };
    source.getFigures = [&] {
        return figures.get([&] { return composePageFigures(study, source.getResults(), sources); });
    };
    if (options.outputs.empty())
        summaryExport.write(source, "-");
    writeExports(options, source);
}

void runTrialsWithProgress(const ResultTables& tables, const TrialFilter& selection, Journal& journal) {
    const bool isTerminal = isStderrTerminal();
    const ProgressMeter meter(tables, selection);
    int tickCount = 0;
    const auto reportProgress = [&] {
        journal.saveTrials();
        if (++tickCount % (isTerminal ? 1 : 30) != 0)
            return;
        const auto [fraction, remainingSeconds] = meter.getProgress();
        const double percent = std::floor(100 * fraction);
        const std::string progressLine = remainingSeconds ? formatText("{}% complete, about {} remaining", percent,
                                                                       formatDuration(*remainingSeconds))
                                                          : formatText("{}% complete", percent);
        std::fprintf(stderr, isTerminal ? "%s\x1b[K\r" : "%s\n", progressLine.c_str());
    };
    try {
        const std::jthread ticker = startPeriodicTimer(500ms, reportProgress);
        runTrials(tables, selection);
    } catch (...) {
        journal.saveTrials();
        throw;
    }
    if (tickCount > 0)
        journal.saveTrials(); // Save the completed trials to the journal, in case writing an output fails.
    if (tickCount > 0 && isTerminal)
        std::fputs("\x1b[K", stderr);
}

} // namespace

void runSweepCommand(const CommandLineOptions& options, const DisplayBackend& display, AppContext& context) {
    checkOutputs(options, FileRole::Study);
    const std::optional<Shard> shard = parseShard(options.shard);
    if (!options.shard.empty() && !shard)
        throw InputError(DiagnosticCode::InvalidValue,
                         formatText("--shard must be I/N with 1 <= I <= N, got {}", quoteText(options.shard)));
    for (const auto& [option, path] : options.outputs)
        if (shard && option != rawExport.option)
            throw InputError(
                DiagnosticCode::ConflictingSettings,
                formatText(
                    "{} {} requires complete results, so it cannot be used with --shard {}; pass it to merge instead",
                    option, path, options.shard));

    CommandScope scope(options);
    SourceCache& sources = context.sources;
    Study study = loadStudy(options, sources);
    checkOutputs(options, FileRole::Study);
    // Call makeLessonToSave() only to report an invalid --save-study path before the sweep runs.
    if (const auto path = findOutputPath(options, studyExport.option))
        makeLessonToSave(options, study, *path);
    preparePanels(options, study, display);
    const ResultTables tables = planStudy(study.experiments, sources);
    checkOutputs(options, FileRole::Study);
    printStudyReport(options, study, tables);
    const auto journal =
        std::make_shared<Journal>(tables, shard ? concat('-', shard->index, "-of-", shard->count) : "");
    scope.setInterruptHandler([journal] {
        return journal->saveTrials() ? "interrupted; rerun the command to resume from the completed trials"
                                     : "interrupted; no completed trials were saved";
    });
    if (std::ranges::all_of(tables, [](const auto& table) { return table->grid()->isComplete(); }))
        printToStderr("Using cached results from an earlier run; gac-explorer clear-cache removes them.");
    else if (journal->restoredTrialCount() > 0)
        printToStderr(
            formatText("Resuming from {}.", formatCount(Index(journal->restoredTrialCount()), "completed trial")));
    if (journal->corruptRecordCount() > 0)
        printToStderr(formatText("Ignoring {} of the journal.",
                                 formatCount(Index(journal->corruptRecordCount()), "corrupt row")));
    double estimatedSeconds = 0;
    for (const auto& table : tables)
        estimatedSeconds += table->plan().estimateSeconds() / options.threadCount / shard.value_or(Shard()).count;
    if (estimatedSeconds > 60 && journal->restoredTrialCount() == 0)
        printToStderr(formatText("Estimated total time: {}.", formatDuration(estimatedSeconds)));

    runTrialsWithProgress(tables, shard ? makeShardFilter(tables, *shard) : TrialFilter(), *journal);
    if (shard)
        writeFile(findOutputPath(options, rawExport.option).value_or("-"), formatShardCsv(study, tables, *shard));
    else
        writeOutputs(options, study, tables, sources, display);
    scope.setInterruptHandler({});
    journal->finish();
}

void runClearCacheCommand(const CommandLineOptions&, const DisplayBackend&, AppContext&) {
    printToStderr(formatText("Removed {} of cached results.", formatByteCount(Journal::removeFinishedJournals())));
}

void runMergeCommand(const CommandLineOptions& options, const DisplayBackend& display, AppContext& context) {
    checkOutputs(options, FileRole::Data);
    if (options.files.empty())
        throw InputError(DiagnosticCode::MissingSetting, "merge requires at least one shard file, got 0");
    const CommandScope scope(options);
    SourceCache& sources = context.sources;
    MergedShards merged = mergeShards({options.files.begin(), options.files.end()}, sources);
    checkPanels(merged.study, options.files[0]);
    checkOutputs(options, FileRole::Data);
    preparePanels(options, merged.study, display);
    writeOutputs(options, merged.study, merged.tables, sources, display);
}

void runMatchCommand(const CommandLineOptions& options, const DisplayBackend&, AppContext& context) {
    const std::optional<double> targetGac = options.targetGac;
    if (!targetGac)
        throw InputError(DiagnosticCode::MissingSetting,
                         "match requires --gac VALUE, the target GAC, but the option is missing");
    const CommandScope scope(options);
    SourceCache& sources = context.sources;
    Experiment experiment = loadStudy(options, sources).activeExperiment();
    if (usesImportedRuns(experiment.settings))
        experiment = makePlan(experiment, sources)->experiment;
    const auto plan = makePlan({.settings = getCurrentPointSettings(experiment), .measures = {&gacMeasure}}, sources);
    printDataReport(plan->source->summary, plan->listWarnings());
    printDataReport("", findIneffectiveKeys(experiment));
    const ComplexityMatch match = matchComplexity(experiment, *targetGac, sources);
    const std::string key = getSweptKeys(experiment).front();
    if (!match.isFound)
        throw std::runtime_error(formatText("no value of {} gives a mean GAC of {}: {}", key,
                                            formatExactNumber(*targetGac), describeMismatch(match)));
    writeFile("-", formatNumber(match.value, 7) + '\n');

    const Settings settings = applyDefaults(experiment.settings).copyWithOverrides({{key, match.value}});
    const std::vector<double> means =
        computeMeasureMeans(experiment, settings, {&enpMeasure, &testMseMeasure}, sources);
    std::string detail = formatText("At {} = {}: GAC {}", key, match.value, match.complexity);
    for (const auto& [label, value] :
         {std::pair{"ridge", settings.getValueOr(keys::ridge, notANumber)}, {"ENP", means[0]}, {"test MSE", means[1]}})
        if (!std::isnan(value))
            detail += concat(", ", label, ' ', value);
    printToStderr(detail);
}

} // namespace gac
