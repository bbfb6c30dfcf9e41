#include "core/platform/resource_limits.h"

#include "core/base/text.h"
#include "core/platform/system.h"
#include "core/platform/thread_pool.h"

#include <atomic>
#include <fstream>
#include <thread>

namespace gac {
namespace {

using std::filesystem::path;

std::atomic<double> reservedDataBytes = 0;
std::atomic<long long> reservedFitBytes = 0;

/// Returns the number at `fieldIndex` in `file`. Returns infinity (no limit) if `file` is missing or the field is "max"
/// or −1.
double readLimitFile(const path& file, int fieldIndex = 0) {
    std::ifstream stream(file);
    double value = 0;
    for (int i = 0; i <= fieldIndex; ++i)
        if (!(stream >> value))
            return HUGE_VAL;
    return value > 0 ? value : HUGE_VAL;
}

void applyCgroupLimits(CgroupLimits& limits, const path& groupDirectory) {
    for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"})
        limits.bytes = std::min(limits.bytes, readLimitFile(groupDirectory / file));
    const double quota =
        std::min(readLimitFile(groupDirectory / "cpu.max"), readLimitFile(groupDirectory / "cpu.cfs_quota_us"));
    if (quota == HUGE_VAL)
        return;
    const double period =
        std::min(readLimitFile(groupDirectory / "cpu.max", 1), readLimitFile(groupDirectory / "cpu.cfs_period_us"));
    limits.processorCount = std::min(limits.processorCount, quota / period);
}

const CgroupLimits& getProcessCgroupLimits() {
    static const CgroupLimits limits = readCgroupLimits();
    return limits;
}

double getInitialFreeAddressSpace() {
    // Cache the limit on the first call, before loaded data increases the process's memory usage.
    static const double bytes = getProcessMemoryLimit();
    return bytes;
}

} // namespace

CgroupLimits readCgroupLimits(const path& root) {
    CgroupLimits limits;
    std::ifstream memberships(root / "proc/self/cgroup");
    for (std::string line; std::getline(memberships, line);) { // Each line is NUMBER:CONTROLLERS:PATH.
        const std::size_t controllersStart = line.find(':') + 1, controllersEnd = line.find(':', controllersStart);
        const std::string controllers = line.substr(controllersStart, controllersEnd - controllersStart);
        const auto names = splitString(controllers, ',');
        if (!names.empty() && std::ranges::count(names, "memory") + std::ranges::count(names, "cpu") == 0)
            continue;
        path groupDirectory = root / "sys/fs/cgroup" / controllers;
        applyCgroupLimits(limits, groupDirectory);
        for (const path& component : path(line.substr(controllersEnd + 1)).relative_path())
            applyCgroupLimits(limits, groupDirectory /= component);
    }
    return limits;
}

int getAvailableThreadCount() {
    constexpr double addressSpacePerThread = 512e6; // Each thread reserves 72 MB for its stack and heap arena.
    const double maxThreadCount =
        std::min({double(getAllowedProcessorCount()), std::ceil(getProcessCgroupLimits().processorCount),
                  getInitialFreeAddressSpace() / addressSpacePerThread});
    return std::max(1, int(maxThreadCount));
}

double getAvailableBytes() {
    static const double physicalBytes = getPhysicalMemoryBytes();
    return std::min({physicalBytes, getProcessCgroupLimits().bytes, getInitialFreeAddressSpace()});
}

double getUsableBytes() {
    return 0.8 * getAvailableBytes();
}

double getFreeBytes() {
    return std::max(getUsableBytes() - reservedDataBytes, 0.0);
}

MemoryReservation::MemoryReservation(double bytes) : bytes_(bytes) {
    reservedDataBytes += bytes_;
}

MemoryReservation::~MemoryReservation() {
    reservedDataBytes -= bytes_;
}

FitMemoryReservation::FitMemoryReservation(double bytes) : bytes_(std::llround(bytes)) {
    for (long long otherBytes = reservedFitBytes;; otherBytes = reservedFitBytes) {
        const bool canReserve = otherBytes == 0 || double(otherBytes + bytes_) <= getFreeBytes();
        if (canReserve && reservedFitBytes.compare_exchange_strong(otherBytes, otherBytes + bytes_))
            return;
        throwIfCancelled();
        std::this_thread::sleep_for(std::chrono::milliseconds(canReserve ? 0 : 10));
    }
}

FitMemoryReservation::~FitMemoryReservation() {
    reservedFitBytes -= bytes_;
}

} // namespace gac
