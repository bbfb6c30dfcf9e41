#pragma once

#include "ui/plot/renderer.h"

namespace gac {

/// Paints the reference lines, bars, dots, arrows, labels and message of the figure of `plot`. The elements are clipped
/// explicitly because Qt's SVG output ignores clip regions.
void paintPlotElements(QPainter& painter, const Renderer& plot);

/// Paints the regions, the class map and the bands of the curves. Call this on a layer below the curves.
void paintBands(QPainter& painter, const Renderer& plot);

void paintDot(QPainter& painter, const Series& series, const PlotStyle& style, QPointF center, QColor fill);

} // namespace gac
