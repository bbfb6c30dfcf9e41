#include "core/platform/system.h"

#include "core/base/error.h"

#include <cstdio>
#include <fcntl.h>
#include <fstream>
#include <thread>
#include <unistd.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#endif
#ifdef __APPLE__
#include <mach-o/dyld.h>
#include <pthread/qos.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace gac {
namespace {

#if defined(__x86_64__)
constexpr std::uint64_t flushToZeroBits = 0x8040;
std::uint64_t getFloatMode() {
    return __builtin_ia32_stmxcsr();
}
void setFloatMode(std::uint64_t mode) {
    __builtin_ia32_ldmxcsr(unsigned(mode));
}
#elif defined(__aarch64__)
constexpr std::uint64_t flushToZeroBits = 1 << 24;
std::uint64_t getFloatMode() {
    std::uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}
void setFloatMode(std::uint64_t mode) {
    asm volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}
#else
#error GAC Explorer requires x86-64 or 64-bit Arm
#endif

bool isEnvironmentVariableSet(const char* variable) {
    const char* const value = std::getenv(variable);
    return value && *value != 0;
}

[[noreturn]] void throwStartError(const Path& program, std::error_code error) {
    throw std::system_error(error, "the executable " + program.string() + " could not be started");
}

} // namespace

FlushToZeroGuard::FlushToZeroGuard() : previousMode_(getFloatMode()) {
    setFloatMode(previousMode_ | flushToZeroBits);
}

FlushToZeroGuard::~FlushToZeroGuard() {
    setFloatMode(previousMode_);
}

#ifdef _WIN32

// The application manifest sets the encoding of arguments and narrow file names to UTF-8.
extern "C" {
int _dowildcard = -1; // Makes MinGW expand wildcards such as part*.csv, which Windows shells do not expand.
}

namespace {

JOBOBJECT_EXTENDED_LIMIT_INFORMATION getProcessJobLimits() {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation, &limits, sizeof limits, nullptr);
    return limits;
}

void redirectToConsoleIfClosed(std::FILE* stream, int descriptor, DWORD standardHandle) {
    if (GetFileType(HANDLE(_get_osfhandle(descriptor))) != FILE_TYPE_UNKNOWN || !std::freopen("CONOUT$", "w+", stream))
        return;
    std::setvbuf(stream, nullptr, _IONBF, 0);
    _dup2(_fileno(stream), descriptor);
    SetStdHandle(standardHandle, HANDLE(_get_osfhandle(descriptor)));
}

} // namespace

void initializeProcess() {
    if (AttachConsole(ATTACH_PARENT_PROCESS)) { // The GUI executable starts without a console, even for --plot.
        redirectToConsoleIfClosed(stdout, STDOUT_FILENO, STD_OUTPUT_HANDLE);
        redirectToConsoleIfClosed(stderr, STDERR_FILENO, STD_ERROR_HANDLE);
    }
    static const UINT originalCodePage = GetConsoleOutputCP();
    if (originalCodePage != CP_UTF8 && SetConsoleOutputCP(CP_UTF8))
        std::atexit([] { SetConsoleOutputCP(originalCodePage); });
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
        _setmode(stream, _O_BINARY);
    if (!isEnvironmentVariableSet("QT_QPA_PLATFORM")) // Image export in the GUI also requires this Qt platform plugin.
        _putenv_s("QT_QPA_PLATFORM", getHeadlessQtPlatform());
}

Path getExecutableDirectory() {
    std::wstring name(32768, L'\0');
    name.resize(GetModuleFileNameW(nullptr, name.data(), DWORD(name.size())));
    return Path(name).parent_path();
}

