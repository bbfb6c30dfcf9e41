#pragma once

#include "core/io/file/input_file.h"
#include "core/params/settings.h"

namespace gac {

enum class FileKind { Text, Workbook, Npy, Npz };

/// Returns whether files of `kind` are read by DelimitedFile.
inline bool isLineBased(FileKind kind) {
    return kind == FileKind::Text || kind == FileKind::Workbook;
}

/// Detects the format of `path` from its first 1024 bytes. For an unsupported format, throws an InputError that
/// explains how to convert the file.
FileKind detectFileKind(const Path& path);

/// Returns a warning for each key in `settings` that does not apply to files of `kind`.
Diagnostics diagnoseInapplicableKeys(FileKind kind, const Settings& settings);

} // namespace gac
