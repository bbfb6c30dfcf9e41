#pragma once

#include "ui/plot/renderer.h"

namespace gac {

// These functions lay out the text around a plot. If `painter` is null, they only measure the text.

/// Lays out the title and the caption at `topLeft`, and returns their height.
double layOutHeading(QPainter* painter, const Renderer& plot, QPointF topLeft);

/// Lays out the footnotes at `topLeft` and returns their height. Returns 0 unless `PlotStyle::onPage` is set, because
/// on screen the caption line contains the footnotes.
double layOutFootnotes(QPainter* painter, const Renderer& plot, QPointF topLeft);

/// Returns the unelided caption line of `figure`: its findings and caption if `withCaption` is true, followed by its
/// footnotes.
std::string formatCaptionLine(const Figure& figure, bool withCaption);

/// Paints the axis labels. QCustomPlot reserves the space for them, but supports only plain text.
void paintAxisLabels(QPainter& painter, const Renderer& plot);

} // namespace gac
