#pragma once

#include "ui/plot/renderer.h"

namespace gac {

/// Paints `Figure::gradientPair` of `plot` as two unit vectors on a semicircular angle scale, with the GAC beside them.
/// Does nothing if `gradientPair` is unset.
void paintGradientArrows(QPainter& painter, const Renderer& plot);

} // namespace gac
