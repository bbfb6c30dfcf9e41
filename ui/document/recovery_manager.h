#pragma once

#include "ui/document/document.h"

#include <QLockFile>
#include <QTimer>

namespace gac {

/// Writes a recovery file for each unsaved lesson, open or hidden, and deletes the files on destruction. Each window
/// holds a lock file, so recovery files without a live lock belong to a crashed process.
class RecoveryManager : public QObject {
public:
    explicit RecoveryManager(Document& document);
    ~RecoveryManager() override;

    /// Returns the paths of the recovery copies of the most recently crashed window, oldest first.
    static std::vector<Path> findOrphanedCopies();

    /// Opens `copies` in the document. The files are removed only after this window has written replacements.
    void recoverCopies(const std::vector<Path>& copies);
    static void removeCopies(const std::vector<Path>& copies);

private:
    void writeCopies(const std::vector<Lesson>& studies);
    void scheduleRecoveryWrite();

    Document& document_;
    std::string windowId_;
    QLockFile lock_;
    QTimer timer_;
    std::vector<Path> recovered_;
    /// The lessons that were last written to disk. Only the writer thread accesses `written_` and `lock_`.
    std::vector<Lesson> written_;
    std::unique_ptr<LatestTaskWorker> writer_ = std::make_unique<LatestTaskWorker>(1);
};

} // namespace gac
