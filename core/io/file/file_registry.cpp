#include "core/io/file/file_registry.h"

#include "core/platform/thread_pool.h"

#include <atomic>
#include <cassert>

namespace gac {
namespace {

std::atomic<FileRegistry*> currentFileRegistry = nullptr;

} // namespace

FileRegistry::FileRegistry() : previous_(currentFileRegistry) {
    currentFileRegistry = this;
}

FileRegistry::~FileRegistry() {
    assert(currentFileRegistry == this);
    currentFileRegistry = previous_;
}

FileRegistry& FileRegistry::getCurrentRegistry() {
    assert(currentFileRegistry != nullptr);
    return *currentFileRegistry;
}

void FileRegistry::registerInput(const Path& path, FileRole role) {
    if (std::error_code error; role == FileRole::Result || !std::filesystem::is_regular_file(path, error))
        return;
    const std::scoped_lock lock(inputsMutex_);
    inputs_.emplace(makeAbsolutePath(path), role);
}

std::optional<Path> FileRegistry::findProtectedInput(const Path& outputPath, FileRole outputRole) const {
    const std::scoped_lock lock(inputsMutex_);
    for (const auto& [input, inputRole] : inputs_)
        if ((inputRole == FileRole::Data || outputRole != FileRole::Study) && isSameFile(input, outputPath))
            return input;
    return std::nullopt;
}

Path FileRegistry::copyPipeToFile(const Path& pipe) {
    const std::scoped_lock lock(pipesMutex_);
    if (!pipeCopies_.contains(pipe)) {
        auto copy = std::make_unique<TemporaryFile>();
        readPipe(pipe, [&](std::string_view bytes) {
            throwIfCancelled();
            copy->append(bytes);
        });
        pipeCopies_[pipe] = std::move(copy);
    }
    return pipeCopies_[pipe]->flushAndGetPath();
}

bool isSameFile(const Path& a, const Path& b) {
    const auto identity = getFileIdentity(a);
    return identity && identity == getFileIdentity(b);
}

} // namespace gac
