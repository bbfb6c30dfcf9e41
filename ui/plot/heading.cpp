#include "ui/plot/heading.h"

#include "ui/common/rich_text.h"
#include "ui/common/strings.h"

namespace gac {
namespace {

double layOutParagraph(QPainter* painter, const Renderer& plot, QPointF topLeft, const std::string& paragraph,
                       const QFont& font, QColor color) {
    constexpr qsizetype maxLineCount = 4;
    const double width = plot.viewport().width() - 2 * Renderer::sideMargin, lineHeight = QFontMetricsF(font).height();
    QStringList lines = wrapText(toQString(paragraph), font, width);
    if (lines.size() > maxLineCount)
        lines = lines.first(maxLineCount - 1) << elideText(lines.sliced(maxLineCount - 1).join(' '), font, width);
    for (qsizetype i = 0; painter && i < lines.size(); ++i) {
        painter->setFont(font);
        painter->setPen(color);
        paintText(*painter,
                  {topLeft.x() + Renderer::sideMargin, topLeft.y() + double(i) * lineHeight, width, lineHeight},
                  lines[i]);
    }
    return lines.isEmpty() ? 0 : double(lines.size()) * lineHeight + 1;
}

/// Returns the findings and the caption of `figure`, without a final period.
std::string formatSubtitle(const Figure& figure) {
    StringList parts{formatFindings(figure), figure.formatCaption()};
    std::erase(parts, "");
    return joinStrings(parts, ". ");
}

} // namespace

std::string formatCaptionLine(const Figure& figure, bool withCaption) {
    const std::string footnotes = formatFootnotes(figure, RenderTarget::Screen);
    const std::string caption = withCaption ? formatSubtitle(figure) : "";
    const bool needsPeriod = !footnotes.empty() && !caption.empty() && !caption.ends_with('.');
    return std::string(trimWhitespace(concat(caption, needsPeriod ? ". " : " ", footnotes)));
}

double layOutHeading(QPainter* painter, const Renderer& plot, QPointF topLeft) {
    const Figure& figure = plot.figure();
    const PlotStyle& style = plot.plotStyle();
    if (style.isThumbnail || (!style.onPage && !figure.message.empty()))
        return 0;
    if (!style.onPage) {
        // The text has a single line, so that changes of its length do not resize the plot.
        const QString caption = toQString(formatCaptionLine(figure, style.showsCaption));
        if (painter) {
            const QRectF line(Renderer::sideMargin, 0, plot.viewport().width() - 2 * Renderer::sideMargin,
                              style.getLineHeight() - 2);
            painter->setFont(style.makeFont(0.9));
            painter->setPen(style.theme.getMutedColor());
            paintText(*painter, line, elideText(caption, painter->font(), line.width()));
        }
        return caption.isEmpty() ? 0 : style.getLineHeight();
    }
    double height = 4;
    height += layOutParagraph(painter, plot, topLeft + QPointF(0, height), figure.title, style.makeFont(1, true),
                              style.theme.resolveColor(PaletteColor::Text));
    if (figure.message.empty())
        height += layOutParagraph(painter, plot, topLeft + QPointF(0, height), formatSubtitle(figure),
                                  style.makeFont(0.9), style.theme.getMutedColor());
    return height;
}

double layOutFootnotes(QPainter* painter, const Renderer& plot, QPointF topLeft) {
    const PlotStyle& style = plot.plotStyle();
    if (!style.onPage || !plot.figure().message.empty())
        return 0;
    const double height = layOutParagraph(painter, plot, topLeft, formatFootnotes(plot.figure(), RenderTarget::Page),
                                          style.makeFont(0.8), style.theme.getMutedColor());
    return height > 0 ? height + 3 : 0;
}

void paintAxisLabels(QPainter& painter, const Renderer& plot) {
    constexpr double padding = 5;
    const Figure& figure = plot.figure();
    const QRectF area = plot.plotArea();
    painter.setFont(plot.plotStyle().makeFont());
    painter.setPen(plot.plotStyle().getAxisTextColor());
    const double height = QFontMetricsF(painter.font()).height(), inset = padding + height / 2;
    const auto paintLabel = [&](const Axis& axis, QPointF center, double degrees, double maxWidth) {
        const QString label = elideText(toQString(axis.label), painter.font(), maxWidth);
        painter.save();
        painter.translate(center);
        painter.rotate(degrees);
        paintText(painter, {-measureTextWidth(label, painter.font()) / 2, -height / 2, maxWidth, height}, label);
        painter.restore();
    };
    const double maxVerticalLength = area.height() + 2 * height;
    for (const PlotPart& part : plot.getAxisParts()) {
        if (part.kind == PlotPart::Kind::XAxis)
            paintLabel(figure.x, {area.center().x(), part.box.bottom() - inset}, 0, area.width() + 2 * height);
        else if (part.kind == PlotPart::Kind::YAxis)
            paintLabel(figure.y, {part.box.left() + inset, area.center().y()}, -90, maxVerticalLength);
        else
            paintLabel(*figure.getRightAxis(), {part.box.right() - inset, area.center().y()}, 90, maxVerticalLength);
    }
}

} // namespace gac
