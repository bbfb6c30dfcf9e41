#pragma once

// This header declares the functions that have separate implementations for Linux, macOS and Windows.

#include "core/base/types.h"

namespace gac {

/// Configures the allocator and the console. Every executable must call this function first.
void initializeProcess();

/// Returns the directory that contains the running executable.
Path getExecutableDirectory();

/// Replaces this process by `program`, which inherits the arguments `argv` and the standard streams, receives Ctrl-C
/// and determines the exit status. `program` has no ".exe" suffix.
[[noreturn]] void execProgram(const Path& program, char** argv);

/// Returns the number of processors in this process's CPU affinity mask.
int getAllowedProcessorCount();

double getPhysicalMemoryBytes();

/// Returns the bytes remaining under the process's `ulimit` limits, or the job object's memory limit on Windows.
/// Returns infinity if there is no limit.
double getProcessMemoryLimit();

/// Requests large pages for the `bytes` newly allocated bytes at `memory`, to avoid one page fault per 4 kB. Has an
/// effect only on Linux, and only if `bytes` is at least 4 MB.
void preferLargePages(void* memory, std::size_t bytes);

/// Lowers the calling thread's priority below that of the GUI thread.
void lowerThreadPriority();

/// Flushes subnormal numbers to zero on the calling thread for the lifetime of this object. Exponentially decaying
/// kernel entries and momentum terms produce subnormals, whose arithmetic bypasses the processor's fast path.
class FlushToZeroGuard {
public:
    FlushToZeroGuard();
    ~FlushToZeroGuard();
    FlushToZeroGuard(const FlushToZeroGuard&) = delete;
    FlushToZeroGuard& operator=(const FlushToZeroGuard&) = delete;

private:
    std::uint64_t previousMode_;
};

/// Returns whether standard error is a terminal that supports ANSI escape sequences.
bool isStderrTerminal();

/// Displays `message` in a message box if the process has no standard error handle, as when Windows Explorer starts it.
void showErrorBoxIfNoStderr(const std::string& message);

/// Returns whether a display is available for opening windows.
bool hasDesktop();

/// Returns the Qt platform plugin that renders text without a display.
const char* getHeadlessQtPlatform();

/// The path that denotes standard output, even on systems where this path does not exist.
inline constexpr std::string_view standardOutputPath = "/dev/fd/1";

/// Returns the (device, inode) pair that identifies the file or pipe at `path`. Returns nullopt for a terminal or a
/// nonexistent path.
std::optional<std::pair<std::uint64_t, std::uint64_t>> getFileIdentity(const Path& path);

/// Reads the named pipe `pipe` to its end, passing each chunk to `onData`. While no data is available, calls `onData`
/// with an empty chunk every 20 ms, so that the callback can cancel by throwing.
void readPipe(const Path& pipe, const std::function<void(std::string_view)>& onData);

} // namespace gac