// Windows has no exec(), so the parent waits for a child process. The job object `job` terminates the child if the
// parent is killed, and applies the parent's memory limit to the child.
void execProgram(const Path& program, char**) {
    const HANDLE job = CreateJobObjectW(nullptr, nullptr);
    auto limits = getProcessJobLimits();
    limits.BasicLimitInformation.LimitFlags &= JOB_OBJECT_LIMIT_PROCESS_MEMORY | JOB_OBJECT_LIMIT_JOB_MEMORY;
    limits.BasicLimitInformation.LimitFlags |=
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);

    STARTUPINFOW startupInfo{.cb = sizeof startupInfo,
                             .dwFlags = STARTF_USESTDHANDLES,
                             .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                             .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                             .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION child{};
    if (!CreateProcessW((program.native() + L".exe").c_str(), GetCommandLineW(), nullptr, nullptr, TRUE,
                        CREATE_SUSPENDED, nullptr, nullptr, &startupInfo, &child))
        throwStartError(program, {int(GetLastError()), std::system_category()});
    AssignProcessToJobObject(job, child.hProcess);
    SetConsoleCtrlHandler([](DWORD) { return TRUE; }, TRUE); // The child also receives Ctrl-C and handles it.
    ResumeThread(child.hThread);
    WaitForSingleObject(child.hProcess, INFINITE);
    DWORD exitCode = 1;
    GetExitCodeProcess(child.hProcess, &exitCode);
    std::exit(int(exitCode));
}

int getAllowedProcessorCount() {
    return int(std::thread::hardware_concurrency()); // MinGW's implementation respects the CPU affinity.
}

double getPhysicalMemoryBytes() {
    MEMORYSTATUSEX memory{.dwLength = sizeof memory};
    GlobalMemoryStatusEx(&memory);
    return double(memory.ullTotalPhys);
}

double getProcessMemoryLimit() {
    const auto limits = getProcessJobLimits();
    const DWORD limitFlags = limits.BasicLimitInformation.LimitFlags;
    return std::min(limitFlags & JOB_OBJECT_LIMIT_PROCESS_MEMORY ? double(limits.ProcessMemoryLimit) : HUGE_VAL,
                    limitFlags & JOB_OBJECT_LIMIT_JOB_MEMORY ? double(limits.JobMemoryLimit) : HUGE_VAL);
}

// On Windows, large pages require SeLockMemoryPrivilege, which is not granted by default.
void preferLargePages(void*, std::size_t) {}

void lowerThreadPriority() {
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL);
}

bool isStderrTerminal() {
    const HANDLE stderrHandle = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode = 0;
    return GetConsoleMode(stderrHandle, &mode) &&
           SetConsoleMode(stderrHandle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void showErrorBoxIfNoStderr(const std::string& message) {
    if (GetFileType(GetStdHandle(STD_ERROR_HANDLE)) == FILE_TYPE_UNKNOWN)
        MessageBoxA(nullptr, message.c_str(), "GAC Explorer", MB_ICONERROR);
}

bool hasDesktop() {
    return true;
}

const char* getHeadlessQtPlatform() {
    // On Windows, "offscreen" finds no system fonts, and DirectWrite cannot embed application fonts in a PDF.
    return "windows:fontengine=freetype";
}

std::optional<std::pair<std::uint64_t, std::uint64_t>> getFileIdentity(const Path& path) {
    const bool isOutput = path == standardOutputPath;
    const HANDLE file = isOutput ? GetStdHandle(STD_OUTPUT_HANDLE)
                                 : CreateFileW(path.c_str(), 0, 0, nullptr, OPEN_EXISTING, 0, nullptr);
    BY_HANDLE_FILE_INFORMATION fileInfo{};
    const bool hasIdentity = GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &fileInfo);
    if (!isOutput)
        CloseHandle(file);
    if (!hasIdentity)
        return std::nullopt;
    return std::pair{fileInfo.dwVolumeSerialNumber,
                     std::uint64_t(fileInfo.nFileIndexHigh) << 32 | fileInfo.nFileIndexLow};
}

void readPipe(const Path& pipe, const std::function<void(std::string_view)>&) {
    throw InputError(DiagnosticCode::UnreadableFile,
                     pipe.string() + ": reading from a pipe is not supported on Windows");
}

#else

void initializeProcess() {
#ifdef __GLIBC__
    // Consecutive fits free and reallocate matrices of the same size. Raise the malloc thresholds, because returning
    // that memory to the operating system between fits would cost one page fault per 4 kB.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
    mallopt(M_TOP_PAD, 64 << 20);
#endif
}

Path getExecutableDirectory() {
    std::array<char, 4096> name{"/proc/self/exe"};
#ifdef __APPLE__
    std::uint32_t bufferSize = name.size();
    _NSGetExecutablePath(name.data(), &bufferSize);
#endif
    return std::filesystem::canonical(name.data()).parent_path();
}

void execProgram(const Path& program, char** argv) {
    // Run `program` through gac-loader if it exists, because the bundled C library requires its matching dynamic
    // loader.
    StringList arguments{program};
    if (const Path loader = program.parent_path() / "gac-loader"; std::filesystem::exists(loader)) {
        arguments = {loader, "--library-path", "$ORIGIN/../lib", program};
        // Prefer X11, because the bundled libraries cannot load the system's EGL, which Qt needs to draw a title bar on
        // Wayland.
        if (isEnvironmentVariableSet("DISPLAY"))
            setenv("QT_QPA_PLATFORM", "xcb;wayland", 0);
    }
    while (*++argv)
        arguments.emplace_back(*argv);
    std::vector<char*> pointers(arguments.size() + 1);
    std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
    execv(pointers[0], pointers.data());
    throwStartError(program, {errno, std::generic_category()});
}

int getAllowedProcessorCount() {
#ifdef __linux__
    if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return int(std::thread::hardware_concurrency());
}

double getPhysicalMemoryBytes() {
    return double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGE_SIZE));
}

