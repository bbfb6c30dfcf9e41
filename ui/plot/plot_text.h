#pragma once

#include "ui/plot/renderer.h"

namespace gac {

/// Paints the figure's labels and highlights, and a label for its previous curves. A label that would overlap another
/// label is skipped.
void paintAnnotations(QPainter& painter, const Renderer& plot);

/// Paints `Figure::message` of `plot` instead of the axes. On screen the text is bottom-aligned at 62% of the viewport
/// height, above the panel's fix button.
void paintMessage(QPainter& painter, const Renderer& plot);

} // namespace gac
