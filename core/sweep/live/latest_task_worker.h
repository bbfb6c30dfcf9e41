#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace gac {

/// The kind of user input that caused an edit.
enum class EditMode {
    Drag,     ///< An intermediate edit during a mouse drag. It does not cancel a task that has drag protection.
    Discrete, ///< A final edit, such as a click. It cancels all earlier tasks.
};

/// A low-priority worker thread with at most one running and one pending task. A new task replaces the pending task.
///
/// Canceling on every mouse move, or debouncing, would display no results during a drag. EditMode::Drag therefore does
/// not cancel a task until the task calls endDragProtection() after publishing a result.
class LatestTaskWorker {
public:
    using Task = std::function<void()>;
    using Clock = std::chrono::steady_clock;

    /// A task's drag protection expires after `protectionTimeout`, even without a call to endDragProtection().
    explicit LatestTaskWorker(int threadCount, Clock::duration protectionTimeout = std::chrono::hours(1));
    ~LatestTaskWorker();

    /// Schedules `task`, which runs in a ThreadPoolScope. The only exception that `task` may throw is the cancellation
    /// exception.
    void submitTask(Task task, EditMode editMode);

    /// Cancels the running task if another task is pending. Called when a drag ends.
    void cancelIfSuperseded();
    /// Cancels the running task and discards the pending task.
    void cancel();
    /// Allows drag edits to cancel the running task, and cancels it immediately if another task is pending.
    void endDragProtection();
    bool isBusy() const;

private:
    void processTasks(const std::stop_token& shutdownToken);

    int threadCount_;
    Clock::duration protectionTimeout_;
    mutable std::mutex mutex_;
    std::condition_variable_any taskAvailable_;
    Task pendingTask_;
    bool isRunning_ = false;
    Clock::time_point protectionDeadline_;
    std::stop_source stopSource_;
    std::jthread thread_;
};

} // namespace gac
