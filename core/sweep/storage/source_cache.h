#pragma once

#include "core/data/source.h"

#include <condition_variable>
#include <deque>
#include <mutex>

namespace gac {

/// A thread-safe cache that loads each data file once. Loading one file does not block access to other files.
class SourceCache {
public:
    /// Returns the data source for `settings`, reusing a referenced or recently used source if its files are unchanged.
    /// If another thread is loading the source, waits for that thread. The wait can be canceled.
    std::shared_ptr<const DataSource> openSource(const Settings& settings, const ProgressCallback& progress = {});

    /// Evicts each source whose files have changed, and returns whether any source was evicted. May block on file I/O.
    bool evictOutdatedSources();

private:
    struct Entry {
        std::weak_ptr<const DataSource> source;
        bool isLoading = false;
    };

    /// Returns the cached source for `key`, or null if the caller must load the source and then call finishLoading().
    std::shared_ptr<const DataSource> findSourceOrStartLoading(const std::string& key);
    void finishLoading(const std::string& key, const std::shared_ptr<const DataSource>& source);

    std::mutex mutex_;
    std::condition_variable_any loadFinished_;
    std::map<std::string, Entry> entries_;
    /// Recently loaded sources, newest first, retained so that undo does not reload them.
    std::deque<std::shared_ptr<const DataSource>> recentSources_;
};

} // namespace gac
