#pragma once

#include "core/sweep/result_table.h"

#include <chrono>
#include <thread>

namespace gac {

/// A predicate that selects trials of the table at `tableIndex`. A null filter selects all trials.
using TrialFilter = std::function<bool(std::size_t tableIndex, TrialIndex)>;

/// Returns an empty result table for each experiment. Throws InputError unless all tables fit in memory together.
ResultTables planStudy(const std::vector<Experiment>& experiments, SourceCache& sources);

/// Computes the unfinished trials that `filter` selects, in seed order, on the threads of the current ThreadPoolScope.
/// The results do not depend on the thread count, on `filter`, or on which trials were already done.
void runTrials(const ResultTables& tables, const TrialFilter& filter = {});

/// One of `count` disjoint subsets of the trials. `index` is 1-based. For each seed, all points of a
/// `SweepPlan::chains` entry belong to the same shard.
struct Shard {
    int index = 1, count = 1;
};

/// Parses `shardSpec`, such as "2/3". Returns nullopt unless it is "I/N" with integers 1 <= I <= N <= 1e6.
std::optional<Shard> parseShard(std::string_view shardSpec);

TrialFilter makeShardFilter(const ResultTables& tables, Shard shard);

/// Estimates the finished fraction of a sweep, weighted by estimated cost, and extrapolates the remaining time.
class ProgressMeter {
public:
    struct Progress {
        double fraction = 0;
        std::optional<double> remainingSeconds;
    };

    ProgressMeter(ResultTables tables, TrialFilter filter);
    Progress getProgress() const;

private:
    double computeDoneFraction() const;

    ResultTables tables_;
    TrialFilter filter_;
    double initialFraction_;
    std::chrono::steady_clock::time_point startTime_ = std::chrono::steady_clock::now();
};

/// Returns a thread that calls `callback` periodically until the thread object is destroyed. Each delay is `period`
/// plus 10 times the duration of the previous call.
std::jthread startPeriodicTimer(std::chrono::milliseconds period, std::function<void()> callback);

} // namespace gac
