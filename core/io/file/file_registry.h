#pragma once

#include "core/io/file/input_file.h"

#include <mutex>

namespace gac {

/// Records the opened input files to protect them from being overwritten, and owns the copies of piped inputs.
///
/// A registry is current from its construction to its destruction. InputFile registers its path in the current
/// registry, and writeFile() checks its path against it. Registries must be destroyed in reverse order of creation.
class FileRegistry {
public:
    FileRegistry();
    ~FileRegistry();

    /// Returns the most recently created registry. Requires that at least one FileRegistry exists.
    static FileRegistry& getCurrentRegistry();

    /// Protects `path` from being overwritten. Has no effect if `role` is FileRole::Result or `path` is not a regular
    /// file.
    void registerInput(const Path& path, FileRole role);

    /// Returns the registered input that writing `outputPath` would overwrite, or std::nullopt. A study file is not
    /// protected if `outputRole` is FileRole::Study.
    std::optional<Path> findProtectedInput(const Path& outputPath, FileRole outputRole) const;

    /// Returns the path of a temporary copy of the contents of `pipe`. A pipe can be read only once, but each input is
    /// opened once for format detection and again for parsing.
    Path copyPipeToFile(const Path& pipe);

private:
    FileRegistry* previous_;
    mutable std::mutex inputsMutex_;
    std::set<std::pair<Path, FileRole>> inputs_;
    std::mutex pipesMutex_; ///< Guards `pipeCopies_`. Separate from `inputsMutex_` because reading a pipe can block.
    std::map<Path, std::unique_ptr<TemporaryFile>> pipeCopies_;
};

/// Returns whether `a` and `b` are the same file. Unlike std::filesystem::equivalent, this function supports pipes.
bool isSameFile(const Path& a, const Path& b);

} // namespace gac
