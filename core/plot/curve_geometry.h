#pragma once

#include "core/plot/figure.h"

namespace gac {

using Polyline = std::vector<std::array<double, 2>>;

/// A run of two or more consecutive non-missing points of a series, in axis positions. `high` and `low` are empty if
/// the series has no band.
struct CurveSegment {
    Polyline line, high, low;
};

/// Splits `series` at its missing values and maps the segments to the axis positions of `figure`.
std::vector<CurveSegment> splitIntoSegments(const Figure& figure, const Series& series);

/// Returns the parts of `line` inside `xRange` × `yRange`. Lines are clipped explicitly because Qt's SVG output ignores
/// clip regions.
std::vector<Polyline> clipPolyline(const Polyline& line, Interval xRange, Interval yRange);

/// Returns the part of `polygon` inside `xRange` × `yRange`.
Polyline clipPolygon(Polyline polygon, Interval xRange, Interval yRange);

/// Returns the band between `high` and `low` as one polygon per run of points that is monotonic in x. All polygons have
/// the same winding direction, so that overlaps do not cancel under the nonzero fill rule.
std::vector<Polyline> makeBandPolygons(const Polyline& high, const Polyline& low);

/// Returns the contour of `field` at `level` as NaN-separated line segments, by marching squares on the cell centers.
/// `field` has one value per cell of `heatMap`, which fills the axes of `figure`.
Series traceContour(const Figure& figure, const HeatMap& heatMap, const std::vector<double>& field, double level);

} // namespace gac
