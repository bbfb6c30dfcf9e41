#pragma once

#include "core/study/study.h"

namespace gac {

// An exported image must not disclose local paths, so the embedded study stores only the file name of each data file.
// The absolute paths are stored in the user's preferences.

/// Returns whether the extension of `path` is .pdf, .svg or .png.
bool isImagePath(const Path& path);

/// Returns `study` as JSON without directory names, and stores the full paths in the preferences. Returns an empty
/// string if `study` contains manually edited rows of a data file, which must not be disclosed.
std::string serializeStudyForImage(Study study);

/// Loads the study that is embedded in the image at `path`. Each data file is searched for in the image's directory,
/// then at its stored path. Throws an InputError if the image contains no study.
Study loadStudyFromImage(const Path& path, const StringList& overrides);

/// Returns the data files of `study` that do not exist.
std::vector<Path> findMissingFiles(const Study& study);

} // namespace gac
