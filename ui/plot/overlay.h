#pragma once

#include "ui/plot/renderer.h"

namespace gac {

/// The interactive elements drawn over a figure on screen. They are on a separate layer, so that changing them does not
/// replot the figure.
struct Overlay {
    std::optional<std::array<int, 2>> currentIndices;
    std::optional<QPointF> mousePosition;
    QString warning; ///< The reason why the figure is outdated, or empty.
    bool isDimmed = false, hasFocusRing = false;

    bool operator==(const Overlay&) const = default;
    void paint(QPainter& painter, const Renderer& plot) const;
};

/// Returns the index in each sweep at `pixel`, with −1 for a sweep that the figure does not display.
std::array<int, 2> findSweepIndices(const Renderer& plot, QPointF pixel);

/// Returns the 1-based number of the training sample whose marker is at `pixel`, or nullopt if there is none.
std::optional<int> findTrainingRow(const Renderer& plot, QPointF pixel);

/// Returns the index of the experiment whose legend entry is at `pixel`, or else whose point is nearest to `pixel`.
std::optional<std::size_t> findExperimentAtPixel(const Renderer& plot, QPointF pixel);

/// Returns the index in `heatMap.values` of the cell at `pixel`.
std::size_t findHeatMapCell(const Renderer& plot, const HeatMap& heatMap, QPointF pixel);

} // namespace gac
