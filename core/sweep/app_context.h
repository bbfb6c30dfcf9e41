#pragma once

#include "core/io/file/file_registry.h"
#include "core/sweep/storage/result_cache.h"
#include "core/sweep/storage/source_cache.h"

namespace gac {

/// The caches and file registry of the process. `main` creates this object, and it must outlive every command and
/// window.
struct AppContext {
    FileRegistry files;
    SourceCache sources;
    ResultCache results; ///< The cached measure results. Not thread-safe: at most one LiveSweeps may use the cache.
};

} // namespace gac
