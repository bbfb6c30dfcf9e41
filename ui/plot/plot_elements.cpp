#include "ui/plot/plot_elements.h"

#include "core/plot/curve_geometry.h"
#include "ui/common/rich_text.h"
#include "ui/common/strings.h"
#include "ui/plot/plot_text.h"

namespace gac {
namespace {

void paintReferenceLine(QPainter& painter, const Renderer& plot, const ReferenceLine& referenceLine) {
    const QRectF area = plot.plotArea();
    const QPointF pixel = plot.mapValueToPixel(referenceLine.value, referenceLine.value, referenceLine.onRightAxis);
    const QLineF line = referenceLine.vertical ? QLineF(pixel.x(), area.top(), pixel.x(), area.bottom())
                                               : QLineF(area.left(), pixel.y(), area.right(), pixel.y());
    painter.setPen(plot.plotStyle().makePen(referenceLine));
    if (area.contains(line.center()))
        painter.drawLine(line);
}

void paintBars(QPainter& painter, const Renderer& plot, const Series& series) {
    const double halfWidth = series.x.size() > 1 ? 0.44 * (series.x[1] - series.x[0]) : 0.5;
    for (std::size_t i = 0; i < series.x.size(); ++i) {
        if (std::isnan(series.y[i]))
            continue;
        const QRectF bar(plot.mapValueToPixel(series.x[i] - halfWidth, series.y[i]),
                         plot.mapValueToPixel(series.x[i] + halfWidth, 0));
        if (const QRectF visibleRect = bar.normalized() & plot.plotArea(); !visibleRect.isEmpty())
            painter.fillRect(visibleRect, plot.plotStyle().theme.resolveColor(series.color));
    }
}

void paintErrorBars(QPainter& painter, const Renderer& plot, const Series& series) {
    const Figure& figure = plot.figure();
    painter.setPen(plot.plotStyle().makePen(series.color, 1, 0));
    for (std::size_t i = 0; i < series.low.size(); ++i) {
        const double x = figure.x.mapToPosition(series.x[i]), low = figure.y.mapToPosition(series.low[i]),
                     high = figure.y.mapToPosition(series.high[i]);
        if (std::isnan(x + low + high))
            continue;
        for (const Polyline& bar : clipPolyline({{x, low}, {x, high}}, figure.x.getViewRange(figure.xRange),
                                                figure.y.getViewRange(figure.yRange)))
            painter.drawLine(plot.mapPositionToPixel(bar.front()), plot.mapPositionToPixel(bar.back()));
    }
}

/// Paints arrowheads at equal arc-length intervals along `series`, which need not be monotonic in x.
void paintArrows(QPainter& painter, const Renderer& plot, const Series& series) {
    const double spacing = 110 * plot.plotStyle().zoom, size = 5 * plot.plotStyle().zoom;
    painter.setPen(Qt::NoPen);
    painter.setBrush(plot.plotStyle().theme.resolveColor(series.color));
    double arcLength = spacing / 2;
    for (std::size_t i = 1; i < series.x.size(); ++i) {
        const QLineF segment(plot.mapValueToPixel(series.x[i - 1], series.y[i - 1]),
                             plot.mapValueToPixel(series.x[i], series.y[i]));
        arcLength += std::isnan(segment.length()) ? 0 : segment.length();
        if (arcLength < spacing || !(segment.length() >= 4) || !plot.plotArea().contains(segment.center()))
            continue;
        arcLength = 0;
        const QPointF tangent = (segment.p2() - segment.p1()) * size / segment.length(),
                      normal(-0.8 * tangent.y(), 0.8 * tangent.x());
        painter.drawPolygon(QPolygonF(
            {segment.center() + tangent, segment.center() - tangent + normal, segment.center() - tangent - normal}));
    }
}

/// Renders one marker of `series` to an image, so that paintDots() can blit it instead of rasterizing each marker.
QImage renderDotImage(const Renderer& plot, const Series& series) {
    const int side = 2 * int(7 * plot.plotStyle().zoom);
    QImage image(QSize(side, side) * plot.devicePixelRatioF(), QImage::Format_ARGB32_Premultiplied);
    image.setDevicePixelRatio(plot.devicePixelRatioF());
    image.fill(Qt::transparent);
    QPainter painter(&image);
    painter.setRenderHint(QPainter::Antialiasing);
    paintDot(painter, series, plot.plotStyle(), QPointF(side, side) / 2,
             plot.plotStyle().theme.resolveColor(series.color));
    return image;
}

void paintDots(QPainter& painter, const Renderer& plot, const Series& series) {
    const auto& heatMap = plot.figure().heatMap;
    const bool usesCachedImage =
        series.type != Series::Type::Line && series.colorValues.empty() && !plot.plotStyle().onPage;
    const QImage dot = usesCachedImage ? renderDotImage(plot, series) : QImage();
    const auto isMissing = [&](std::size_t i) { return i >= series.x.size() || std::isnan(series.x[i] + series.y[i]); };
    for (std::size_t i = 0; i < series.x.size(); ++i) {
        // A line series needs a dot only for an isolated point, whose neighbors are both missing.
        if (isMissing(i) || (series.type == Series::Type::Line && !(isMissing(i - 1) && isMissing(i + 1))))
            continue;
        const QColor fill = heatMap && !series.colorValues.empty()
                                ? sampleViridis(heatMap->colorAxis.mapToPosition(series.colorValues[i]))
                                : plot.plotStyle().theme.resolveColor(series.color);
        const QPointF center = plot.mapValueToPixel(series.x[i], series.y[i], series.onRightAxis);
        if (!plot.plotArea().contains(center))
            continue;
        if (usesCachedImage)
            painter.drawImage(center - QRectF({}, dot.deviceIndependentSize()).center(), dot);
        else
            paintDot(painter, series, plot.plotStyle(), center, fill);
    }
}

/// Shades the regions, and paints their labels above the plot area. A label that would overlap an earlier one is
/// skipped.
void paintRegions(QPainter& painter, const Renderer& plot) {
    const PlotStyle& style = plot.plotStyle();
    const QRectF area = plot.plotArea();
    painter.setFont(style.makeFont(0.85));
    painter.setPen(style.theme.getMutedColor());
    QRegion occupied;
    for (const Region& region : plot.figure().regions) {
        const auto getPixelX = [&](double x) { return plot.mapValueToPixel(x, 0).x(); };
        const QRectF box = area & QRectF(QPointF(getPixelX(region.x.low), area.top()),
                                         QPointF(getPixelX(region.x.high), area.bottom()));
        if (box.isEmpty())
            continue;
        if (region.color)
            painter.fillRect(box, style.theme.blendWithBackground(*region.color, 0.09));
        const QString label = toQString(region.label);
        QRectF labelBox(0, area.top() - style.getLineHeight(), measureTextWidth(label, painter.font()) + 6,
                        style.getLineHeight());
        labelBox.moveLeft(
            std::min(box.center().x() - labelBox.width() / 2, plot.viewport().right() - labelBox.width()));
        if (style.isThumbnail || occupied.intersects(labelBox.toRect()))
            continue;
        occupied += labelBox.toRect();
        painter.drawText(labelBox, Qt::AlignCenter, label);
    }
}

/// Paints each cell of `heatMap` in its class color, blended with the background according to `heatMap.margins`. The
/// fade to the background color at the decision boundary hides the cell edges.
void paintClassMap(QPainter& painter, const Renderer& plot, const HeatMap& heatMap) {
    const Theme& theme = plot.plotStyle().theme;
    QImage image(int(heatMap.x.size()), int(heatMap.y.size()), QImage::Format_RGB32);
    for (int cell = 0; cell < std::ssize(heatMap.values); ++cell) {
        const double classIndex =
            std::fmin(std::fmax(std::round(heatMap.values[cell]), 0), double(heatMap.classColors.size()) - 1);
        const double strength = 0.34 * std::sqrt(std::fmin(heatMap.margins[cell], 1));
        image.setPixelColor(cell % image.width(), image.height() - 1 - cell / image.width(),
                            theme.blendWithBackground(heatMap.classColors[std::size_t(classIndex)], strength));
    }
    // PDF and SVG viewers may not interpolate images, so `image` is upscaled by a factor of 4 for export.
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawImage(plot.plotArea(), plot.plotStyle().onPage ? image.scaled(4 * image.size(), Qt::IgnoreAspectRatio,
                                                                              Qt::SmoothTransformation)
                                                               : image);
}

} // namespace

void paintDot(QPainter& painter, const Series& series, const PlotStyle& style, QPointF center, QColor fill) {
    const bool isRing = series.type == Series::Type::Rings, isDense = series.isDense;
    if (isDense && series.colorValues.empty())
        fill.setAlphaF(0.7F);
    const QPen outlinePen = !series.colorValues.empty() ? QPen(Qt::white, 1)
                            : series.hasOutline         ? QPen(style.theme.getBackgroundColor(), 1.2 * style.zoom)
                                                        : QPen(Qt::NoPen);
    painter.setPen(isRing ? style.makePen(series.color, isDense ? 1 : 1.5, 0) : outlinePen);
    painter.setBrush(isRing ? style.theme.getBackgroundColor() : fill);
    const double radius = style.zoom * (style.isThumbnail ? 0.6 : 1) *
                          (isDense && series.colorValues.empty()   ? 2.4
                           : isRing || !series.colorValues.empty() ? 3.6
                           : series.hasOutline                     ? 4.6
                                                                   : 3.2);
    painter.drawEllipse(center, radius, radius);
}

void paintBands(QPainter& painter, const Renderer& plot) {
    const Figure& figure = plot.figure();
    if (!figure.message.empty())
        return;
    paintRegions(painter, plot);
    if (figure.heatMap && !figure.heatMap->classColors.empty())
        paintClassMap(painter, plot, *figure.heatMap);
    // Antialiasing is enabled only for exports, because antialiased bands dominate the rendering time on screen.
    painter.setRenderHint(QPainter::Antialiasing, plot.plotStyle().onPage);
    for (const Series& series : figure.series) {
        if (series.low.empty() || series.type != Series::Type::Line)
            continue;
        QPainterPath band;
        band.setFillRule(Qt::WindingFill);
        for (const CurveSegment& segment : splitIntoSegments(figure, series)) {
            for (const Polyline& polygon : makeBandPolygons(segment.high, segment.low)) {
                QPolygonF pixels;
                for (const auto& position :
                     clipPolygon(polygon, figure.x.getViewRange(figure.xRange), figure.y.getViewRange(figure.yRange)))
                    pixels << plot.mapPositionToPixel(position);
                band.addPolygon(pixels);
                band.closeSubpath();
            }
        }
        QColor tint = plot.plotStyle().theme.resolveColor(series.color);
        tint.setAlphaF(0.17F);
        painter.fillPath(band, tint);
    }
}

void paintPlotElements(QPainter& painter, const Renderer& plot) {
    const Figure& figure = plot.figure();
    if (!figure.message.empty())
        return paintMessage(painter, plot);
    for (const Series& series : figure.series)
        if (series.type == Series::Type::Dots)
            paintErrorBars(painter, plot, series);
    for (const Series& series : figure.series) {
        if (series.type == Series::Type::Bars)
            paintBars(painter, plot, series);
        else if (!series.isPrevious)
            paintDots(painter, plot, series);
        if (series.hasArrows)
            paintArrows(painter, plot, series);
    }
    for (const ReferenceLine& referenceLine : figure.referenceLines)
        paintReferenceLine(painter, plot, referenceLine);
    if (!plot.plotStyle().isThumbnail)
        paintAnnotations(painter, plot);
}

} // namespace gac
