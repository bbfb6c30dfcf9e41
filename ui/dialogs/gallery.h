#pragma once

#include "core/study/presets.h"
#include "ui/style/theme.h"

#include <QWidget>

namespace gac {

inline constexpr QSize thumbnailSize(176, 96);

/// Returns the file name in resources/thumbnails for `preset` and `theme`. `./run thumbnails` renders these files.
QString getThumbnailFileName(const Preset& preset, const Theme& theme);

/// Opens a dialog with one thumbnail button per preset. Clicking a button calls `onOpen` with its preset.
void showGallery(QWidget* parent, const std::function<void(const Preset&)>& onOpen);

} // namespace gac
