#pragma once

#include "core/plot/page_layout.h"
#include "ui/style/theme.h"

#include <QFont>
#include <QPen>

namespace gac {

/// Rendering options of a plot, and the fonts and pens derived from them.
struct PlotStyle {
    Theme theme;
    bool onPage = false; ///< Whether the plot is drawn for an export. Only exports include the title.
    bool dashed = false;
    bool showsCaption = true; ///< Whether the on-screen caption line includes the findings and caption.
    bool isThumbnail = false; ///< Whether only the data is drawn, without axes or labels.
    double zoom = 1;          ///< Scale factor of text and markers. Line widths scale with zoom^1.4.

    QFont makeFont(double scale = 1, bool bold = false) const {
        QFont font = onPage ? QFont(figureFontFamily) : QFont();
        font.setPixelSize(int(std::lround(zoom * scale * unitsPerEm)));
        font.setWeight(!bold ? QFont::Normal : onPage ? QFont::Bold : QFont::DemiBold);
        // Hinted glyph widths are specific to one resolution, so they would be incorrect at the page's resolution.
        font.setHintingPreference(onPage ? QFont::PreferNoHinting : QFont::PreferVerticalHinting);
        if (!onPage)
            font.setStyleStrategy(QFont::PreferNoShaping); // Shaping with Inter would take a sixth of each frame.
        return font;
    }

    /// Returns the color of tick labels and axis labels.
    QColor getAxisTextColor() const { return onPage ? theme.resolveColor(PaletteColor::Text) : theme.getMutedColor(); }

    double getLineHeight() const { return 16 * zoom; }

    QPen makePen(const Color& color, double width, int dashPattern) const {
        static const std::array<QList<qreal>, 5> patterns{
            {{4, 2}, {1, 1.5}, {6, 1.5, 1, 1.5}, {9, 2.5}, {4, 1.5, 1, 1.5, 1, 1.5}}};
        QPen pen(theme.resolveColor(color), std::pow(zoom, 1.4) * width, Qt::SolidLine,
                 dashPattern > 0 ? Qt::FlatCap : Qt::RoundCap, Qt::RoundJoin);
        if (dashPattern > 0)
            pen.setDashPattern(patterns[(dashPattern - 1) % patterns.size()]);
        return pen;
    }

    QPen makePen(const Series& series) const {
        if (series.isPrevious)
            return {theme.blendWithBackground(series.color, 0.3), 2 * zoom};
        return makePen(series.color, series.isThin ? 1.3 : 2, dashed || series.alwaysDashed ? series.dashPattern : 0);
    }

    QPen makePen(const ReferenceLine& referenceLine) const {
        return makePen(referenceLine.color, 1.2, referenceLine.dashPattern);
    }
};

} // namespace gac