double getProcessMemoryLimit() {
    std::array<double, 6> pageCounts{}; // `pageCounts` remains 0 on macOS, which has no /proc.
    std::ifstream statistics("/proc/self/statm");
    for (double& count : pageCounts)
        statistics >> count;
    double remainingBytes = HUGE_VAL;
    for (const auto& [resource, usedPageCount] : {std::pair{RLIMIT_AS, pageCounts[0]}, {RLIMIT_DATA, pageCounts[5]}})
        if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
            remainingBytes = std::clamp(double(limit.rlim_cur) - usedPageCount * double(sysconf(_SC_PAGE_SIZE)), 0.0,
                                        remainingBytes);
    return remainingBytes;
}

void preferLargePages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
    constexpr std::size_t largePageBytes = 2 << 20;
    if (bytes >= 2 * largePageBytes && std::align(largePageBytes, largePageBytes, memory, bytes))
        madvise(memory, bytes / largePageBytes * largePageBytes, MADV_HUGEPAGE);
#endif
}

void lowerThreadPriority() {
#ifdef __APPLE__
    pthread_set_qos_class_self_np(QOS_CLASS_USER_INITIATED, 0); // A lower QoS class would use only efficiency cores.
#else
    setpriority(PRIO_PROCESS, id_t(gettid()), 10);
#endif
}

bool isStderrTerminal() {
    return isatty(STDERR_FILENO) != 0;
}

void showErrorBoxIfNoStderr(const std::string&) {}

bool hasDesktop() {
#ifdef __APPLE__
    return true;
#else
    return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, isEnvironmentVariableSet);
#endif
}

const char* getHeadlessQtPlatform() {
    return "offscreen";
}

std::optional<std::pair<std::uint64_t, std::uint64_t>> getFileIdentity(const Path& path) {
    struct stat fileStatus{};
    if (stat(path.c_str(), &fileStatus) != 0 || S_ISCHR(fileStatus.st_mode))
        return std::nullopt;
    return std::pair<std::uint64_t, std::uint64_t>(fileStatus.st_dev, fileStatus.st_ino);
}

void readPipe(const Path& pipe, const std::function<void(std::string_view)>& onData) {
    const auto throwReadError = [&] {
        throw InputError(DiagnosticCode::UnreadableFile,
                         pipe.string() + ": cannot read from the pipe: " + std::generic_category().message(errno));
    };
    pollfd source{open(pipe.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), POLLIN, 0};
    if (source.fd < 0)
        throwReadError();
    const std::unique_ptr<pollfd, void (*)(pollfd*)> closeGuard(&source, [](pollfd* opened) { close(opened->fd); });
    std::string buffer(1 << 16, '\0');
    for (ssize_t byteCount = -1; byteCount != 0;) {
        errno = EAGAIN;
        byteCount = poll(&source, 1, 20) > 0 ? read(source.fd, buffer.data(), buffer.size()) : -1;
        if (byteCount < 0 && errno != EAGAIN && errno != EINTR)
            throwReadError();
        onData({buffer.data(), std::size_t(std::max<ssize_t>(byteCount, 0))});
    }
}

#endif

} // namespace gac
