#pragma once

#include "core/base/diagnostic.h"
#include "core/platform/resource_limits.h"
#include "core/sweep/live/latest_task_worker.h"

#include <QTimer>
#include <deque>

namespace gac {

/// Runs a dialog's task off the GUI thread. Starting another task or destroying the runner cancels the previous task
/// and discards its pending callbacks.
///
/// The GUI thread polls for callbacks, because ThreadSanitizer cannot check a handoff through Qt's event queue.
class BackgroundTaskRunner : public QObject {
public:
    /// Queues a callback to run on the GUI thread.
    using PostFunction = std::function<void(std::function<void()>)>;

    BackgroundTaskRunner();

    /// Runs `task` on the worker thread. If `task` throws, calls `onFailure` on the GUI thread.
    void startTask(std::function<void(const PostFunction&)> task,
                   const std::function<void(const Diagnostic&)>& onFailure);
    void cancel();

private:
    void runPendingCallbacks();
    /// Removes and returns the oldest pending callback, or returns null if there is none.
    std::function<void()> takeCallback();

    std::mutex mutex_; ///< Guards `callbacks_` and `taskId_`.
    std::deque<std::function<void()>> callbacks_;
    int taskId_ = 0;
    QTimer pollTimer_;
    LatestTaskWorker worker_{getAvailableThreadCount()};
};

} // namespace gac
