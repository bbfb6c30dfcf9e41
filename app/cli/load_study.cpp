#include "app/cli/commands.h"
#include "core/base/format.h"
#include "core/panels/panel_kind.h"
#include "core/study/edit/edits.h"
#include "core/study/json/image_study.h"
#include "core/study/json/study_file.h"
#include "core/study/named_data.h"
#include "core/study/presets.h"

namespace gac {

extern const ModelFamily randomFeaturesFamily;

namespace {

void filterExperimentsByName(Study& study, const StringList& names) {
    for (const std::string& name : names)
        getExperimentIndex(study, name);
    removeExperiments(study,
                      [&](const Experiment& experiment) { return std::ranges::count(names, experiment.name) == 0; });
    study.activeIndex = 0;
}

void bindNamedData(Study& study, const StringList& assignments) {
    for (const std::string& assignment : assignments) {
        const std::size_t equalsIndex = assignment.find('=');
        const auto data = std::ranges::find(getNamedDatasets(), assignment.substr(0, equalsIndex), &NamedDataset::key);
        if (equalsIndex == std::string::npos || data == getNamedDatasets().end())
            throw InputError(DiagnosticCode::InvalidValue,
                             formatText("--data must be mnist=DIR or cifar10=DIR, got {}", quoteText(assignment)));
        bindDataset(study, *data, assignment.substr(equalsIndex + 1));
    }
    for (const NamedDataset* data : findUnboundDatasets(study))
        if (const auto directory = loadDatasetDirectory(*data))
            bindDataset(study, *data, *directory);
    StringList missingDataHints; // These hints are printed as warnings if at least one experiment can still run.
    for (const NamedDataset* data : findUnboundDatasets(study)) {
        const auto substitute = findInstalledSubstitute(*data);
        const std::string hint = formatText(
            "{}: pass --data {}=DIR, where DIR contains {}{}", data->label, data->key, data->downloadHint,
            substitute ? ". Fashion-MNIST can be used instead, and is installed at " + substitute->string() : "");
        missingDataHints.push_back(hint);
        if (!canOmitDataset(study, *data))
            throw InputError(
                DiagnosticCode::MissingSetting,
                formatText("this study requires {}", joinStrings(missingDataHints, ". It also requires ")));
        omitDataset(study, *data);
    }
    for (const std::string& hint : missingDataHints)
        printToStderr(formatText("Skipping the experiments that require {}.", hint));
}

void applyEachOption(Study& study, const std::string& assignment) {
    const std::size_t equalsIndex = assignment.find('=');
    Experiment& experiment = study.activeExperiment();
    if (equalsIndex == std::string::npos)
        throw InputError(
            DiagnosticCode::InvalidValue,
            formatText("--each requires KEY=VALUE,… (such as model.ridge=0,0.01,1), got {}", quoteText(assignment)));
    if (experiment.sweeps.empty())
        throw InputError(DiagnosticCode::InvalidValue,
                         formatText("--each requires a study that sweeps another key, but experiment {} has no sweep",
                                    quoteText(experiment.name)));
    ValueListSweep list{assignment.substr(0, equalsIndex)};
    for (const std::string& item : splitString(assignment.substr(equalsIndex + 1), ','))
        list.values.push_back(parseNumberOption(SettingKey<double>("a value of --each"), item, {-1e300, 1e300}));
    if (list.values.size() > maxCurveCount)
        throw InputError(DiagnosticCode::LimitExceeded,
                         formatText("--each accepts at most {} values, got {}", maxCurveCount, list.values.size()));
    if (study.panels.empty())
        study.panels = makeDefaultPanels(study);
    experiment.sweeps = {experiment.sweeps[0], list};
    validateExperiment(experiment);
    for (Panel& panel : study.panels)
        panel.curvePerValue = panel.curvePerValue || (getPanelKind(panel).canOverlayExperiments() &&
                                                      getPanelExperiments(study, panel).front() == study.activeIndex);
}

/// Returns a study that sweeps the capacity parameter of the model family in `overrides` (default: random features).
/// The sweep range is derived from the data at `path`.
Lesson makeStudyForData(const Path& path, const StringList& overrides, SourceCache& sources) {
    constexpr int defaultSeedCount = 5;
    StringList firstOverrides{concat(keys::family, '=', randomFeaturesFamily.key)}, laterOverrides;
    std::ranges::partition_copy(overrides, std::back_inserter(firstOverrides), std::back_inserter(laterOverrides),
                                [](const std::string& assignment) {
                                    return assignment.starts_with(dataPrefix) ||
                                           assignment.starts_with(keys::family.name);
                                });
    Experiment experiment = makeExperimentForData(path, firstOverrides);
    const Settings settings = applyDefaults(experiment.settings);
    const DataShape shape = sources.openSource(settings)->getShape(settings);
    changeFamily(experiment, getFamily(settings), shape);
    experiment.seedCount = defaultSeedCount;
    if (shape.task == TaskType::Classification)
        experiment.measures = {&gacMeasure, &trainErrorMeasure, &testErrorMeasure};
    return parseLesson(serializeStudy({.experiments = {experiment}}), path.string(), {}, laterOverrides);
}

std::size_t getStepIndex(const CommandLineOptions& options, const Lesson& steps) {
    return options.step.empty()
               ? 0
               : std::size_t(parseNumberOption(SettingKey<Index>("--step"), options.step, {1, double(steps.size())})) -
                     1;
}

} // namespace

Experiment makeExperimentForData(const Path& path, StringList overrides) {
    if (std::error_code error; !std::filesystem::exists(path, error))
        throw MissingFileError(path);
    const SourceKind& source = detectSourceKind(path);
    if (source.isRunTable)
        throw InputError(
            DiagnosticCode::ConflictingSettings,
            formatText("{} is a run table, but this command requires a dataset; use measure --runs to read it", path));
    overrides.insert(overrides.begin(),
                     {concat(keys::source, '=', source.key), concat(keys::path, "=", makeAbsolutePath(path))});
    return parseLesson("{}", path.string(), {}, overrides).front().activeExperiment();
}

Lesson makeLessonToSave(const CommandLineOptions& options, const Study& study, const Path& path) {
    if (options.files.size() != 1 || !isSameOutput(options.files[0], path))
        return {study};
    Lesson lesson = readLesson(path);
    Study& step = lesson[getStepIndex(options, lesson)];
    if (study.experiments.size() < step.experiments.size())
        throw InputError(
            DiagnosticCode::OutputOverwritesInput,
            formatText(
                "writing {} would drop the experiments that this run excludes ({} of {}); choose another output path",
                path, step.experiments.size() - study.experiments.size(), step.experiments.size()));
    step = study;
    return lesson;
}

Study loadStudy(const CommandLineOptions& options, SourceCache& sources) {
    const bool isPreset = !options.preset.empty();
    if (options.files.size() + isPreset != 1)
        throw InputError(DiagnosticCode::InvalidValue,
                         formatText("expected exactly one input (a study, a table or --preset NAME), got {}",
                                    options.files.size() + isPreset));
    StringList overrides, panelOverrides;
    std::ranges::partition_copy(options.overrides, std::back_inserter(panelOverrides), std::back_inserter(overrides),
                                editsPanels);
    const Lesson steps = isPreset                        ? loadPreset(options.preset, overrides)
                         : isStudyFile(options.files[0]) ? readLesson(options.files[0], overrides)
                                                         : makeStudyForData(options.files[0], overrides, sources);
    const std::string sourceName = isPreset ? "preset " + options.preset : options.files[0];
    Study study = steps[getStepIndex(options, steps)];
    checkPanels(study, sourceName);
    if (!isPreset && isImagePath(sourceName))
        for (const Path& file : findMissingFiles(study))
            throw InputError(
                DiagnosticCode::MissingSetting,
                formatText("{} does not embed its data; copy {} to the same directory, or pass --set data.path=FILE",
                           sourceName, file.filename()));
    if (!options.experimentNames.empty())
        filterExperimentsByName(study, options.experimentNames);
    bindNamedData(study, options.dataDirectories);
    if (!options.eachAssignment.empty())
        applyEachOption(study, options.eachAssignment);
    if (panelOverrides.empty())
        return study;
    if (study.panels.empty())
        study.panels = makeDefaultPanels(study);
    study = parseLesson(serializeStudy(study), sourceName, {}, panelOverrides).front();
    checkPanels(study, sourceName);
    return study;
}

} // namespace gac
