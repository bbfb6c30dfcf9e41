#pragma once

#include "core/plot/figure.h"

#include <QRectF>

namespace gac {

class Renderer;

/// A label of the curve or reference line whose style key is `key`.
struct DirectLabel {
    std::string key;
    std::vector<QSizeF> sizes; ///< The size of the full text, followed by that of its abbreviation if it has one.
};

struct LabelLayout {
    QRectF box;
    bool isAbbreviated = false;
};

/// Returns whether `figure` supports labels inside the plot area. It must have no heat map, no highlights and at most 5
/// legend entries, and every series in the legend must be a non-empty line.
bool canLabelDirectly(const Figure& figure);

/// Returns a layout for each of `labels`, adjacent to its curve in `plot`, that minimizes the overlap with the curves
/// and with the preceding labels.
std::vector<LabelLayout> layOutDirectLabels(const Renderer& plot, const std::vector<DirectLabel>& labels);

} // namespace gac
