#include "ui/plot/plot_text.h"

#include "ui/common/strings.h"

namespace gac {
namespace {

class AnnotationPainter {
public:
    AnnotationPainter(QPainter& painter, const Renderer& plot)
        : painter_(painter), plot_(plot), style_(plot.plotStyle()), area_(plot.plotArea()) {
        for (const LabelLayout& label : plot.legend().getDirectLabels(plot))
            occupiedRegion_ += label.box.toRect();
    }

    void paintLabel(const PlotLabel& label) {
        painter_.setFont(style_.makeFont(0.8));
        paintTextBox(makeLabelBox(plot_.mapValueToPixel(label.x, label.y), toQString(label.text)),
                     toQString(label.text), style_.theme.resolveColor(PaletteColor::Text));
    }

    void paintHighlight(const Highlight& highlight) {
        const QPointF anchor = plot_.mapValueToPixel(highlight.x, highlight.y);
        if (!area_.contains(anchor))
            return;
        const double radius = style_.zoom * (highlight.hasRing ? 6.5 : 2);
        painter_.setBrush(Qt::NoBrush);
        for (const QPen& pen :
             {QPen(style_.theme.getBackgroundColor(), 4 * style_.zoom), style_.makePen(highlight.color, 2, 0)}) {
            painter_.setPen(pen);
            if (highlight.hasRing)
                painter_.drawEllipse(anchor, radius, radius);
        }
        painter_.setFont(highlight.hasRing ? style_.makeFont(1, true) : style_.makeFont(0.85));
        paintTextBeside(anchor, radius + 3, toQString(highlight.text), style_.theme.resolveColor(highlight.color));
    }

    /// Adds the label "before" at the point where a previous curve is furthest from its current curve, if that distance
    /// exceeds 12 × `style_.zoom` pixels.
    void labelPreviousCurves() {
        QPointF furthest;
        double maxDistance = 12 * style_.zoom;
        for (const Series& previous : plot_.figure().series) {
            const auto current = std::ranges::find_if(plot_.figure().series, [&](const Series& series) {
                return !series.isPrevious && series.name == previous.name;
            });
            if (!previous.isPrevious || current == plot_.figure().series.end())
                continue;
            const QPolygonF curve = mapSeriesToPixels(*current), previousPixels = mapSeriesToPixels(previous);
            for (qsizetype i = 0; i < previousPixels.size(); i += 1 + previousPixels.size() / 50) {
                if (const double curveDistance = computeDistanceToCurve(previousPixels[i], curve);
                    curveDistance > maxDistance && area_.contains(previousPixels[i])) {
                    maxDistance = curveDistance;
                    furthest = previousPixels[i];
                }
            }
        }
        painter_.setFont(style_.makeFont(0.85));
        if (!furthest.isNull())
            paintTextBeside(furthest, 5, "before", style_.theme.getMutedColor());
    }

private:
    QPolygonF mapSeriesToPixels(const Series& series) const {
        QPolygonF pixels;
        for (std::size_t i = 0; i < series.x.size(); ++i)
            if (!std::isnan(series.x[i] + series.y[i]))
                pixels << plot_.mapValueToPixel(series.x[i], series.y[i], series.onRightAxis);
        return pixels;
    }

    static double computeDistanceToCurve(QPointF point, const QPolygonF& curve) {
        double minSquaredDistance = HUGE_VAL;
        for (qsizetype i = 1; i < curve.size(); ++i) {
            const QPointF segment = curve[i] - curve[i - 1], offset = point - curve[i - 1];
            const double projection =
                QPointF::dotProduct(offset, segment) / std::max(QPointF::dotProduct(segment, segment), 1e-9);
            const QPointF residual = offset - std::clamp(projection, 0.0, 1.0) * segment;
            minSquaredDistance = std::min(minSquaredDistance, QPointF::dotProduct(residual, residual));
        }
        return std::sqrt(minSquaredDistance);
    }

    /// Returns the bounding box of `annotation` around `center`, shifted into the plot area if necessary.
    QRectF makeLabelBox(QPointF center, const QString& annotation) const {
        const QFontMetricsF metrics(painter_.font());
        QRectF box(0, 0, metrics.horizontalAdvance(annotation) + 5, metrics.height());
        box.moveCenter(center);
        box.moveTo(std::max(area_.left() + 1, std::min(box.left(), area_.right() - box.width())),
                   std::max(area_.top(), std::min(box.top(), area_.bottom() - box.height())));
        return box;
    }

