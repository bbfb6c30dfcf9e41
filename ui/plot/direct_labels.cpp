#include "ui/plot/direct_labels.h"

#include "core/plot/curve_geometry.h"
#include "ui/plot/renderer.h"

namespace gac {
namespace {

/// The visible part of a curve or reference line, sampled at intervals of at most 5 pixels.
struct SampledCurve {
    std::string key;
    QPolygonF pixels;
    bool isLabelAnchor; ///< False for other series that share the key of a labeled curve.
};

void appendSegment(QPolygonF& pixels, QPointF from, QPointF to) {
    constexpr double spacing = 8;
    const int stepCount = 1 + int(QLineF(from, to).length() / spacing);
    for (int step = !pixels.isEmpty() && pixels.back() == from ? 1 : 0; step <= stepCount; ++step)
        pixels << from + (to - from) * step / stepCount;
}

std::vector<SampledCurve> sampleCurves(const Renderer& plot) {
    const Figure& figure = plot.figure();
    const QRectF area = plot.plotArea();
    std::vector<SampledCurve> curves;
    for (const Series& series : figure.series) {
        QPolygonF pixels;
        for (const CurveSegment& segment : splitIntoSegments(figure, series))
            for (const Polyline& line :
                 clipPolyline(segment.line, figure.x.getViewRange(figure.xRange), figure.y.getViewRange(figure.yRange)))
                for (std::size_t i = 1; i < line.size() && series.type == Series::Type::Line; ++i)
                    appendSegment(pixels, plot.mapPositionToPixel(line[i - 1]), plot.mapPositionToPixel(line[i]));
        for (std::size_t i = 0; pixels.isEmpty() && series.inLegend && i < series.x.size();
             ++i) // An isolated point is drawn as a dot.
            if (const QPointF pixel = plot.mapValueToPixel(series.x[i], series.y[i], series.onRightAxis);
                !std::isnan(pixel.x() + pixel.y()) && area.contains(pixel))
                pixels << pixel;
        curves.push_back({series.getStyleKey(), pixels, series.inLegend});
    }
    for (const ReferenceLine& line : figure.referenceLines) {
        const QPointF pixel = plot.mapValueToPixel(line.value, line.value, line.onRightAxis);
        QPolygonF pixels;
        if (area.contains(line.vertical ? QPointF(pixel.x(), area.center().y())
                                        : QPointF(area.center().x(), pixel.y())))
            appendSegment(pixels, line.vertical ? QPointF(pixel.x(), area.bottom()) : QPointF(area.left(), pixel.y()),
                          line.vertical ? QPointF(pixel.x(), area.top()) : QPointF(area.right(), pixel.y()));
        curves.push_back({line.name, pixels, line.inLegend});
    }
    return curves;
}

/// Returns the penalty of `box`: 10 per sampled point of `curves` inside it, plus 2 per curve that intersects its
/// padded bounds and whose key is not `key`.
double computeCurvePenalty(const QRectF& box, const std::string& key, const std::vector<SampledCurve>& curves) {
    const QRectF surroundings = box.adjusted(-4, -box.height() / 2, 4, box.height() / 2);
    double penalty = 0;
    for (const SampledCurve& curve : curves) {
        bool isNear = false;
        for (const QPointF pixel : curve.pixels) {
            // QRectF::contains() is not inline, and this loop runs for every candidate box.
            if (pixel.x() < surroundings.left() || pixel.x() > surroundings.right() || pixel.y() < surroundings.top() ||
                pixel.y() > surroundings.bottom())
                continue;
            isNear = true;
            penalty += box.contains(pixel) ? 10 : 0;
        }
        penalty += isNear && curve.key != key ? 2 : 0;
    }
    return penalty;
}

/// Returns the box of `size`, adjacent to one of `anchors` and within `bounds`, that minimizes `computePenalty` plus
/// the anchor's rank penalty, and the minimum of that sum.
std::pair<QRectF, double> findBestBox(QSizeF size, const QPolygonF& anchors, const QRectF& bounds,
                                      const std::function<double(const QRectF&)>& computePenalty) {
    constexpr int anchorCount = 16;
    constexpr double rankPenalty = 0.1; // Anchors near the end of the curve are preferred.
    QRectF bestBox;
    double minPenalty = HUGE_VAL;
    for (int rank = 0; rank < anchorCount && rankPenalty * rank < minPenalty; ++rank) {
        const QPointF anchor = anchors[(anchors.size() - 1) * (anchorCount - 1 - rank) / (anchorCount - 1)];
        for (const QPointF side :
             {QPointF(1, -1), QPointF(1, 1), QPointF(-1, -1), QPointF(-1, 1), QPointF(0, -1), QPointF(0, 1)}) {
            QRectF box({}, size);
            box.moveCenter(anchor + QPointF(side.x() * (box.width() / 2 + 3), side.y() * (box.height() / 2 + 2)));
            box.moveTo(std::max(bounds.left(), std::min(box.left(), bounds.right() - box.width())),
                       std::max(bounds.top(), std::min(box.top(), bounds.bottom() - box.height())));
            if (const double penalty = rankPenalty * rank + computePenalty(box); penalty < minPenalty) {
                minPenalty = penalty;
                bestBox = box;
            }
        }
    }
    return {bestBox, minPenalty};
}

} // namespace

bool canLabelDirectly(const Figure& figure) {
    constexpr std::size_t maxLabelCount = 5;
    const auto isSimpleCurve = [](const Series& series) {
        return series.inLegend ? series.type == Series::Type::Line && !series.x.empty()
                               : series.isPrevious || series.type == Series::Type::Rings;
    };
    return !figure.heatMap && (!figure.right || figure.hasSweepOnX) && figure.highlights.empty() &&
           std::ranges::all_of(figure.series, isSimpleCurve) && figure.makeLegendEntries().size() <= maxLabelCount;
}

std::vector<LabelLayout> layOutDirectLabels(const Renderer& plot, const std::vector<DirectLabel>& labels) {
    const std::vector<SampledCurve> curves = sampleCurves(plot);
    const QRectF area = plot.plotArea();
    // `bounds` includes the top margin, unless region labels occupy it.
    const QRectF bounds = area.adjusted(2, plot.figure().regions.empty() ? -plot.getTopMargin() : 0, -2, -1);
    std::vector<LabelLayout> layouts;
    for (const DirectLabel& label : labels) {
        const auto curve = std::ranges::find_if(curves, [&](const SampledCurve& candidate) {
            return candidate.isLabelAnchor && candidate.key == label.key;
        });
        const QPolygonF& anchors = curve->pixels;
        if (anchors.isEmpty()) { // A curve outside the plot area gets an empty box.
            layouts.emplace_back();
            continue;
        }
        const auto computePenalty = [&](const QRectF& box) {
            const auto overlapsBox = [&](const LabelLayout& other) {
                return other.box.adjusted(-6, 0, 6, 0).intersects(box);
            };
            return (std::ranges::any_of(layouts, overlapsBox) ? 1000 : 0) + computeCurvePenalty(box, label.key, curves);
        };
        // Use the abbreviation if `penalty` exceeds 0.25, which means that the full label overlaps or adjoins another
        // element, or is not at one of the last 3 anchors.
        const auto [box, penalty] = findBestBox(label.sizes.front(), anchors, bounds, computePenalty);
        const bool isAbbreviated = label.sizes.size() > 1 && penalty > 0.25;
        layouts.push_back({isAbbreviated ? findBestBox(label.sizes.back(), anchors, bounds, computePenalty).first : box,
                           isAbbreviated});
    }
    return layouts;
}

} // namespace gac
