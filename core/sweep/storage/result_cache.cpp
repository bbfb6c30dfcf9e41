#include "core/sweep/storage/result_cache.h"

namespace gac {

void ResultCache::copyCachedResults(const Entry& entry, ResultTable& table) {
    const Experiment &cached = entry.experiment, &requested = table.plan().experiment;
    const auto copyMeasure = [&](int pointIndex, std::size_t measureIndex) {
        const Measure* measure = requested.measures[measureIndex];
        const auto found = entry.pointIndices.find(table.plan().points[pointIndex].getCacheKey(*measure));
        const std::size_t cachedMeasureIndex = std::ranges::find(cached.measures, measure) - cached.measures.begin();
        if (found == entry.pointIndices.end() || cachedMeasureIndex == cached.measures.size())
            return;
        for (int seedIndex = 0; seedIndex < requested.seedCount; ++seedIndex) {
            // A seed below `cached.firstSeed` wraps to a large unsigned index, which fails the range check below.
            const std::uint64_t cachedSeedIndex = requested.firstSeed + seedIndex - cached.firstSeed;
            const TrialIndex cachedTrial{found->second, int(cachedSeedIndex)};
            if (cachedSeedIndex < std::uint64_t(cached.seedCount) && entry.grid->isTrialDone(cachedTrial) &&
                !table.at({pointIndex, seedIndex})[measureIndex].isComputed() &&
                !entry.grid->at(cachedTrial)[cachedMeasureIndex].diagnostic().isTransient())
                table.prefillResult({pointIndex, seedIndex}, measureIndex,
                                    entry.grid->at(cachedTrial)[cachedMeasureIndex]);
        }
    };
    for (int pointIndex = 0; pointIndex < table.plan().pointCount(); ++pointIndex)
        if (entry.pointIndices.contains(table.plan().points[pointIndex].kernelKey))
            for (std::size_t measureIndex = 0; measureIndex < requested.measures.size(); ++measureIndex)
                copyMeasure(pointIndex, measureIndex);
}

std::shared_ptr<ResultTable> ResultCache::makePrefilledTable(const std::shared_ptr<const SweepPlan>& plan) {
    constexpr double bytesPerKey = 48;

    const Experiment& requested = plan->experiment;
    auto table = std::make_shared<ResultTable>(plan);
    Entry newEntry{table->grid(),
                   {.seedCount = requested.seedCount, .firstSeed = requested.firstSeed, .measures = requested.measures},
                   plan->computeHash(),
                   {}};
    for (int pointIndex = 0; pointIndex < plan->pointCount(); ++pointIndex)
        for (const auto key : {&SweepPoint::kernelKey, &SweepPoint::smootherKey, &SweepPoint::responsesKey})
            newEntry.pointIndices.emplace(plan->points[pointIndex].*key, pointIndex);
    for (const Entry& entry : entries_)
        if (!newEntry.grid->isComplete())
            copyCachedResults(entry, *table);
    std::erase_if(entries_, [&](const Entry& entry) { return entry.planHash == newEntry.planHash; });
    entries_.push_front(std::move(newEntry));

    double bytes = 0;
    std::size_t entryCount = 0;
    std::erase_if(entries_, [&](const Entry& entry) {
        bytes += entry.grid->byteCount() + bytesPerKey * double(entry.pointIndices.size());
        ++entryCount;
        return entryCount > 1 && (bytes > maxBytes_ || entryCount > maxEntryCount);
    });
    return table;
}

} // namespace gac
