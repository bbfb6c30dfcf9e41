#include "ui/document/recovery_manager.h"

#include "core/base/format.h"
#include "core/panels/panel_kind.h"
#include "core/study/json/study_file.h"
#include "core/study/preferences.h"
#include "ui/common/strings.h"

#include <QDir>
#include <QRegularExpression>
#include <QUuid>

namespace gac {
namespace {

/// Returns the path of recovery copy `index` of window `windowId`: ID.json for index 0, and ID.INDEX.json otherwise.
Path getRecoveryCopyPath(const std::string& windowId, std::size_t index) {
    return getRecoveryDirectory() / (index == 0 ? windowId + ".json" : concat(windowId, '.', index, ".json"));
}

QString getRecoveryLockPath(const std::string& windowId) {
    return toQString(getRecoveryCopyPath(windowId, 0).string()) + ".lock";
}

/// Returns whether `path` is a recovery copy: its name is a window ID, and it starts with the header of a saved study.
/// The check is needed because GAC_HOME can point to a directory that contains user files.
bool isRecoveryCopy(const Path& path) {
    static const QRegularExpression namePattern(R"(^[0-9a-f]{32}(\.\d+)?\.json$)");
    QFile file(path);
    return namePattern.match(toQString(path.filename().string())).hasMatch() && file.open(QIODevice::ReadOnly) &&
           file.read(20).startsWith("{\n  \"format\": ");
}

std::vector<Path> listRecoveryCopies(const std::string& windowId, std::size_t firstIndex = 0) {
    std::vector<Path> copies;
    for (std::size_t index = firstIndex; isRecoveryCopy(getRecoveryCopyPath(windowId, index)); ++index)
        copies.push_back(getRecoveryCopyPath(windowId, index));
    return copies;
}

} // namespace

RecoveryManager::RecoveryManager(Document& document)
    : document_(document), windowId_(QUuid::createUuid().toString(QUuid::Id128).toStdString()),
      lock_(getRecoveryLockPath(windowId_)) {
    timer_.setSingleShot(true);
    timer_.setInterval(400);
    connect(&document, &Document::changed, this, [this] {
        if (!timer_.isActive())
            timer_.start();
    });
    connect(&timer_, &QTimer::timeout, this, &RecoveryManager::scheduleRecoveryWrite);
}

RecoveryManager::~RecoveryManager() {
    writer_.reset();
    removeCopies(listRecoveryCopies(windowId_));
    removeCopies(recovered_);
}

void RecoveryManager::scheduleRecoveryWrite() {
    std::vector<Lesson> unsaved = document_.getHiddenLessons();
    if (document_.isModified())
        unsaved.push_back(document_.lesson().getStepsToSave());
    const auto task = [this, unsaved, superseded = recovered_] {
        try {
            writeCopies(unsaved);
            removeCopies(superseded);
        } catch (const std::exception& error) {
            qWarning("Cannot write the recovery files of %zu unsaved lessons: %s", unsaved.size(), error.what());
        }
    };
    writer_->submitTask(task, EditMode::Discrete);
}

void RecoveryManager::writeCopies(const std::vector<Lesson>& studies) {
    std::filesystem::create_directories(getRecoveryDirectory());
    if (!lock_.isLocked() && !lock_.tryLock())
        throw std::runtime_error(formatText("cannot acquire the lock file {} (QLockFile::LockError {})",
                                            getRecoveryLockPath(windowId_).toStdString(), int(lock_.error())));
    const std::vector<Lesson> previous = std::exchange(written_, {});
    for (std::size_t index = 0; index < studies.size(); ++index)
        if (index >= previous.size() || previous[index] != studies[index])
            writeLesson(studies[index], getRecoveryCopyPath(windowId_, index));
    removeCopies(listRecoveryCopies(windowId_, studies.size()));
    written_ = studies;
}

std::vector<Path> RecoveryManager::findOrphanedCopies() {
    for (const QFileInfo& copy :
         QDir(toQString(getRecoveryDirectory().string())).entryInfoList({"*.json"}, QDir::Files, QDir::Time)) {
        const std::string windowId = copy.baseName().toStdString();
        QLockFile lock(getRecoveryLockPath(windowId));
        lock.setStaleLockTime(0); // A lock is stale only if its process has exited, regardless of age.
        if (std::vector<Path> copies = listRecoveryCopies(windowId); !copies.empty() && lock.tryLock())
            return copies;
    }
    return {};
}

void RecoveryManager::recoverCopies(const std::vector<Path>& copies) {
    std::vector<Lesson> studies;
    studies.reserve(copies.size());
    for (const Path& copy : copies) {
        studies.push_back(readLesson(copy));
        for (const Study& step : studies.back())
            checkPanels(step, copy.string());
    }
    for (Lesson& lesson : studies)
        document_.openLesson(std::move(lesson), {}, true);
    recovered_.insert(recovered_.end(), copies.begin(), copies.end());
}

void RecoveryManager::removeCopies(const std::vector<Path>& copies) {
    for (const Path& copy : copies)
        QFile::remove(copy);
}

} // namespace gac
