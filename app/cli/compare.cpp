#include "app/cli/commands.h"
#include "core/base/format.h"
#include "core/panels/comparison_study.h"
#include "core/panels/compose.h"
#include "core/study/json/study_file.h"
#include "core/sweep/sweep_runner.h"

namespace gac {
namespace {

bool isFigureOverride(const std::string& assignment) {
    return editsPanels(assignment) || assignment.starts_with("page.");
}

bool isModelOverride(const std::string& assignment) {
    return assignment.starts_with(modelPrefix) || assignment.starts_with("sweep");
}

/// Returns the experiment that specifies the dataset and seed of the comparison. Its model is a placeholder.
Experiment loadDataExperiment(CommandLineOptions options, SourceCache& sources) {
    std::erase_if(options.overrides, isFigureOverride);
    for (const std::string& assignment : options.overrides)
        if (isModelOverride(assignment) || assignment.starts_with("seeds="))
            printToStderr(
                formatText("{} has no effect: compare selects the models and samples the dataset once.", assignment));
    std::erase_if(options.overrides, isModelOverride);
    options.overrides.insert(options.overrides.begin(), {R"(model={"family": "linear"})", "sweep=null"});
    if (options.files.size() != 1 || isStudyFile(options.files[0]))
        return loadStudy(options, sources).activeExperiment();
    return makeExperimentForData(options.files[0], options.overrides);
}

} // namespace

void runCompareCommand(const CommandLineOptions& options, const DisplayBackend& display, AppContext& context) {
    constexpr FileRole inputRole = FileRole::Data; // The output study must not overwrite an input study.
    checkOutputs(options, inputRole);
    Study pageStudy{.panels = {Panel()}, .page = {.width = PageSetup::oneColumnWidth}};
    applyPageOptions(options, pageStudy, display);
    const CommandScope scope(options);
    SourceCache& sources = context.sources;
    const auto reportProgress = [&](const ModelComparison& progress) {
        if (progress.candidates.size() == 1) {
            checkOutputs(options, inputRole);
            printDataReport(progress.dataSummary, progress.warnings);
            printToStderr(describeComparisonMethod(progress));
        }
        const ModelCandidate& latest = progress.candidates[progress.latestIndex];
        const std::string description = describeCandidate(latest);
        printToStderr(formatText("{} of {}: {}{}{}", progress.candidates.size(), progress.expectedCandidateCount,
                                 latest.label, description.empty() ? "" : ", ", description));
    };
    const ModelComparison comparison = compareFamilies(loadDataExperiment(options, sources), sources, reportProgress);
    printToStderr(describeComparisonResult(comparison));
    writeFile(findOutputPath(options, summaryExport.option).value_or("-"), formatComparisonCsv(comparison));

    StringList figureOverrides;
    std::ranges::copy_if(options.overrides, std::back_inserter(figureOverrides), isFigureOverride);
    Study study = parseLesson(serializeStudy(makeComparisonStudy(comparison)), "--set", {}, figureOverrides).front();
    checkPanels(study, "--set");
    applyPageOptions(options, study, display);
    ExportSource source{.study = study, .saveImage = display.saveImage};
    // Panels added by --set require the full sweeps, which the comparison does not compute.
    const auto runAllSweeps = [&] {
        const ResultTables tables = planStudy(study.experiments, sources);
        runTrials(tables);
        return summarizeTables(tables);
    };
    source.getResults = [results = figureOverrides.empty() ? getComparisonResults(comparison) : runAllSweeps()] {
        return results;
    };
    source.getSource = [&](std::size_t experimentIndex) { return source.getResults()[experimentIndex]->plan().source; };
    source.getFigures = [&] { return composePageFigures(study, source.getResults(), sources); };
    writeExports(options, source, &summaryExport);
}

} // namespace gac
