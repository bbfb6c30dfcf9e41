#include "ui/common/rich_text.h"

#include "core/plot/typeset.h"
#include "ui/common/strings.h"

namespace gac {
namespace {

/// Calls visitRun(text, font, offset from the baseline origin) for each text run of `markup`, and returns the total
/// width.
template <class Visitor>
double forEachTextRun(const QString& markup, const QFont& font, Visitor visitRun) {
    static const QChar subscript = toQString(subscriptMarker)[0], superscript = toQString(superscriptMarker)[0],
                       baseline = toQString(baselineMarker)[0];
    const auto isMarker = [](QChar c) { return c == subscript || c == superscript || c == baseline; };
    QChar marker = baseline;
    double scriptX = 0, endX = 0;
    for (auto start = markup.begin();;) {
        const auto runEnd = std::find_if(start, markup.end(), isMarker);
        const QString run(start, runEnd - start);
        if (marker == baseline && !run.isEmpty()) {
            visitRun(run, font, QPointF(endX, 0));
            scriptX = endX += QFontMetricsF(font).horizontalAdvance(run);
        } else if (!run.isEmpty()) {
            // The subscript and the superscript of one symbol both start at `scriptX`.
            const double size = QFontInfo(font).pixelSize();
            QFont scriptFont = font;
            scriptFont.setPixelSize(int(std::lround(0.74 * size)));
            visitRun(run, scriptFont, QPointF(scriptX, size * (marker == subscript ? 0.22 : -0.36)));
            endX = std::max(endX, scriptX + QFontMetricsF(scriptFont).horizontalAdvance(run));
        }
        if (runEnd == markup.end())
            return endX;
        marker = *runEnd;
        start = runEnd + 1;
    }
}

} // namespace

double measureTextWidth(const QString& markup, const QFont& font) {
    return forEachTextRun(markup, font, [](const QString&, const QFont&, QPointF) {});
}

QString elideText(const QString& markup, const QFont& font, double maxWidth) {
    constexpr qsizetype maxLength = 600;
    QString line = markup.left(maxLength).replace('\n', ' ').replace('\r', ' ').replace('\t', ' ');
    if (line.isEmpty() || measureTextWidth(line, font) <= maxWidth)
        return line;
    qsizetype prefixLength = 0;
    for (qsizetype step = 512; step > 0; step /= 2)
        if (prefixLength + step < line.size() &&
            measureTextWidth(line.left(prefixLength + step) + "…", font) <= maxWidth)
            prefixLength += step;
    return line.left(line[prefixLength].isLowSurrogate() ? prefixLength - 1 : prefixLength) + "…";
}

QStringList wrapText(const QString& markup, const QFont& font, double maxWidth) {
    QStringList lines;
    for (const QString& word : markup.split(' ', Qt::SkipEmptyParts)) {
        if (!lines.isEmpty() && measureTextWidth(lines.back() + ' ' + word, font) <= maxWidth)
            lines.back() += ' ' + word;
        else
            lines << word;
    }
    for (QString& line : lines)
        line = elideText(line, font, maxWidth);
    return lines;
}

void paintText(QPainter& painter, const QRectF& box, const QString& markup) {
    const QFont font = painter.font();
    const QFontMetricsF metrics(font);
    const QPointF start(box.left(), box.center().y() + (metrics.ascent() - metrics.descent()) / 2);
    forEachTextRun(markup, font, [&](const QString& run, const QFont& runFont, QPointF offset) {
        painter.setFont(runFont);
        painter.drawText(start + offset, run);
    });
    painter.setFont(font);
}

} // namespace gac
