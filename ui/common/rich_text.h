#pragma once

#include <QPainter>

namespace gac {

// Layout and painting of figure text. The only markup is the subscript, superscript and baseline markers of
// core/plot/typeset.h.

double measureTextWidth(const QString& markup, const QFont& font);

/// Returns `markup` as a single line, truncated with an ellipsis if it is wider than `maxWidth`.
QString elideText(const QString& markup, const QFont& font, double maxWidth);

/// Splits `markup` at spaces into lines no wider than `maxWidth`.
QStringList wrapText(const QString& markup, const QFont& font, double maxWidth);

/// Draws `markup` as one line with the painter's font and pen, left-aligned and vertically centered in `box`.
void paintText(QPainter& painter, const QRectF& box, const QString& markup);

} // namespace gac
