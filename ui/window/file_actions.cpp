#include "ui/window/file_actions.h"

#include "core/base/format.h"
#include "core/panels/runs_study.h"
#include "core/study/json/image_study.h"
#include "core/study/json/study_file.h"
#include "core/study/named_data.h"
#include "core/study/presets.h"
#include "core/sweep/storage/journal.h"
#include "ui/dialogs/table_dialog.h"
#include "ui/document/recovery_manager.h"

namespace gac {
namespace {

const QString studyFilter = "Studies and exported images (*.json *.gacstudy *.pdf *.svg *.png)";

} // namespace

FileActions::FileActions(Document& document, Session& session, RecoveryManager& recovery, QWidget* window)
    : QObject(window), document_(document), session_(session), recovery_(recovery), window_(window) {
    connect(&document, &Document::stepChanged, this, [this] { promptedPaths_.clear(); });
    connect(&session, &Session::updated, this, &FileActions::promptForMissingData, Qt::QueuedConnection);
}

void FileActions::openFile(const Path& path) {
    const Path savePath = isImagePath(path) ? Path() : makeAbsolutePath(path);
    if (isStudyFile(path))
        runWithErrorDialog(window_, "Open", [&] { openLesson(readLesson(path), savePath, nullptr); });
    else
        openData(detectSourceKind(path), path);
}

void FileActions::promptAndOpenStudy() {
    if (const auto path = promptForOpenPath(window_, "Open a study", studyFilter + ";;All files (*)"))
        openFile(*path);
}

void FileActions::openPreset(const std::string& key) {
    runWithErrorDialog(window_, "Open", [&] { openLesson(loadPreset(key), {}, &getPreset(key)); });
}

void FileActions::openLesson(Lesson lesson, const Path& path, const Preset* preset) {
    for (const Study& step : lesson)
        checkPanels(step, path.string());
    promptedPaths_.clear();
    background_.cancel();
    const auto openInDocument = [=, this](const Lesson& boundLesson) {
        if (!preset)
            return document_.openLesson(boundLesson, path);
        document_.openPreset(*preset, boundLesson);
        emit presetOpened();
    };
    const Lesson unboundLesson = lesson;
    std::vector<std::pair<const NamedDataset*, Path>> directories;
    for (const Study& step : lesson)
        for (const NamedDataset* dataset : findUnboundDatasets(step))
            if (!locateDataset(lesson, *dataset, directories))
                return;
    if (directories.empty())
        return openInDocument(lesson);
    const Study study = lesson.front();
    const auto confirmStart = [=, this](double seconds) {
        // The dataset directories are saved only after the data has loaded successfully.
        for (const auto& [dataset, directory] : directories)
            saveDatasetDirectory(*dataset, directory);
        const std::string question =
            formatText("The estimated run time at the paper's size is {} on this computer. Curves appear as they are "
                       "computed, and you can stop at any time{}",
                       formatDuration(seconds), Journal::isDirectoryWritable() ? " and resume later." : ".");
        const int choice = promptForChoice(window_, toQString(study.title), question, {"Start", "Use other data…"});
        if (choice == 0)
            openInDocument(lesson);
        if (choice != 1)
            return;
        for (const auto& [dataset, directory] : directories)
            clearDatasetDirectory(*dataset);
        openLesson(unboundLesson, path, preset);
    };
    const auto estimateRuntime = [this, study, directories,
                                  confirmStart](const BackgroundTaskRunner::PostFunction& post) {
        double seconds = 0;
        for (const Experiment& experiment : study.experiments) {
            try {
                session_.sources().openSource(applyDefaults(experiment.settings));
            } catch (const InputError&) {
                for (const auto& [dataset, directory] : directories)
                    if (normalizePath(makeAbsolutePath(directory)) == experiment.settings.getValueOr(keys::path))
                        clearDatasetDirectory(*dataset);
                throw;
            }
            seconds += makePlan(experiment, session_.sources())->estimateSeconds() / getAvailableThreadCount();
        }
        post([=] { confirmStart(seconds); });
    };
    background_.startTask(estimateRuntime,
                          [this](const Diagnostic& error) { showErrorDialog(window_, "Open", error.formatReason()); });
}

bool FileActions::locateDataset(Lesson& lesson, const NamedDataset& dataset,
                                std::vector<std::pair<const NamedDataset*, Path>>& directories) {
    std::optional<Path> directory = loadDatasetDirectory(dataset);
    if (!directory) {
        const QString browseLabel = "Choose the directory…", substituteLabel = "Use Fashion-MNIST",
                      omitLabel = "Continue without it", offlinePresetLabel = "Open the small version";
        const bool canOmit =
            std::ranges::all_of(lesson, [&](const Study& step) { return canOmitDataset(step, dataset); });
        // `offlinePresetLabel` is the default choice. It is omitted if `canOmit` is true and `directories` is not
        // empty.
        QStringList choices;
        if (!canOmit || directories.empty())
            choices << offlinePresetLabel;
        choices << browseLabel;
        if (findInstalledSubstitute(dataset))
            choices << substituteLabel;
        if (canOmit)
            choices << omitLabel;
        const QString choice = choices.value(promptForChoice(
            window_, toQString(dataset.label),
            formatText(
                "This study requires {}. Choose a directory that contains {}. The path is saved for future use.{}",
                dataset.label, dataset.downloadHint,
                choices[0] == offlinePresetLabel
                    ? "\n\nThe small version of Figure 4 uses synthetic data, and requires no files."
                    : ""),
            choices));
        if (choice == omitLabel) {
            for (Study& step : lesson)
                omitDataset(step, dataset);
            return true;
        }
        if (choice == offlinePresetLabel)
            openPreset(std::string(offlinePresetKey));
        else if (choice == substituteLabel)
            directory = findInstalledSubstitute(dataset);
        else if (choice == browseLabel)
            directory = promptForDirectory(window_, toQString("The directory with " + dataset.label));
    }
    if (!directory)
        return false;
    for (Study& step : lesson)
        bindDataset(step, dataset, *directory);
    directories.emplace_back(&dataset, *directory);
    return true;
}

void FileActions::chooseSource(const Settings& data) {
    const SourceKind& source = getSourceKind(data);
    if (!source.readsFile())
        applyDataSettings(data, loadDataShape(data));
    else if (const auto path = promptForOpenPath(window_, toQString("Open: " + source.label)))
        openData(source, *path);
}

DataShape FileActions::loadDataShape(const Settings& data) const {
    const Settings settings = applyDefaults(data, getSourceKind(data).parameters);
    return session_.sources().openSource(settings)->getShape(settings);
}

void FileActions::chooseColumns(const Settings& data) {
    auto* dialog = new TableDialog(data, window_);
    connect(dialog, &TableDialog::settingsAccepted, this, &FileActions::applyDataSettings);
    dialog->open();
}

void FileActions::openData(const SourceKind& source, const Path& path) {
    const Settings data = source.initialSettings.copyWithOverrides(
        {{keys::source, source.key}, {keys::path, makeAbsolutePath(path).string()}});
    if (source.hasColumns)
        return chooseColumns(data);
    const auto loadData = [this, data](const BackgroundTaskRunner::PostFunction& post) {
        post([=, this, shape = loadDataShape(data)] {
            shape.runs ? addRunTable(data, *shape.runs) : applyDataSettings(data, shape);
        });
    };
    background_.startTask(loadData,
                          [this](const Diagnostic& error) { showErrorDialog(window_, "Open", error.formatReason()); });
}

void FileActions::applyDataSettings(const Settings& data, const OptionalDataShape& shape) {
    document_.editStudy("Change data", [&](Study& study) {
        activateBuiltInExperiment(study);
        changeData(study.activeExperiment(), data, shape);
    });
}

void FileActions::addRunTable(const Settings& data, const RunTable& table) {
    const Study runs = makeRunsStudy(data, table, TableGrowth::Expected);
    if (shouldMergeRuns(document_.study()))
        document_.editStudy("Add runs", [&](Study& study) { mergeRunsStudy(study, runs); });
    else
        document_.openLesson({runs}, {});
}

void FileActions::promptForMissingData() {
    const auto& experiments = document_.study().experiments;
    for (std::size_t i = 0; i < experiments.size(); ++i) {
        const Path missingPath = session_.hasCurrentOutcome(i) ? session_.findOutcome(i)->missingFile : Path();
        if (missingPath.empty() || !promptedPaths_.insert(missingPath).second)
            continue;
        if (promptForChoice(window_, "The data has moved",
                            formatText("The data file {} does not exist.", missingPath.string()), {"Locate…"}) != 0)
            return;
        if (const auto newPath = promptForOpenPath(window_, "Find " + toQString(missingPath.filename().string())))
            document_.editStudy("Find data",
                                [&](Study& study) { replaceDataPath(study, missingPath.string(), newPath->string()); });
        return;
    }
}

bool FileActions::saveToPath(const Path& path) {
    return runWithErrorDialog(window_, "Save", [&] { document_.saveLesson(session_.getFingerprintedStudy(), path); });
}

bool FileActions::saveStudy() {
    if (document_.path().empty())
        return saveStudyAs();
    if (!document_.hasFileChanged())
        return saveToPath(document_.path());
    const int choice = promptForChoice(
        window_, "Save",
        formatText("{} has changed on disk since it was opened or saved here.", document_.path().string()),
        {"Save as…", "Replace"});
    return (choice == 0 && saveStudyAs()) || (choice == 1 && saveToPath(document_.path()));
}

bool FileActions::saveStudyAs() {
    const QString suggestedPath = document_.path().empty() ? "study" : toQString(document_.path().string());
    const auto path = promptForSavePath(window_, "Save the study", suggestedPath,
                                        {"Study (*.gacstudy)", "Study as plain JSON (*.json)"});
    return path && saveToPath(*path);
}

bool FileActions::confirmClose() {
    if (document_.isModified()) {
        const int choice = promptForChoice(window_, "Close", "This study has unsaved changes.", {"Save", "Discard"});
        if (choice < 0 || (choice == 0 && !saveStudy()))
            return false;
    }
    if (document_.getHiddenLessons().empty())
        return true;
    const int choice =
        promptForChoice(window_, "Close", "An earlier study in this window has unsaved changes.", {"Show", "Discard"});
    if (choice == 0)
        document_.reopenHiddenLesson();
    return choice == 1;
}

void FileActions::offerRecovery() {
    const std::vector<Path> copies = RecoveryManager::findOrphanedCopies();
    if (copies.empty())
        return;
    const std::string studiesPhrase = copies.size() == 1 ? "the study" : concat("the ", copies.size(), " studies");
    const int choice = promptForChoice(
        window_, "Recover",
        formatText("GAC Explorer did not close properly. Recover {} with unsaved changes?", studiesPhrase),
        {"Recover", "Discard"}, "Later");
    if (choice == 0)
        runWithErrorDialog(window_, "Recover", [&] { recovery_.recoverCopies(copies); });
    else if (choice == 1)
        RecoveryManager::removeCopies(copies);
}

} // namespace gac

#include "moc_file_actions.cpp"
