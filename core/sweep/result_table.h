#pragma once

#include "core/sweep/sweep_plan.h"

#include <atomic>
#include <cassert>

namespace gac {

/// Identifies a trial: one sweep point and one seed. `seedIndex` is relative to the experiment's first seed.
struct TrialIndex {
    int pointIndex, seedIndex;
};

/// Stores one row of measure results per trial. A worker writes each row once, after which any thread may read it.
class ResultGrid {
public:
    ResultGrid(std::size_t pointCount, std::size_t seedCount, std::size_t measureCount)
        : pointCount_(pointCount), measureCount_(measureCount), doneFlags_(pointCount * seedCount),
          results_(doneFlags_.size() * measureCount_),
          memoryReservation_(double(doneFlags_.size() + results_.size() * sizeof(MeasureResult))) {}

    std::size_t size() const { return doneFlags_.size(); }
    std::size_t getFlatIndex(TrialIndex trial) const {
        assert(trial.pointIndex >= 0 && std::size_t(trial.pointIndex) < pointCount_);
        assert(trial.seedIndex >= 0 && std::size_t(trial.seedIndex) * pointCount_ < size());
        return std::size_t(trial.seedIndex) * pointCount_ + trial.pointIndex;
    }
    double byteCount() const { return memoryReservation_.bytes(); }

    bool isTrialDone(TrialIndex trial) const { return doneFlags_[getFlatIndex(trial)].load(std::memory_order_acquire); }
    bool isComplete() const {
        return std::ranges::all_of(doneFlags_, [](const auto& doneFlag) { return doneFlag.load(); });
    }

    std::span<const MeasureResult> at(TrialIndex trial) const {
        return std::span(results_).subspan(getFlatIndex(trial) * measureCount_, measureCount_);
    }

    /// Stores one result, and marks `trial` as done once all its results are set. Must be called before any worker
    /// starts.
    void prefillResult(TrialIndex trial, std::size_t measureIndex, MeasureResult result) {
        assert(measureIndex < measureCount_);
        results_[getFlatIndex(trial) * measureCount_ + measureIndex] = result;
        doneFlags_[getFlatIndex(trial)].store(std::ranges::all_of(at(trial), &MeasureResult::isComputed),
                                              std::memory_order_release);
    }

    void storeResults(TrialIndex trial, std::span<const MeasureResult> results) {
        assert(results.size() == measureCount_);
        std::ranges::copy(results, results_.begin() + Index(getFlatIndex(trial) * measureCount_));
        doneFlags_[getFlatIndex(trial)].store(true, std::memory_order_release);
    }

private:
    std::size_t pointCount_, measureCount_;
    std::vector<std::atomic<bool>> doneFlags_;
    std::vector<MeasureResult> results_;
    MemoryReservation memoryReservation_;
};

/// The results of one SweepPlan: one MeasureResult per trial and measure.
class ResultTable {
public:
    explicit ResultTable(std::shared_ptr<const SweepPlan> plan)
        : plan_(std::move(plan)),
          grid_(std::make_shared<ResultGrid>(plan_->points.size(), seedCount(), plan_->experiment.measures.size())) {}

    const SweepPlan& plan() const { return *plan_; }
    int seedCount() const { return plan_->experiment.seedCount; }

    /// Returns the result storage, which can outlive the plan and its data source.
    std::shared_ptr<const ResultGrid> grid() const { return grid_; }

    std::size_t size() const { return grid_->size(); }
    std::size_t getFlatIndex(TrialIndex trial) const { return grid_->getFlatIndex(trial); }
    bool isTrialDone(TrialIndex trial) const { return grid_->isTrialDone(trial); }
    std::span<const MeasureResult> at(TrialIndex trial) const { return grid_->at(trial); }
    void prefillResult(TrialIndex trial, std::size_t measureIndex, MeasureResult result) {
        grid_->prefillResult(trial, measureIndex, result);
    }
    void storeResults(TrialIndex trial, std::span<const MeasureResult> results) { grid_->storeResults(trial, results); }

    /// Calls `visitor` for each trial, ordered by seed and then by point.
    template <class Visitor>
    void forEachTrial(Visitor visitor) const {
        for (int seedIndex = 0; seedIndex < seedCount(); ++seedIndex)
            for (int pointIndex = 0; pointIndex < plan_->pointCount(); ++pointIndex)
                visitor(TrialIndex{pointIndex, seedIndex});
    }

private:
    std::shared_ptr<const SweepPlan> plan_;
    std::shared_ptr<ResultGrid> grid_;
};

using ResultTables = std::vector<std::shared_ptr<ResultTable>>;

inline std::vector<const ResultTable*> getTablePointers(const ResultTables& tables) {
    std::vector<const ResultTable*> pointers;
    for (const auto& table : tables)
        pointers.push_back(table.get());
    return pointers;
}

} // namespace gac
