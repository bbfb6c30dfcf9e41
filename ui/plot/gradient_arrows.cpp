#include "ui/plot/gradient_arrows.h"

#include "core/plot/measure_style.h"
#include "ui/common/strings.h"
#include "ui/style/application_style.h"

namespace gac {
namespace {

class AngleDiagramPainter {
public:
    AngleDiagramPainter(QPainter& painter, const PlotStyle& style, const QRectF& area)
        : painter_(painter), style_(style), area_(area) {
        const double margin = (style_.isThumbnail ? 6 : 24) * style_.zoom;
        radius_ = std::max(10.0, std::min(area_.width() / 2 - 1.5 * margin, area_.height() - 2 * margin));
        center_ = area_.center() + QPointF(0, radius_ / 2);
    }

    void paint(double cosine) {
        const double degrees = qRadiansToDegrees(std::acos(cosine));
        paintAngleAxis(degrees);
        painter_.setPen(style_.makePen(PaletteColor::Selection, 1.2, 0));
        painter_.setBrush(style_.theme.blendWithBackground(PaletteColor::Selection, 0.15));
        painter_.drawPie(getCircleBounds(0.36), 0, int(16 * degrees));
        paintArrow(0, PaletteColor::Selection);
        paintArrow(degrees, PaletteColor::Selection);
        if (style_.isThumbnail)
            return;
        const QFont largeFont = style_.makeFont(1.2, true);
        const double labelRadiusFraction = 1 + 12 * style_.zoom / radius_;
        paintLabel("A", computePolarPoint(0, labelRadiusFraction) + QPointF(0, degrees < 8 ? 7 * style_.zoom : 0),
                   largeFont, style_.theme.resolveColor(PaletteColor::Selection));
        paintLabel("B", computePolarPoint(std::max(degrees, 3.0), labelRadiusFraction), largeFont,
                   style_.theme.resolveColor(PaletteColor::Selection));
        paintLabel(QString("%1°").arg(degrees, 0, 'f', degrees < 10 ? 1 : 0), center_ + QPointF(0, 13 * style_.zoom),
                   largeFont, style_.theme.resolveColor(PaletteColor::Selection));
    }

private:
    QPointF computePolarPoint(double degrees, double radiusFraction) const {
        return center_ + radiusFraction * radius_ *
                             QPointF(std::cos(qDegreesToRadians(degrees)), -std::sin(qDegreesToRadians(degrees)));
    }

    QRectF getCircleBounds(double radiusFraction) const {
        return {center_ - radiusFraction * QPointF(radius_, radius_), 2 * radiusFraction * QSizeF(radius_, radius_)};
    }

    void paintLabel(const QString& label, QPointF center, const QFont& font, QColor color) {
        painter_.setFont(font);
        painter_.setPen(color);
        painter_.drawText(QRectF(center, QSizeF()), Qt::AlignCenter | Qt::TextDontClip, label);
    }

    void paintAngleAxis(double arrowDegrees) {
        painter_.setPen(QPen(style_.theme.blendWithBackground(PaletteColor::Slate, 0.35), style_.zoom));
        painter_.setBrush(Qt::NoBrush);
        painter_.drawPie(getCircleBounds(1), 0, 16 * 180);
        for (int degrees = 15; degrees < 180; degrees += 15)
            painter_.drawLine(computePolarPoint(degrees, degrees == 90 ? 0 : 0.96), computePolarPoint(degrees, 1));
        if (style_.isThumbnail)
            return;
        const QPointF labelOffset(0, 13 * style_.zoom);
        const QFont font = style_.makeFont(0.85);
        paintLabel("parallel", computePolarPoint(0, 0.72) + labelOffset, font, style_.theme.getMutedColor());
        paintLabel("opposite", computePolarPoint(180, 0.72) + labelOffset, font, style_.theme.getMutedColor());
        paintLabel("orthogonal", computePolarPoint(90, 1) + QPointF(arrowDegrees > 90 ? 46 : -46, -8) * style_.zoom,
                   font, style_.theme.getMutedColor());
    }

    void paintArrow(double degrees, PaletteColor color) {
        const double headFraction = 13 * style_.zoom / radius_;
        const QPointF headBase = computePolarPoint(degrees, 1 - headFraction),
                      headOffset = computePolarPoint(degrees + 90, 0.45 * headFraction) - center_;
        painter_.setPen(style_.makePen(color, 3, 0));
        painter_.drawLine(center_, headBase);
        painter_.setPen(Qt::NoPen);
        painter_.setBrush(style_.theme.resolveColor(color));
        painter_.drawPolygon(QPolygonF({computePolarPoint(degrees, 1), headBase + headOffset, headBase - headOffset}));
    }

    QPainter& painter_;
    const PlotStyle& style_;
    QRectF area_;
    QPointF center_;
    double radius_ = 0;
};

/// Paints the GAC of `pair` as a number above a bar from 0 to 1, centered in `area`.
void paintComplexityReadout(QPainter& painter, const PlotStyle& style, const QRectF& area, const GradientPair& pair) {
    const double unit = style.zoom * unitsPerEm, width = std::min(area.width(), 15 * unit);
    const QColor color = style.theme.resolveColor(getMeasureStyle(gacMeasure).color);
    const auto makeRow = [&](double top, double height) {
        return QRectF(area.center().x() - width / 2, area.center().y() + top * unit, width, height * unit);
    };
    painter.setPen(color);
    painter.setFont(style.makeFont(2.8, true));
    painter.drawText(makeRow(-3, 3.6), Qt::AlignCenter | Qt::TextDontClip,
                     toQString(formatMeasureValue(pair.complexity)));
    painter.setPen(style.theme.getMutedColor());
    painter.setFont(style.makeFont(0.95));
    painter.drawText(makeRow(-5.6, 2.6), Qt::AlignCenter | Qt::TextDontClip,
                     toQString(pair.complexityLabel + ",\nover all pairs"));
    painter.setFont(style.makeFont(0.85));
    painter.drawText(makeRow(2.2, 1.4), Qt::AlignLeft, "0 parallel");
    painter.drawText(makeRow(2.2, 1.4), Qt::AlignRight, "1 orthogonal");
    QRectF bar = makeRow(1, 0.7);
    paintRoundedBox(painter, bar, style.theme.getBorderColor(), {}, bar.height() / 2);
    bar.setWidth(width * std::clamp(pair.complexity, 0.0, 1.0));
    paintRoundedBox(painter, bar, color, {}, bar.height() / 2);
}

} // namespace

void paintGradientArrows(QPainter& painter, const Renderer& plot) {
    const std::optional<GradientPair>& pair = plot.figure().gradientPair;
    if (!pair)
        return;
    const PlotStyle& style = plot.plotStyle();
    QRectF area = plot.plotArea();
    if (!std::isnan(pair->complexity) && !style.isThumbnail && area.width() > 300 * style.zoom) {
        const double readoutWidth = std::max(0.33 * area.width(), 125 * style.zoom);
        paintComplexityReadout(painter, style, area.adjusted(area.width() - readoutWidth, 0, 0, 0), *pair);
        area.setWidth(area.width() - readoutWidth);
    }
    AngleDiagramPainter(painter, style, area).paint(pair->cosine);
}

} // namespace gac
