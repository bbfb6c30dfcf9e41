#pragma once

#include "core/platform/system.h"

#include <stop_token>

namespace gac {

/// Installs a stop token and a thread pool for the calling thread until the scope ends.
/// Numerical code accesses the token and the pool through the free functions in this header.
/// Worker threads start when a parallelFor() loop first needs them, and sleep between loops.
class ThreadPoolScope {
public:
    /// The thread priority. Background threads run at a lower priority than the GUI thread.
    enum class Priority { Normal, Background };

    ThreadPoolScope(std::stop_token stopToken, int threadCount, Priority priority = Priority::Normal);
    ~ThreadPoolScope();

    // setStopToken() and getStartedWorkerCount() must not be called while a parallelFor() loop is running.
    void setStopToken(std::stop_token stopToken);

    int getStartedWorkerCount() const;

    class Pool;

private:
    std::unique_ptr<Pool> pool_;
    Pool* outerPool_;
    FlushToZeroGuard flushToZero_;
};

/// Returns the current scope's stop token. Outside a ThreadPoolScope, returns a token with no stop state.
std::stop_token getCurrentStopToken();

/// Throws CancelledError if a stop has been requested on the current scope's stop token. The check costs one atomic
/// load.
void throwIfCancelled();

/// Calls body(0) … body(count − 1), using the current scope's idle threads. Calls may be nested.
/// The first exception stops the loop, and is rethrown after all running iterations have finished.
void parallelFor(Index count, const std::function<void(Index)>& body);

/// Returns the current scope's thread count, or 1 outside a scope.
Index getScopeThreadCount();

/// Returns the number of threads that could currently join a parallelFor() loop. The count varies between calls, so use
/// it only to partition a loop whose result does not depend on the partition.
Index getIdleThreadCount();

/// Runs the uninterruptible `function` on a separate thread, waits for it and rethrows its exception. On cancellation,
/// throws CancelledError immediately while `function` continues detached, so `function` must own its data.
void runCancellable(std::function<void()> function);

} // namespace gac