    /// Paints `annotation` on the side of `anchor` with the lowest overlap cost.
    void paintTextBeside(QPointF anchor, double spacing, const QString& annotation, QColor color) {
        const QSizeF size = makeLabelBox(anchor, annotation).size();
        const double dx = spacing + size.width() / 2, dy = spacing + size.height() / 2;
        std::vector<QRectF> boxes;
        for (const QPointF offset :
             {QPointF(0, -dy), QPointF(0, dy), QPointF(dx, 0), QPointF(-dx, 0), QPointF(dx, -dy), QPointF(-dx, -dy)})
            boxes.push_back(makeLabelBox(anchor + offset, annotation));
        paintTextBox(std::ranges::min(boxes, {}, [&](const QRectF& box) { return computeOverlapCost(box, anchor); }),
                     annotation, color);
    }

    int computeOverlapCost(const QRectF& box, QPointF anchor) {
        constexpr int samplesPerSegment = 8, collisionCost = 1000;
        if (plottedPoints_.isEmpty()) {
            for (const Series& series : plot_.figure().series) {
                const QPolygonF pixels =
                    series.isPrevious || series.x.size() > 500 ? QPolygonF() : mapSeriesToPixels(series);
                for (qsizetype i = 0; i < pixels.size(); ++i)
                    for (int k = 0; k < (series.type == Series::Type::Line && i > 0 ? samplesPerSegment : 1); ++k)
                        plottedPoints_ << pixels[i] + (pixels[std::max<qsizetype>(i - 1, 0)] - pixels[i]) * k /
                                                          samplesPerSegment;
            }
        }
        const auto crossesBox = [&](const ReferenceLine& referenceLine) {
            const QPointF pixel =
                plot_.mapValueToPixel(referenceLine.value, referenceLine.value, referenceLine.onRightAxis);
            return box.contains(referenceLine.vertical ? QPointF(pixel.x(), box.center().y())
                                                       : QPointF(box.center().x(), pixel.y()));
        };
        const bool collides = occupiedRegion_.intersects(box.toRect()) || box.adjusted(-2, -2, 2, 2).contains(anchor);
        return (collides ? collisionCost : 0) + int(std::ranges::count_if(plot_.figure().referenceLines, crossesBox)) +
               int(std::ranges::count_if(plottedPoints_, [&](QPointF point) { return box.contains(point); }));
    }

    void paintTextBox(const QRectF& box, const QString& annotation, QColor color) {
        if (occupiedRegion_.intersects(box.toRect()))
            return;
        occupiedRegion_ += box.toRect();
        QColor background = style_.theme.getBackgroundColor();
        background.setAlphaF(0.85F);
        painter_.fillRect(box, background);
        painter_.setPen(color);
        painter_.drawText(box, Qt::AlignCenter, annotation);
    }

    QPainter& painter_;
    const Renderer& plot_;
    const PlotStyle& style_;
    QRectF area_;
    QRegion occupiedRegion_;
    QPolygonF plottedPoints_; ///< Points sampled from the plotted series, computed lazily.
};

} // namespace

void paintAnnotations(QPainter& painter, const Renderer& plot) {
    AnnotationPainter annotationPainter(painter, plot);
    for (const Highlight& highlight : plot.figure().highlights)
        annotationPainter.paintHighlight(highlight);
    for (const PlotLabel& label : plot.figure().labels)
        annotationPainter.paintLabel(label);
    annotationPainter.labelPreviousCurves();
}

void paintMessage(QPainter& painter, const Renderer& plot) {
    const PlotStyle& style = plot.plotStyle();
    const bool isCentered = style.onPage || style.isThumbnail;
    QRectF bounds = QRectF(plot.viewport()).adjusted(20, 0, -20, 0);
    if (!isCentered)
        bounds.setBottom(0.62 * bounds.height() - 8);
    painter.setFont(style.makeFont());
    painter.setPen(style.theme.getMutedColor());
    painter.drawText(bounds, Qt::AlignHCenter | (isCentered ? Qt::AlignVCenter : Qt::AlignBottom) | Qt::TextWordWrap,
                     toQString(capitalizeMessage(formatFigureMessage(
                         plot.figure(), style.onPage ? RenderTarget::Page : RenderTarget::Screen))));
}

} // namespace gac
