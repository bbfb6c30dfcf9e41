#pragma once

#include <QPainter>

namespace gac {

/// Paints the icon `name`, an SVG file in resources/icons, in `color` as the largest square centered in `bounds`.
void paintIcon(QPainter& painter, const QString& name, const QRectF& bounds, QColor color);

} // namespace gac
