#pragma once

#include "core/study/study.h"

namespace gac {

/// A built-in study, embedded as a Qt resource. A lesson is a preset whose JSON has a "steps" list.
struct Preset {
    std::string key, group, title, summary;
    int lessonNumber = 0;        ///< The 1-based lesson number, or 0 if the preset is not a lesson.
    int thumbnailPanelIndex = 0; ///< The index of the first step's panel that is used as the gallery thumbnail.
};

/// Returns all presets in gallery order.
const std::vector<Preset>& getPresets();

/// Returns the preset `key`. If `key` is unknown, throws an InputError that suggests the most similar key.
const Preset& getPreset(std::string_view key);
Lesson loadPreset(std::string_view key, const StringList& overrides = {});

/// Returns the lesson after `preset`, or null after the last lesson. Returns the first lesson if `preset` is not a
/// lesson.
const Preset* findNextLesson(const Preset& preset);

/// The key of the preset that the window opens at startup.
inline constexpr std::string_view startupPresetKey = "opening";
/// The key of the preset that the window offers if the paper's datasets are unavailable.
inline constexpr std::string_view offlinePresetKey = "figure4-small";

/// The file name of the Python module that records models of other frameworks. The module is embedded as a Qt resource.
inline constexpr const char* recorderFileName = "gac_recorder.py";
std::string loadRecorderSource();

} // namespace gac
