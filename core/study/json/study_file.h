#pragma once

#include "core/io/file/input_file.h"
#include "core/study/study.h"

namespace gac {

inline constexpr int studyFormatVersion = 3;

/// Parses a study or lesson from `json`. Paths are resolved relative to `directory`. Each override is "KEY=VALUE" or
/// "EXPERIMENT:KEY=VALUE". Throws an InputError that starts with `sourceName` and names the invalid key or value.
Lesson parseLesson(std::string_view json, const std::string& sourceName, const Path& directory,
                   const StringList& overrides = {});

/// Returns whether `path` is a study rather than a data file. A study can have any extension, or be embedded in an
/// image.
bool isStudyFile(const Path& path);

/// Returns whether `assignment` refers to panels by 1-based index, and therefore requires a study with a "panels" list.
bool editsPanels(std::string_view assignment);

/// Loads a lesson, a single study, or the study embedded in an exported image from `path`. Formats below
/// `studyFormatVersion` are migrated.
Lesson readLesson(const Path& path, const StringList& overrides = {});

/// Throws an InputError if `path` has an image extension. A study saved under that name could overwrite an exported
/// figure, and readLesson() would reject it.
void checkStudyPath(const Path& path);

/// Writes `lesson` to `path`, with data paths relative to that file. Throws an InputError and writes nothing if
/// readLesson() would reject the result.
void writeLesson(const Lesson& lesson, const Path& path);

/// Returns `study` as single-line JSON with absolute paths.
std::string serializeStudy(const Study& study);

} // namespace gac
