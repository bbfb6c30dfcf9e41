#include "ui/common/background_task_runner.h"

#include "core/base/error.h"

#include <QPointer>
#include <utility>

namespace gac {

BackgroundTaskRunner::BackgroundTaskRunner() {
    pollTimer_.setInterval(10);
    connect(&pollTimer_, &QTimer::timeout, this, &BackgroundTaskRunner::runPendingCallbacks);
}

void BackgroundTaskRunner::startTask(std::function<void(const PostFunction&)> task,
                                     const std::function<void(const Diagnostic&)>& onFailure) {
    cancel();
    const PostFunction postCallback = [this, taskId = taskId_](std::function<void()> callback) {
        const std::scoped_lock lock(mutex_);
        if (taskId == taskId_)
            callbacks_.push_back(std::move(callback));
    };
    const auto runTask = [task = std::move(task), postCallback, onFailure] {
        try {
            task(postCallback);
        } catch (const std::exception& exception) {
            postCallback([onFailure, error = getDiagnostic(exception)] { onFailure(error); });
        }
    };
    worker_.submitTask(runTask, EditMode::Discrete);
    pollTimer_.start();
}

void BackgroundTaskRunner::cancel() {
    worker_.cancel();
    const std::scoped_lock lock(mutex_);
    ++taskId_;
    callbacks_.clear();
}

std::function<void()> BackgroundTaskRunner::takeCallback() {
    const std::scoped_lock lock(mutex_);
    if (callbacks_.empty())
        return nullptr;
    std::function<void()> callback = std::move(callbacks_.front());
    callbacks_.pop_front();
    return callback;
}

void BackgroundTaskRunner::runPendingCallbacks() {
    if (!worker_.isBusy())
        pollTimer_.stop();
    // `self` detects deletion of this runner, which can occur while a callback runs a modal dialog.
    for (const QPointer self(this); self;) {
        const std::function<void()> callback = takeCallback();
        if (!callback)
            return;
        callback();
    }
}

} // namespace gac
