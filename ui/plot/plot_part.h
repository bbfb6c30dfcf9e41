#pragma once

#include <QRectF>
#include <string>

namespace gac {

/// An element of a figure that opens a StyleEditor when it is double-clicked.
struct PlotPart {
    enum class Kind { Title, XAxis, YAxis, RightAxis, Curve };

    Kind kind;
    std::string key;             ///< The style key, if the part is a curve.
    QRectF box;                  ///< Bounding box in pixels.
    bool isOnTickLabels = false; ///< Whether the mouse pointer is on an axis's tick labels instead of its title.
};

} // namespace gac
