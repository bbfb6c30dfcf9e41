#include "ui/plot/overlay.h"

#include "core/plot/typeset.h"
#include "ui/common/strings.h"
#include "ui/plot/heading.h"
#include "ui/style/application_style.h"

namespace gac {
namespace {

struct PointHit {
    const Series* series = nullptr;
    std::size_t index = 0;
};

PointHit findNearestPoint(const Renderer& plot, QPointF pixel, bool requiresSweepIndex) {
    PointHit hit;
    double minDistance = HUGE_VAL;
    for (const Series& series : plot.figure().series) {
        for (std::size_t i = 0;
             i < series.x.size() && !series.isPrevious && !(requiresSweepIndex && series.sweepIndices.empty()); ++i) {
            const QPointF offset = plot.mapValueToPixel(series.x[i], series.y[i], series.onRightAxis) - pixel;
            const bool usesXDistance = plot.figure().hasSweepOnX || series.type == Series::Type::Bars;
            if (const double distance = usesXDistance ? std::abs(offset.x()) : std::hypot(offset.x(), offset.y());
                distance < minDistance) {
                minDistance = distance;
                hit = {&series, i};
            }
        }
    }
    return hit;
}

template <class Visit>
void visitPointsAtSweepIndex(const Figure& figure, int sweepIndex, Visit visit) {
    for (const Series& series : figure.series)
        if (const auto found = std::ranges::find(series.sweepIndices, sweepIndex); found != series.sweepIndices.end())
            visit(series, std::size_t(found - series.sweepIndices.begin()));
}

/// Paints a vertical line at the pixel coordinate `x`, which passes behind the labels of the curves.
void paintCurrentValueLine(QPainter& painter, const Renderer& plot, double x) {
    QRegion region(plot.plotArea().toRect());
    for (const LabelLayout& label : plot.legend().getDirectLabels(plot))
        region -= label.box.toRect();
    painter.save();
    painter.setClipRegion(region);
    painter.drawLine(QLineF(x, plot.plotArea().top(), x, plot.plotArea().bottom()));
    painter.restore();
}

void paintCurrentPoint(QPainter& painter, const Renderer& plot, std::array<int, 2> sweepIndices) {
    const Figure& figure = plot.figure();
    const Theme& theme = plot.plotStyle().theme;
    const QRectF area = plot.plotArea();
    const double radius = 4.5 * plot.plotStyle().zoom;
    painter.setClipRect(area);
    if (const auto& heatMap = figure.heatMap; heatMap && !heatMap->xSweepIndices.empty()) {
        const auto column = std::ranges::find(heatMap->xSweepIndices, sweepIndices[0]),
                   row = std::ranges::find(heatMap->ySweepIndices, sweepIndices[1]);
        if (column != heatMap->xSweepIndices.end() && row != heatMap->ySweepIndices.end()) {
            const QPointF pixel = plot.mapValueToPixel(heatMap->x[column - heatMap->xSweepIndices.begin()],
                                                       heatMap->y[row - heatMap->ySweepIndices.begin()]);
            painter.setPen(QPen(Qt::white, 1));
            painter.drawLines({QLineF(pixel.x(), area.top(), pixel.x(), area.bottom()),
                               QLineF(area.left(), pixel.y(), area.right(), pixel.y())});
        }
    }
    bool needsLine = figure.hasSweepOnX;
    visitPointsAtSweepIndex(figure, sweepIndices[0], [&](const Series& series, std::size_t i) {
        const QPointF pixel = plot.mapValueToPixel(series.x[i], series.y[i], series.onRightAxis);
        painter.setPen(QPen(theme.getAccentColor(), 1.5 * plot.plotStyle().zoom));
        if (std::exchange(needsLine, false))
            paintCurrentValueLine(painter, plot, pixel.x());
        painter.setPen(QPen(theme.getBackgroundColor(), 1.5));
        painter.setBrush(theme.resolveColor(series.color));
        if (!std::isnan(pixel.x() + pixel.y()))
            painter.drawEllipse(pixel, radius, radius);
    });
    painter.setClipping(false);
}

void paintTooltip(QPainter& painter, const Renderer& plot, const QString& message, QPointF anchor) {
    const Theme& theme = plot.plotStyle().theme;
    const QRectF viewport = plot.viewport();
    painter.setFont(plot.plotStyle().makeFont(0.9));
    QRectF box = painter
                     .boundingRect(QRectF(0, 0, std::min(300 * plot.plotStyle().zoom, viewport.width() - 20), 1000),
                                   Qt::TextWordWrap, message)
                     .adjusted(-6, -4, 6, 4);
    box.moveTo(anchor.x() + 14 + box.width() < viewport.right() ? anchor.x() + 14
                                                                : std::max(1.0, anchor.x() - 14 - box.width()),
               std::max(1.0, std::min(anchor.y() + 8, viewport.bottom() - box.height() - 1)));
    painter.setPen(QPen(theme.getMutedColor(), 1));
    painter.setBrush(theme.getBackgroundColor());
    painter.drawRoundedRect(box, 4, 4);
    painter.setPen(theme.resolveColor(PaletteColor::Text));
    painter.drawText(box.adjusted(6, 4, 0, 0), Qt::TextWordWrap, message);
}

/// Paints `message` over the caption line, where it cannot cover a draggable point.
void paintTopLine(QPainter& painter, const Renderer& plot, const QString& message) {
    const PlotStyle& style = plot.plotStyle();
    const QRectF line(0, 0, plot.viewport().width(), style.getLineHeight());
    painter.fillRect(line, style.theme.getBackgroundColor());
    painter.setFont(style.makeFont(0.9));
    painter.setPen(style.theme.resolveColor(PaletteColor::Text));
    painter.drawText(line.adjusted(8, 0, 0, 0),
                     painter.fontMetrics().elidedText(message, Qt::ElideRight, int(line.width()) - 12));
}

QStringList formatHoverValues(const Renderer& plot, QPointF pixel) {
    const Figure& figure = plot.figure();
    QStringList lines;
    const auto addAxisValue = [&](const Axis& axis, double value) {
        lines << toQString(
            concat(stripScriptMarkers(axis.label), ": ", std::isnan(value) ? "none" : axis.formatAxisValue(value)));
    };
    const auto addSeriesValue = [&](const Series& series, std::size_t i) {
        const bool isMissing = std::isnan(series.y[i]);
        const std::string band =
            isMissing || series.low.empty()
                ? ""
                : concat("  (", formatMeasureValue(series.low[i]), " to ", formatMeasureValue(series.high[i]), ')');
        lines << toQString(concat(series.name, ": ",
                                  isMissing && !series.missingReasons.empty() ? series.missingReasons[i]
                                                                              : formatMeasureValue(series.y[i]),
                                  band));
    };
    if (const auto& heatMap = figure.heatMap) {
        const std::size_t cellIndex = findHeatMapCell(plot, *heatMap, pixel);
        const std::size_t column = cellIndex % heatMap->x.size(), row = cellIndex / heatMap->x.size();
        if (heatMap->rows.empty()) {
            addAxisValue(figure.x, heatMap->x[column]);
            addAxisValue(figure.y, heatMap->y[row]);
        } else {
            lines << QString("Samples %1 and %2").arg(heatMap->rows[row]).arg(heatMap->rows[column]);
        }
        addAxisValue(heatMap->colorAxis, heatMap->values[cellIndex]);
    } else if (const PointHit hit = findNearestPoint(plot, pixel, figure.hasSweepOnX); hit.series) {
        addAxisValue(figure.x, hit.series->x[hit.index]);
        if (figure.y.hasCategoryNames() && hit.series->type != Series::Type::Line)
            addAxisValue(figure.y, hit.series->y[hit.index]);
        else if (hit.series->sweepIndices.empty())
            addSeriesValue(*hit.series, hit.index);
        else
            visitPointsAtSweepIndex(figure, hit.series->sweepIndices[hit.index], addSeriesValue);
    }
    if (figure.gradientPair)
        lines << "To select two samples, click their points in a Fit panel, or their cell in the kernel.";
    return lines;
}

} // namespace

std::optional<std::size_t> findExperimentAtPixel(const Renderer& plot, QPointF pixel) {
    const std::optional<PlotPart> part = plot.findPart(pixel);
    for (const Series& series : plot.figure().series)
        if (part && series.getStyleKey() == part->key)
            return series.experimentIndex;
    const PointHit hit = plot.plotArea().contains(pixel) ? findNearestPoint(plot, pixel, false) : PointHit();
    return hit.series ? hit.series->experimentIndex : std::nullopt;
}

std::size_t findHeatMapCell(const Renderer& plot, const HeatMap& heatMap, QPointF pixel) {
    const auto toCellIndex = [](double position, std::size_t cellCount) {
        return std::size_t(std::clamp(position * double(cellCount), 0.0, double(cellCount) - 1));
    };
    return toCellIndex(plot.mapPixelToPosition(pixel).y(), heatMap.y.size()) * heatMap.x.size() +
           toCellIndex(plot.mapPixelToPosition(pixel).x(), heatMap.x.size());
}

std::optional<int> findTrainingRow(const Renderer& plot, QPointF pixel) {
    std::optional<int> row;
    double minDistance = 9 * plot.plotStyle().zoom;
    for (const Series& series : plot.figure().series) {
        for (std::size_t i = 0; i < series.rows.size(); ++i) {
            if (const double distance = QLineF(plot.mapValueToPixel(series.x[i], series.y[i]), pixel).length();
                distance < minDistance) {
                minDistance = distance;
                row = series.rows[i];
            }
        }
    }
    return row;
}

std::array<int, 2> findSweepIndices(const Renderer& plot, QPointF pixel) {
    if (const auto& heatMap = plot.figure().heatMap; heatMap && !heatMap->xSweepIndices.empty()) {
        const std::size_t cellIndex = findHeatMapCell(plot, *heatMap, pixel);
        return {heatMap->xSweepIndices[cellIndex % heatMap->x.size()],
                heatMap->ySweepIndices[cellIndex / heatMap->x.size()]};
    }
    const PointHit hit = findNearestPoint(plot, pixel, true);
    return {hit.series ? hit.series->sweepIndices[hit.index] : -1, -1};
}

void Overlay::paint(QPainter& painter, const Renderer& plot) const {
    const bool hasPlot = plot.figure().message.empty();
    if (currentIndices && hasPlot)
        paintCurrentPoint(painter, plot, *currentIndices);
    QColor dimColor = plot.plotStyle().theme.getBackgroundColor();
    dimColor.setAlphaF(0.65F);
    if (isDimmed)
        painter.fillRect(plot.viewport(), dimColor);
    if (hasFocusRing)
        paintRoundedBox(painter, plot.viewport(), {}, plot.plotStyle().theme.getAccentColor(), controlRadius, 2);
    if (!warning.isEmpty()) {
        painter.setFont(plot.plotStyle().makeFont(0.9));
        const QRectF box = painter.boundingRect(QRectF(plot.viewport()).adjusted(0, 0, -8, 0), Qt::AlignRight, warning);
        painter.fillRect(box.adjusted(-6, 0, 8, 0), plot.plotStyle().theme.getBackgroundColor());
        painter.setPen(plot.plotStyle().theme.resolveColor(PaletteColor::Red));
        painter.drawText(box, warning);
    }
    if (!mousePosition || !hasPlot || isDimmed)
        return;
    if (plot.figure().editablePoints && plot.plotArea().contains(*mousePosition))
        return paintTopLine(painter, plot,
                            findTrainingRow(plot, *mousePosition)
                                ? "Drag this sample, or right-click to delete it"
                                : formatHoverValues(plot, *mousePosition).join(",  ") +
                                      ".  Double-click adds a sample");
    // Above the plot area, the tooltip shows the full caption, because the caption line may be elided.
    const QString message =
        plot.plotArea().contains(*mousePosition) ? formatHoverValues(plot, *mousePosition).join('\n')
        : mousePosition->y() < plot.plotStyle().getLineHeight()
            ? toQString(stripScriptMarkers(formatCaptionLine(plot.figure(), plot.plotStyle().showsCaption)))
            : "";
    if (!message.isEmpty())
        paintTooltip(painter, plot, message, *mousePosition);
}

} // namespace gac
