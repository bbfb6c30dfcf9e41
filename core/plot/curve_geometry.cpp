#include "core/plot/curve_geometry.h"

namespace gac {

std::vector<CurveSegment> splitIntoSegments(const Figure& figure, const Series& series) {
    const Axis& yAxis = series.onRightAxis && figure.right ? *figure.right : figure.y;
    std::vector<CurveSegment> segments(1);
    for (std::size_t i = 0; i < series.x.size(); ++i) {
        if (std::isnan(series.x[i] + series.y[i])) {
            segments.emplace_back();
            continue;
        }
        const double x = figure.x.mapToPosition(series.x[i]);
        segments.back().line.push_back({x, yAxis.mapToPosition(series.y[i])});
        if (series.low.empty())
            continue;
        segments.back().high.push_back({x, yAxis.mapToPosition(series.high[i])});
        segments.back().low.push_back({x, yAxis.mapToPosition(series.low[i])});
    }
    std::erase_if(segments, [](const CurveSegment& segment) { return segment.line.size() < 2; });
    return segments;
}

// Uses the Liang–Barsky algorithm. Each edge of `box` narrows `inside`, the parameter interval of a segment within
// `box`.
std::vector<Polyline> clipPolyline(const Polyline& line, Interval xRange, Interval yRange) {
    const std::array box{xRange, yRange};
    std::vector<Polyline> parts;
    bool continuesPart = false;
    for (std::size_t i = 1; i < line.size(); ++i) {
        const auto &from = line[i - 1], &to = line[i];
        Interval inside{0, 1};
        for (const int axis : {0, 1}) {
            const double delta = to[axis] - from[axis];
            if (delta == 0) {
                inside.high = box[axis].contains(from[axis]) ? inside.high : -1;
                continue;
            }
            const double a = (box[axis].low - from[axis]) / delta, b = (box[axis].high - from[axis]) / delta;
            inside = {std::max(inside.low, std::min(a, b)), std::min(inside.high, std::max(a, b))};
        }
        const auto interpolatePoint = [&](double fraction) {
            return std::array{std::lerp(from[0], to[0], fraction), std::lerp(from[1], to[1], fraction)};
        };
        if (inside.low < inside.high) {
            if (!continuesPart)
                parts.push_back({interpolatePoint(inside.low)});
            parts.back().push_back(interpolatePoint(inside.high));
        }
        continuesPart = inside.low < inside.high && inside.high == 1;
    }
    return parts;
}

// Uses the Sutherland–Hodgman algorithm, which clips `polygon` against each of the four edges in turn.
Polyline clipPolygon(Polyline polygon, Interval xRange, Interval yRange) {
    const auto clipToEdge = [&](int axis, double edge, double inwardSign) {
        Polyline output;
        for (std::size_t i = 0; i < polygon.size(); ++i) {
            const auto &from = polygon[i], &to = polygon[(i + 1) % polygon.size()];
            const double fromDistance = inwardSign * (from[axis] - edge), toDistance = inwardSign * (to[axis] - edge);
            if (fromDistance >= 0)
                output.push_back(from);
            if (const double fraction = fromDistance / (fromDistance - toDistance); fromDistance * toDistance < 0)
                output.push_back({std::lerp(from[0], to[0], fraction), std::lerp(from[1], to[1], fraction)});
        }
        polygon = std::move(output);
    };
    clipToEdge(0, xRange.low, 1);
    clipToEdge(0, xRange.high, -1);
    clipToEdge(1, yRange.low, 1);
    clipToEdge(1, yRange.high, -1);
    return polygon;
}

std::vector<Polyline> makeBandPolygons(const Polyline& high, const Polyline& low) {
    std::vector<Polyline> polygons;
    const auto isXIncreasing = [&](std::size_t i) { return high[i + 1][0] >= high[i][0]; };
    for (std::size_t start = 0, end = 1; end < high.size(); ++end) {
        if (end + 1 < high.size() && isXIncreasing(end) == isXIncreasing(start))
            continue;
        Polyline& polygon = polygons.emplace_back(high.begin() + Index(start), high.begin() + Index(end) + 1);
        for (std::size_t i = end + 1; i-- > start;)
            polygon.push_back(low[i]);
        if (!isXIncreasing(start))
            std::ranges::reverse(polygon);
        start = end;
    }
    return polygons;
}

Series traceContour(const Figure& figure, const HeatMap& heatMap, const std::vector<double>& field, double level) {
    const int columnCount = int(heatMap.x.size()), rowCount = int(heatMap.y.size());
    Series line{.isThin = true, .hasOutline = true, .inLegend = false};
    for (int row = 0; row + 1 < rowCount; ++row) {
        for (int column = 0; column + 1 < columnCount; ++column) {
            const std::array<std::array<int, 2>, 5> corners{
                {{column, row}, {column + 1, row}, {column + 1, row + 1}, {column, row + 1}, {column, row}}};
            std::vector<double> x, y;
            for (std::size_t side = 0; side < 4; ++side) {
                const auto [from, to] = std::pair(corners[side], corners[side + 1]);
                const double a = field[from[1] * columnCount + from[0]], b = field[to[1] * columnCount + to[0]];
                if (!((a < level && b >= level) || (a >= level && b < level)))
                    continue;
                const double fraction = (level - a) / (b - a);
                x.push_back(figure.x.mapToValue((std::lerp(from[0], to[0], fraction) + 0.5) / columnCount));
                y.push_back(figure.y.mapToValue((std::lerp(from[1], to[1], fraction) + 0.5) / rowCount));
            }
            for (std::size_t i = 0; i + 1 < x.size(); i += 2) {
                line.x.insert(line.x.end(), {x[i], x[i + 1], notANumber});
                line.y.insert(line.y.end(), {y[i], y[i + 1], notANumber});
            }
        }
    }
    return line;
}

} // namespace gac
