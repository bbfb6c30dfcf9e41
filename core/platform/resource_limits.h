#pragma once

#include "core/base/types.h"

namespace gac {

/// Returns the number of threads that this process can use, given its CPU affinity, cgroup quota and address space
/// limit.
int getAvailableThreadCount();

/// Returns the minimum of the physical memory, the cgroup memory limit and the process memory limit, in bytes.
double getAvailableBytes();

/// Returns 80% of getAvailableBytes(). The other 20% is reserved for the executable and for allocations that exceed
/// their estimates.
double getUsableBytes();

/// Returns getUsableBytes() minus the size of all MemoryReservation objects, or 0 if the reservations exceed it.
double getFreeBytes();

struct CgroupLimits {
    double bytes = HUGE_VAL, processorCount = HUGE_VAL;
};

/// Returns the minimum memory and CPU limits of this process's cgroups (v1 or v2) and their ancestors, reading /proc
/// and /sys under `root`. Slurm and systemd set limits on an ancestor of the process's cgroup.
CgroupLimits readCgroupLimits(const Path& root = "/");

/// Subtracts `bytes`, the size of a dataset or ResultTable, from getFreeBytes() for the lifetime of this object.
class MemoryReservation {
public:
    explicit MemoryReservation(double bytes);
    ~MemoryReservation();
    MemoryReservation(const MemoryReservation&) = delete;
    MemoryReservation& operator=(const MemoryReservation&) = delete;

    double bytes() const { return bytes_; }

private:
    double bytes_;
};

/// Reserves `bytes` of memory for running fits. The constructor blocks until the sum of `bytes` and all other
/// FitMemoryReservation objects is at most getFreeBytes(), or until no other FitMemoryReservation exists.
class FitMemoryReservation {
public:
    explicit FitMemoryReservation(double bytes);
    ~FitMemoryReservation();
    FitMemoryReservation(const FitMemoryReservation&) = delete;
    FitMemoryReservation& operator=(const FitMemoryReservation&) = delete;

private:
    long long bytes_;
};

} // namespace gac
