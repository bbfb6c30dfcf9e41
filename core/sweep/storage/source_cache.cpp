#include "core/sweep/storage/source_cache.h"

#include "core/io/file/input_file.h"
#include "core/platform/thread_pool.h"

namespace gac {
namespace {

/// Returns a cache key made of the settings that affect loading, and the size and modification time of each file.
std::string makeSourceCacheKey(const SourceKind& kind, const Settings& settings) {
    Settings loadSettings;
    std::string fileStamps = kind.key;
    for (const Parameter& parameter : kind.parameters) {
        const AnyKey key = parameter.key;
        const bool isSamplingKey = parameter.isNumeric() || key.type == ValueType::Flag || key == keys::points;
        if (!settings.hasKey(key) || isSamplingKey || key == keys::fingerprint)
            continue;
        loadSettings.set(key, settings.at(key));
        if (!parameter.isPath())
            continue;
        fileStamps += concat(' ', getFileStamp(settings.getText(key)));
    }
    return fileStamps + loadSettings.toCanonicalString();
}

} // namespace

std::shared_ptr<const DataSource> SourceCache::openSource(const Settings& settings, const ProgressCallback& progress) {
    const SourceKind& kind = getSourceKind(settings);
    if (!kind.readsFile())
        return kind.open(settings, progress);
    const std::string key = makeSourceCacheKey(kind, settings);
    std::shared_ptr<const DataSource> source = findSourceOrStartLoading(key);
    if (source)
        return source;
    try {
        source = kind.open(settings, progress);
    } catch (...) {
        finishLoading(key, nullptr); // Wake the waiting threads, so that one of them retries the load.
        throw;
    }
    finishLoading(key, source);
    return source;
}

bool SourceCache::evictOutdatedSources() {
    std::unique_lock lock(mutex_);
    std::map<std::string, Entry> outdated = entries_;
    lock.unlock();
    std::erase_if(outdated, [](const auto& entry) {
        const auto source = entry.second.source.lock();
        return !source || !source->isOutdated();
    });
    lock.lock();
    for (const auto& [key, entry] : outdated)
        if (!entries_[key].isLoading)
            entries_.erase(key);
    return !outdated.empty();
}

std::shared_ptr<const DataSource> SourceCache::findSourceOrStartLoading(const std::string& key) {
    constexpr std::size_t maxRecentSourceCount = 2;
    constexpr double maxMemoryFraction = 0.05;
    std::unique_lock lock(mutex_);
    if (!loadFinished_.wait(lock, getCurrentStopToken(), [&] { return !entries_[key].isLoading; }))
        throw CancelledError();
    if (auto source = entries_[key].source.lock())
        return source;
    entries_[key].isLoading = true;

    double bytes = 0;
    std::size_t sourceCount = 0;
    std::erase_if(recentSources_, [&](const auto& source) {
        bytes += source->memoryReservation ? source->memoryReservation->bytes() : 0;
        return ++sourceCount > maxRecentSourceCount || bytes > maxMemoryFraction * getAvailableBytes();
    });
    std::erase_if(entries_, [](const auto& entry) { return !entry.second.isLoading && entry.second.source.expired(); });
    return nullptr;
}

void SourceCache::finishLoading(const std::string& key, const std::shared_ptr<const DataSource>& source) {
    const std::scoped_lock lock(mutex_);
    entries_[key] = {source};
    if (source)
        recentSources_.push_front(source);
    loadFinished_.notify_all();
}

} // namespace gac
