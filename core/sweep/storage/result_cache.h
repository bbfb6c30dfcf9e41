#pragma once

#include "core/sweep/result_table.h"

#include <list>
#include <unordered_map>

namespace gac {

/// An LRU cache of measure results. It avoids recomputation on undo, on pinning and on returning to earlier settings,
/// and limits an edit to recomputing the measures that it invalidates. It stores no models or datasets.
class ResultCache {
public:
    static constexpr std::size_t maxEntryCount = 400;

    /// Creates a cache that is limited to `maxBytes`. The most recent entry is retained even if it exceeds that limit.
    explicit ResultCache(double maxBytes = std::min(100e6, 0.05 * getAvailableBytes())) : maxBytes_(maxBytes) {}

    /// Returns a table for `plan` that is prefilled with all cached results, and adds the table to the cache.
    std::shared_ptr<ResultTable> makePrefilledTable(const std::shared_ptr<const SweepPlan>& plan);

private:
    struct Entry {
        std::shared_ptr<const ResultGrid> grid;
        Experiment experiment; ///< The seeds and measures of `grid`. The other fields are unset.
        std::uint64_t planHash;
        std::unordered_map<std::uint64_t, int> pointIndices;
    };

    static void copyCachedResults(const Entry& entry, ResultTable& table);

    double maxBytes_;
    std::list<Entry> entries_; ///< The cache entries, ordered from most to least recently used.
};

} // namespace gac
