#pragma once

#include "core/io/file/input_file.h"

namespace gac {

// All file output uses these functions, which reject a write that would overwrite an input in the FileRegistry. A data
// file can never be overwritten, and a study file only by another study. The path "-" means standard output.

/// Replaces the file at `path` with `bytes` atomically. If `path` is a pipe, a device or an open file descriptor,
/// appends `bytes` instead.
void writeFile(const Path& path, std::string_view bytes, FileRole role = FileRole::Result);

/// Throws an InputError if `path` is not writable or is a protected input. Call this before a long computation to fail
/// early.
void checkWritable(const Path& path, FileRole role = FileRole::Result);

/// Returns whether the output paths `a` and `b` refer to the same file.
bool isSameOutput(const Path& a, const Path& b);

/// Returns the base directory for relative paths in the study at `studyPath`: its parent directory, or the working
/// directory if `studyPath` is a stream.
Path getStudyDirectory(const Path& studyPath);

} // namespace gac
