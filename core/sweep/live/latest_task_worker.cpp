#include "core/sweep/live/latest_task_worker.h"

#include "core/base/error.h"
#include "core/platform/thread_pool.h"

namespace gac {

LatestTaskWorker::LatestTaskWorker(int threadCount, Clock::duration protectionTimeout)
    : threadCount_(threadCount), protectionTimeout_(protectionTimeout),
      thread_([this](const std::stop_token& shutdownToken) { processTasks(shutdownToken); }) {}

LatestTaskWorker::~LatestTaskWorker() {
    cancel();
}

void LatestTaskWorker::submitTask(Task task, EditMode editMode) {
    const std::scoped_lock lock(mutex_);
    pendingTask_ = std::move(task);
    if (editMode == EditMode::Discrete || Clock::now() >= protectionDeadline_)
        stopSource_.request_stop();
    taskAvailable_.notify_one();
}

void LatestTaskWorker::cancelIfSuperseded() {
    const std::scoped_lock lock(mutex_);
    if (pendingTask_)
        stopSource_.request_stop();
}

void LatestTaskWorker::cancel() {
    const std::scoped_lock lock(mutex_);
    pendingTask_ = nullptr;
    stopSource_.request_stop();
}

void LatestTaskWorker::endDragProtection() {
    {
        const std::scoped_lock lock(mutex_);
        protectionDeadline_ = {};
    }
    cancelIfSuperseded();
}

bool LatestTaskWorker::isBusy() const {
    const std::scoped_lock lock(mutex_);
    return isRunning_ || pendingTask_;
}

void LatestTaskWorker::processTasks(const std::stop_token& shutdownToken) {
    ThreadPoolScope scope({}, threadCount_, ThreadPoolScope::Priority::Background);
    std::unique_lock lock(mutex_);
    while (taskAvailable_.wait(lock, shutdownToken, [this] { return pendingTask_ != nullptr; })) {
        Task task = std::exchange(pendingTask_, nullptr);
        isRunning_ = true;
        protectionDeadline_ = Clock::now() + protectionTimeout_;
        stopSource_ = {};
        scope.setStopToken(stopSource_.get_token());
        lock.unlock();
        try {
            task();
        } catch (const CancelledError&) { // NOLINT(bugprone-empty-catch): a newer task superseded this task.
        }
        task = nullptr;
        lock.lock();
        isRunning_ = false;
    }
}

} // namespace gac
