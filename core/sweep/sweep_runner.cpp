#include "core/sweep/sweep_runner.h"

#include "core/base/format.h"
#include "core/sweep/trial_evaluator.h"

#include <cassert>

namespace gac {
namespace {

/// Distributes chains to workers. A worker finishes one dataset (one seed of one experiment) before it starts another,
/// because switching datasets repeats the sampling and the shared computation. Workers share a dataset only when no
/// unstarted dataset remains.
class ChainScheduler {
public:
    ChainScheduler(const ResultTables& tables, const TrialFilter& filter) : tables_(tables), filter_(filter) {
        for (const auto& table : tables)
            maxSeedCount_ = std::max(maxSeedCount_, table->seedCount());
        nextChainIndices_ = std::vector<std::atomic<unsigned>>(tables.size() * maxSeedCount_);
    }

    void runWorker(Index workerIndex) {
        try {
            TrialEvaluator evaluator;
            for (std::size_t datasetIndex = nextDatasetIndex_++; datasetIndex < nextChainIndices_.size();
                 datasetIndex = nextDatasetIndex_++)
                runChains(datasetIndex, evaluator);
            std::vector<std::size_t> unfinished;
            for (std::size_t datasetIndex = 0; datasetIndex < nextChainIndices_.size(); ++datasetIndex)
                if (nextChainIndices_[datasetIndex] < getChains(datasetIndex).size())
                    unfinished.push_back(datasetIndex);
            for (std::size_t i = 0; i < unfinished.size(); ++i)
                runChains(unfinished[(workerIndex + i) % unfinished.size()], evaluator);
        } catch (...) {
            hasFailed_ = true;
            throw;
        }
    }

private:
    std::span<const std::vector<int>> getChains(std::size_t datasetIndex) const {
        const ResultTable& table = *tables_[datasetIndex % tables_.size()];
        return std::span(table.plan().chains)
            .first(int(datasetIndex / tables_.size()) < table.seedCount() ? table.plan().chains.size() : 0);
    }

    void runChains(std::size_t datasetIndex, TrialEvaluator& evaluator) {
        const std::size_t tableIndex = datasetIndex % tables_.size();
        const auto seedIndex = int(datasetIndex / tables_.size());
        const auto isPending = [&](int pointIndex) {
            return !tables_[tableIndex]->isTrialDone({pointIndex, seedIndex}) &&
                   (!filter_ || filter_(tableIndex, {pointIndex, seedIndex}));
        };
        const auto chains = getChains(datasetIndex);
        for (unsigned i = nextChainIndices_[datasetIndex]++; i < chains.size() && !hasFailed_;
             i = nextChainIndices_[datasetIndex]++) {
            const auto lastPending = std::find_if(chains[i].rbegin(), chains[i].rend(), isPending);
            for (const int pointIndex : chains[i])
                if (isPending(pointIndex))
                    evaluator.evaluateTrial(*tables_[tableIndex], {pointIndex, seedIndex}, *lastPending);
        }
    }

    const ResultTables& tables_;
    const TrialFilter& filter_;
    int maxSeedCount_ = 0;
    /// The index of the next unassigned chain of each dataset, ordered by seed and then by table.
    std::vector<std::atomic<unsigned>> nextChainIndices_;
    std::atomic<std::size_t> nextDatasetIndex_ = 0;
    std::atomic<bool> hasFailed_ = false;
};

/// The maximum number of concurrent fits, and the memory reserved for each fit.
struct FitConcurrency {
    explicit FitConcurrency(const ResultTables& tables) {
        constexpr double maxRowCopyBytes = 256e6;
        double chainCount = 0;
        for (const auto& table : tables) {
            chainCount += double(table->plan().chains.size()) * table->seedCount();
            for (const SweepPoint& point : table->plan().points) {
                bytesPerFit =
                    std::max(bytesPerFit, std::min(point.cost.bytes + point.cost.fallbackBytes, getUsableBytes()));
                const auto entryCount =
                    double((point.shape.trainRowCount + point.shape.testRowCount) * point.shape.featureCount);
                if (table->plan().family->capabilities.isFitParallel)
                    fitCount = std::min(fitCount, maxRowCopyBytes / (10 * entryCount));
            }
        }
        fitCount = std::max(
            std::floor(std::min({fitCount, getFreeBytes() / bytesPerFit, chainCount, double(getScopeThreadCount())})),
            1.0);
    }

