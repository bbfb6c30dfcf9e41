#pragma once

#include "ui/common/background_task_runner.h"
#include "ui/document/session.h"

namespace gac {

class RecoveryManager;
struct NamedDataset;

/// Implements the open and save commands, including their dialogs.
/// Errors are displayed to the user, and leave the open study unchanged.
class FileActions : public QObject {
    Q_OBJECT

public:
    FileActions(Document& document, Session& session, RecoveryManager& recovery, QWidget* window);

    /// Opens `path` as a study, an image with an embedded study, or a data file, depending on its type.
    void openFile(const Path& path);
    void openPreset(const std::string& key);
    void promptAndOpenStudy();
    /// Switches to the data source that `data` names, and prompts for a file if the source reads one.
    void chooseSource(const Settings& data);
    void chooseColumns(const Settings& data);

    bool saveStudy();
    bool saveStudyAs();

    /// Prompts the user to save or discard unsaved studies. Returns false if the window must stay open.
    bool confirmClose();
    void offerRecovery();

signals:
    void presetOpened();

private:
    void applyDataSettings(const Settings& data, const OptionalDataShape& shape);
    void addRunTable(const Settings& data, const RunTable& table);
    void openData(const SourceKind& source, const Path& path);
    DataShape loadDataShape(const Settings& data) const;
    void openLesson(Lesson lesson, const Path& path, const Preset* preset);
    /// Binds `dataset` in `lesson` and appends its directory to `directories`, or removes the experiments that use it.
    /// Returns false if the user cancels or opens the offline preset instead.
    bool locateDataset(Lesson& lesson, const NamedDataset& dataset,
                       std::vector<std::pair<const NamedDataset*, Path>>& directories);
    bool saveToPath(const Path& path);
    void promptForMissingData();

    Document& document_;
    Session& session_;
    RecoveryManager& recovery_;
    QWidget* window_;
    std::set<Path> promptedPaths_;
    BackgroundTaskRunner background_;
};

} // namespace gac
