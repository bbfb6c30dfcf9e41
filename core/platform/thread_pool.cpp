#include "core/platform/thread_pool.h"

#include "core/base/error.h"

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

namespace gac {

/// The state of one parallelFor() call, stored on the calling thread's stack.
struct ParallelLoop {
    const std::function<void(Index)>& body;
    Index count;
    const ParallelLoop* outerLoop; ///< The enclosing loop, or null.
    std::atomic<Index> nextIndex = 0;
    std::atomic_flag failed;
    std::exception_ptr exception;
    int workerCount = 0; ///< The number of other threads that run this loop; guarded by the pool's mutex.

    bool isNestedIn(const ParallelLoop* other) const {
        return outerLoop == other || (outerLoop && outerLoop->isNestedIn(other));
    }
    void runIterations();
};

namespace {

thread_local ThreadPoolScope::Pool* currentPool = nullptr;
thread_local const ParallelLoop* currentLoop = nullptr;

} // namespace

void ParallelLoop::runIterations() {
    const ParallelLoop* const previousLoop = std::exchange(currentLoop, this);
    try {
        for (Index i = nextIndex++; i < count; i = nextIndex++) {
            throwIfCancelled();
            body(i);
        }
    } catch (...) {
        nextIndex = count;
        if (!failed.test_and_set())
            exception = std::current_exception();
    }
    currentLoop = previousLoop;
}

class ThreadPoolScope::Pool {
public:
    Pool(std::stop_token stopToken, int threadCount, Priority priority)
        : stopToken(std::move(stopToken)), threadCount(threadCount), priority_(priority),
          unstartedWorkerCount_(threadCount - 1) {
        applyPriority();
    }

    void runLoop(ParallelLoop& loop) {
        std::unique_lock lock(mutex_);
        activeLoops_.push_back(&loop);
        startWorkers(loop.count - 1);
        ++changeCount_;
        lock.unlock();
        changed_.notify_all();
        loop.runIterations();
        lock.lock();
        std::erase(activeLoops_, &loop);
        // Join only loops nested in `loop`, because an unrelated loop could block this thread after `loop` has
        // finished.
        while (loop.workerCount > 0)
            if (!joinNestedLoop(&loop, lock))
                waitForChange(lock, {});
    }

    int getStartedWorkerCount() const { return int(workers_.size()); }
    Index getIdleThreadCount() const { return waitingThreadCount_ + unstartedWorkerCount_; }

    std::stop_token stopToken;
    const int threadCount;

private:
    void applyPriority() const {
        if (priority_ == Priority::Background)
            lowerThreadPriority();
    }

    void startWorkers(Index requestedCount) {
        try {
            for (Index availableCount = idleWorkerCount_; availableCount < requestedCount && unstartedWorkerCount_ > 0;
                 ++availableCount, --unstartedWorkerCount_)
                workers_.emplace_back([this](const std::stop_token& shutdownToken) { runWorker(shutdownToken); });
        } catch (const std::system_error&) { // Thread creation failed; continue with the existing `workers_`.
            unstartedWorkerCount_ = 0;
        }
    }

    void runWorker(const std::stop_token& shutdownToken) {
        currentPool = this;
        applyPriority();
        const FlushToZeroGuard flushToZero;
        std::unique_lock lock(mutex_);
        while (!shutdownToken.stop_requested()) {
            if (joinNestedLoop(nullptr, lock))
                continue;
            ++idleWorkerCount_;
            waitForChange(lock, shutdownToken);
            --idleWorkerCount_;
        }
    }

    /// Waits until `changeCount_` changes or a stop is requested on `shutdownToken`. Spins for 200 µs before blocking
    /// on `changed_`, because the wake-up latency of a thread can exceed the duration of a parallelFor() loop.
    void waitForChange(std::unique_lock<std::mutex>& lock, const std::stop_token& shutdownToken) {
        const auto spinDeadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
        const auto hasChanged = [this, lastChangeCount = changeCount_.load()] {
            return changeCount_ != lastChangeCount;
        };
        ++waitingThreadCount_;
        lock.unlock();
        while (!(hasChanged() && lock.try_lock()) && std::chrono::steady_clock::now() < spinDeadline)
            std::this_thread::yield();
        if (!lock)
            lock.lock();
        changed_.wait(lock, shutdownToken, hasChanged);
        --waitingThreadCount_;
    }

    /// Runs iterations of the oldest active loop nested in `outerLoop`, or of any active loop if `outerLoop` is null.
    /// Returns false if there is no such loop.
    bool joinNestedLoop(const ParallelLoop* outerLoop, std::unique_lock<std::mutex>& lock) {
        const auto found =
            std::ranges::find_if(activeLoops_, [&](const ParallelLoop* loop) { return loop->isNestedIn(outerLoop); });
        if (found == activeLoops_.end())
            return false;
        ParallelLoop& loop = **found;
        ++loop.workerCount;
        lock.unlock();
        loop.runIterations();
        lock.lock();
        std::erase(activeLoops_, &loop);
        if (--loop.workerCount == 0) {
            ++changeCount_;
            changed_.notify_all();
        }
        return true;
    }

    const Priority priority_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::vector<ParallelLoop*> activeLoops_; ///< The loops that may have iterations remaining.
    Index idleWorkerCount_ = 0;              ///< The number of workers that are waiting in runWorker().
    std::atomic<Index> unstartedWorkerCount_, waitingThreadCount_ = 0;
    std::atomic<std::uint64_t> changeCount_ = 0; ///< Incremented when a loop starts or its `workerCount` drops to 0.
    std::vector<std::jthread> workers_;
};

ThreadPoolScope::ThreadPoolScope(std::stop_token stopToken, int threadCount, Priority priority)
    : pool_(std::make_unique<Pool>(std::move(stopToken), threadCount, priority)),
      outerPool_(std::exchange(currentPool, pool_.get())) {}

ThreadPoolScope::~ThreadPoolScope() {
    currentPool = outerPool_;
}

void ThreadPoolScope::setStopToken(std::stop_token stopToken) {
    pool_->stopToken = std::move(stopToken);
}

int ThreadPoolScope::getStartedWorkerCount() const {
    return pool_->getStartedWorkerCount();
}

std::stop_token getCurrentStopToken() {
    return currentPool ? currentPool->stopToken : std::stop_token();
}

Index getScopeThreadCount() {
    return currentPool ? currentPool->threadCount : 1;
}

Index getIdleThreadCount() {
    return currentPool ? currentPool->getIdleThreadCount() : 0;
}

void throwIfCancelled() {
    if (currentPool && currentPool->stopToken.stop_requested())
        throw CancelledError();
}

void parallelFor(Index count, const std::function<void(Index)>& body) {
    ParallelLoop loop{body, count, currentLoop};
    if (currentPool && count > 1)
        currentPool->runLoop(loop);
    else
        loop.runIterations();
    if (loop.exception)
        std::rethrow_exception(loop.exception);
}

void runCancellable(std::function<void()> function) {
    std::packaged_task<void()> task([function = std::move(function)] {
        const FlushToZeroGuard flushToZero;
        function();
    });
    std::future<void> completion = task.get_future();
    std::thread(std::move(task)).detach();
    while (completion.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready)
        throwIfCancelled();
    completion.get();
}

} // namespace gac