    double fitCount = HUGE_VAL, bytesPerFit = 1;
};

} // namespace

ResultTables planStudy(const std::vector<Experiment>& experiments, SourceCache& sources) {
    ResultMemoryBudget budget;
    for (const Experiment& experiment : experiments)
        budget.reserveMemory(experiment);
    ResultTables tables;
    const auto runWithErrorContext = [&](const Experiment& experiment, const std::function<void()>& task) {
        try {
            task();
        } catch (const InputError& error) {
            throw InputError(error.diagnostic().copyWithPrefix(
                experiments.size() > 1 ? formatText("in the experiment {}, ", quoteText(experiment.name)) : ""));
        }
    };
    for (const Experiment& experiment : experiments)
        runWithErrorContext(experiment,
                            [&] { tables.push_back(std::make_shared<ResultTable>(makePlan(experiment, sources))); });
    for (const auto& table : tables)
        runWithErrorContext(table->plan().experiment, [&] { checkFitMemory(table->plan()); });
    return tables;
}

void runTrials(const ResultTables& tables, const TrialFilter& filter) {
    // If `concurrency.fitCount` is below the thread count, the remaining threads execute the parallel loops inside the
    // running fits.
    const FitConcurrency concurrency(tables);
    const FitMemoryReservation memory(concurrency.bytesPerFit * concurrency.fitCount);
    ChainScheduler scheduler(tables, filter);
    parallelFor(Index(concurrency.fitCount), [&](Index workerIndex) { scheduler.runWorker(workerIndex); });
}

std::optional<Shard> parseShard(std::string_view shardSpec) {
    const StringList parts = splitString(shardSpec, '/');
    if (parts.size() != 2)
        return std::nullopt;
    const double index = parseNumber(parts[0]).value_or(0), count = parseNumber(parts[1]).value_or(0);
    if (!(index >= 1 && index <= count && count <= 1e6) || index != int(index) || count != int(count))
        return std::nullopt;
    return Shard{int(index), int(count)};
}

TrialFilter makeShardFilter(const ResultTables& tables, Shard shard) {
    assert(shard.index >= 1 && shard.index <= shard.count);
    std::vector<std::vector<int>> chainIndices;
    for (const auto& table : tables) {
        auto& tableChainIndices = chainIndices.emplace_back(table->plan().points.size());
        for (int chainIndex = 0; chainIndex < std::ssize(table->plan().chains); ++chainIndex)
            for (const int pointIndex : table->plan().chains[chainIndex])
                tableChainIndices[pointIndex] = chainIndex;
    }
    // The assignment rotates with the seed, so that no shard gets the most expensive point of every seed.
    return [chainIndices, shard](std::size_t tableIndex, TrialIndex trial) {
        return (int(tableIndex) + trial.seedIndex + chainIndices[tableIndex][trial.pointIndex]) % shard.count ==
               shard.index - 1;
    };
}

ProgressMeter::ProgressMeter(ResultTables tables, TrialFilter filter)
    : tables_(std::move(tables)), filter_(std::move(filter)), initialFraction_(computeDoneFraction()) {}

double ProgressMeter::computeDoneFraction() const {
    double doneSeconds = 0, totalSeconds = 0;
    for (std::size_t tableIndex = 0; tableIndex < tables_.size(); ++tableIndex) {
        tables_[tableIndex]->forEachTrial([&](TrialIndex trial) {
            const double seconds = !filter_ || filter_(tableIndex, trial)
                                       ? tables_[tableIndex]->plan().points[trial.pointIndex].cost.seconds
                                       : 0;
            totalSeconds += seconds;
            doneSeconds += tables_[tableIndex]->isTrialDone(trial) ? seconds : 0;
        });
    }
    return totalSeconds > 0 ? doneSeconds / totalSeconds : 1;
}

ProgressMeter::Progress ProgressMeter::getProgress() const {
    Progress progress{.fraction = computeDoneFraction()};
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - startTime_;
    if (elapsed.count() > 1 && progress.fraction > initialFraction_)
        progress.remainingSeconds = elapsed.count() * (1 - progress.fraction) / (progress.fraction - initialFraction_);
    return progress;
}

std::jthread startPeriodicTimer(std::chrono::milliseconds period, std::function<void()> callback) {
    return std::jthread([period, callback = std::move(callback)](const std::stop_token& stopToken) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any stopCondition;
        std::chrono::steady_clock::duration delay = period;
        while (!stopCondition.wait_for(lock, stopToken, delay, [&] { return stopToken.stop_requested(); })) {
            const auto start = std::chrono::steady_clock::now();
            callback();
            delay = period + 10 * (std::chrono::steady_clock::now() - start);
        }
    });
}

} // namespace gac
