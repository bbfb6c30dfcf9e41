#include "ui/plot/legend.h"

#include "core/base/format.h"
#include "ui/common/rich_text.h"
#include "ui/common/strings.h"
#include "ui/plot/plot_elements.h"

namespace gac {
namespace {

constexpr double legendRowFontScale = 0.9, legendColumnFontScale = 0.85;
constexpr double swatchSpacing = 4;

bool hasCurveEndpoint(const Series& series) {
    return !series.x.empty();
}

/// Returns the y coordinates closest to the ascending `targetYs` that are at least `spacing` apart and within `bounds`.
std::vector<double> resolveLabelOverlaps(const std::vector<double>& targetYs, double spacing, Interval bounds) {
    struct Cluster {
        double top;
        int count;
    };
    std::vector<Cluster> clusters;
    const auto clampCluster = [&](Cluster cluster) {
        return Cluster{std::max(bounds.low, std::min(cluster.top, bounds.high - (cluster.count - 1) * spacing)),
                       cluster.count};
    };
    for (const double targetY : targetYs) {
        Cluster next{targetY, 1};
        while (!clusters.empty() &&
               clampCluster(clusters.back()).top + clusters.back().count * spacing > clampCluster(next).top) {
            const Cluster last = clusters.back();
            clusters.pop_back();
            next = {(last.count * last.top + next.count * (next.top - last.count * spacing)) /
                        (last.count + next.count),
                    last.count + next.count};
        }
        clusters.push_back(next);
    }
    std::vector<double> ys;
    for (const Cluster& cluster : clusters)
        for (int i = 0; i < cluster.count; ++i)
            ys.push_back(clampCluster(cluster).top + i * spacing);
    return ys;
}

} // namespace

Legend::Legend(const Figure& figure, const PlotStyle& style, QSize panelSize)
    : style_(style), panelSize_(panelSize), position_(figure.legend) {
    constexpr int maxTopCurveCount = 6;
    if (style.isThumbnail || !figure.message.empty() || position_ == LegendPosition::None)
        return;
    std::vector<Series> allSeries = figure.makeLegendEntries();
    if (position_ == LegendPosition::Automatic && !style.dashed && canLabelDirectly(figure) &&
        layOutDirectEntries(allSeries))
        return;
    if (position_ == LegendPosition::Automatic) {
        const auto curveCount = std::ranges::count_if(allSeries, hasCurveEndpoint);
        position_ = curveCount > maxTopCurveCount || (!layOutTopEntries(allSeries) && curveCount > 0)
                        ? LegendPosition::CurveEnds
                        : LegendPosition::Above;
    }
    const auto isAbove = [&](const Series& series) {
        return position_ == LegendPosition::Above ||
               (position_ == LegendPosition::CurveEnds && !hasCurveEndpoint(series));
    };
    const auto others = std::ranges::stable_partition(allSeries, isAbove);
    layOutTopEntries({allSeries.begin(), others.begin()});
    for (const Series& series : others)
        columnEntries_.push_back(makeEntry(series, style.makeFont(legendColumnFontScale),
                                           panelSize.width() * (position_ == LegendPosition::CurveEnds ? 0.36 : 0.6)));
}

bool Legend::layOutDirectEntries(const std::vector<Series>& allSeries) {
    const QFont font = style_.makeFont(legendRowFontScale, true);
    const double height = QFontMetricsF(font).height();
    for (const Series& series : allSeries) {
        const QString label = toQString(series.getLegendLabel()).simplified();
        directEntries_.push_back(
            {series,
             label,
             {0, 0, measureTextWidth(label, series.isThin ? style_.makeFont(legendRowFontScale) : font) + 4, height}});
    }
    const auto isTooWide = [&](const Entry& entry) { return entry.box.width() > 0.45 * panelSize_.width(); };
    if (std::ranges::any_of(directEntries_, isTooWide) ||
        double(allSeries.size()) * height > 0.45 * panelSize_.height())
        directEntries_.clear();
    return !directEntries_.empty();
}

const std::vector<LabelLayout>& Legend::getDirectLabels(const Renderer& plot) const {
    if (!directEntries_.empty() && std::exchange(directLabelsArea_, plot.plotArea()) != plot.plotArea()) {
        std::vector<DirectLabel> labels;
        for (const auto& [series, label, box] : directEntries_) {
            labels.push_back({series.getStyleKey(), {box.size()}});
            if (!series.shortLabel.empty())
                labels.back().sizes.emplace_back(
                    measureTextWidth(toQString(series.shortLabel), style_.makeFont(legendRowFontScale, true)) + 4,
                    box.height());
        }
        directLabels_ = layOutDirectLabels(plot, labels);
    }
    return directLabels_;
}

// With LegendPosition::CurveEnds, a dot swatch could be mistaken for a data point, so the label is colored instead.
bool Legend::hasSwatch(const Series& series) const {
    return series.inLegend &&
           (position_ != LegendPosition::CurveEnds || series.type == Series::Type::Line || !hasCurveEndpoint(series));
}

double Legend::getSwatchWidth(const Series& series) const {
    if (!hasSwatch(series))
        return 0;
    const bool isLine = series.type == Series::Type::Line;
    return style_.zoom * (!isLine ? 9 : position_ == LegendPosition::CurveEnds && hasCurveEndpoint(series) ? 12 : 22);
}

Legend::Entry Legend::makeEntry(Series series, const QFont& font, double maxWidth) const {
    const double swatch = getSwatchWidth(series) + swatchSpacing;
    const QString label = elideText(toQString(series.getLegendLabel()), font, maxWidth - swatch);
    return {std::move(series), label, {0, 0, swatch + measureTextWidth(label, font), QFontMetricsF(font).height()}};
}

/// Returns at most `maxCount` entries. If `entries` has more, the last returned entry is "+N more".
Legend::Entries Legend::truncateEntries(Entries entries, std::size_t maxCount, const QFont& font) const {
    maxCount = std::max<std::size_t>(maxCount, 1);
    if (entries.size() <= maxCount)
        return entries;
    Entry overflowEntry =
        makeEntry({.name = formatText("+{} more", entries.size() - maxCount + 1), .inLegend = false}, font, HUGE_VAL);
    overflowEntry.box.moveTo(entries[maxCount - 1].box.topLeft());
    entries.resize(maxCount);
    entries.back() = std::move(overflowEntry);
    return entries;
}

/// Wraps the legend entries of `allSeries` into rows. If `separatesStyleEntries` is true, entries without a curve, such
/// as the entries for dash patterns, start a new row.
Legend::Entries Legend::layOutEntryRows(const std::vector<Series>& allSeries, bool separatesStyleEntries) const {
    constexpr double entrySpacing = 11;
    const double width = panelSize_.width() - 2 * Renderer::sideMargin;
    Entries entries;
    QPointF next(0, 0);
    for (const Series& series : allSeries) {
        const bool startsStyleEntries = separatesStyleEntries && !entries.empty() &&
                                        hasCurveEndpoint(entries.back().series) && !hasCurveEndpoint(series);
        QRectF& box = entries.emplace_back(makeEntry(series, style_.makeFont(legendRowFontScale), width)).box;
        if (startsStyleEntries || (next.x() > 0 && next.x() + box.width() > width))
            next = {0, next.y() + style_.getLineHeight()};
        box = {next, QSizeF(box.width(), style_.getLineHeight())};
        next.rx() += box.width() + entrySpacing;
    }
    return entries;
}

/// Lays out the entries of `allSeries` above the plot in `topEntries_`. Returns false if they were truncated to
/// `maxHeight`.
bool Legend::layOutTopEntries(const std::vector<Series>& allSeries) {
    topEntries_ = layOutEntryRows(allSeries, false);
    if (getTopHeight() > style_.getLineHeight())
        if (Entries separated = layOutEntryRows(allSeries, true); separated.back().box.bottom() == getTopHeight())
            topEntries_ = std::move(separated);
    const double maxHeight = std::max(0.25 * panelSize_.height(), 2 * style_.getLineHeight());
    const auto fittingCount = std::size_t(
        std::ranges::count_if(topEntries_, [&](const Entry& entry) { return entry.box.bottom() <= maxHeight; }));
    topEntries_ = truncateEntries(std::move(topEntries_), fittingCount, style_.makeFont(legendRowFontScale));
    return fittingCount == allSeries.size();
}

double Legend::getTopHeight() const {
    return topEntries_.empty() ? 0 : topEntries_.back().box.bottom();
}

double Legend::getSideWidth() const {
    if (position_ != LegendPosition::CurveEnds || columnEntries_.empty())
        return 0;
    return std::ranges::max(columnEntries_, {}, [](const Entry& entry) { return entry.box.width(); }).box.width() + 4;
}

Legend::Entries Legend::layOutEntriesAtCurveEnds(const Renderer& plot, const QRectF& bounds) const {
    const double preferredSpacing = columnEntries_[0].box.height() + 1, minSpacing = 0.84 * preferredSpacing;
    Entries entries = truncateEntries(columnEntries_, std::size_t(bounds.height() / minSpacing),
                                      style_.makeFont(legendColumnFontScale));
    const auto getTargetY = [&](const Entry& entry) {
        const Series& end = entry.series;
        return hasCurveEndpoint(end) ? std::clamp(plot.mapValueToPixel(end.x[0], end.y[0], end.onRightAxis).y(),
                                                  bounds.top(), bounds.bottom())
                                     : bounds.bottom();
    };
    std::ranges::stable_sort(entries, {}, getTargetY);
    std::vector<double> targetYs;
    std::ranges::transform(entries, std::back_inserter(targetYs), getTargetY);
    const double spacing = std::min(preferredSpacing, bounds.height() / double(entries.size()));
    const double maxY = std::max(plot.plotArea().bottom(), bounds.top() + double(entries.size()) * spacing);
    const std::vector<double> ys =
        resolveLabelOverlaps(targetYs, spacing, {bounds.top() + spacing / 2, maxY - spacing / 2});
    for (std::size_t i = 0; i < entries.size(); ++i)
        entries[i].box = {bounds.left(), ys[i] - spacing / 2, entries[i].box.width(), spacing};
    return entries;
}

Legend::Entries Legend::layOutEntriesInCorner(const QRectF& area) const {
    const double spacing = columnEntries_[0].box.height() + 1, inset = 8 * style_.zoom;
    Entries entries = truncateEntries(columnEntries_, std::size_t(std::max(area.height() - 2 * inset, 0.0) / spacing),
                                      style_.makeFont(legendColumnFontScale));
    const double width =
        std::ranges::max(entries, {}, [](const Entry& entry) { return entry.box.width(); }).box.width();
    const bool onTop = position_ == LegendPosition::TopLeft || position_ == LegendPosition::TopRight;
    const bool onLeft = position_ == LegendPosition::TopLeft || position_ == LegendPosition::BottomLeft;
    QPointF next(onLeft ? area.left() + inset : area.right() - inset - width,
                 onTop ? area.top() + inset : area.bottom() - inset - double(entries.size()) * spacing);
    for (Entry& entry : entries) {
        entry.box = {next, QSizeF(width, spacing)};
        next.ry() += spacing;
    }
    return entries;
}

void Legend::paintLeaderLines(QPainter& painter, const Renderer& plot, const QRectF& sideRect) const {
    // Omit the leader lines if the figure has a right axis, because they would cross that axis.
    if (getSideWidth() == 0 || plot.figure().getRightAxis())
        return;
    const QRectF area = plot.plotArea();
    for (const Entry& entry : layOutEntriesAtCurveEnds(plot, sideRect)) {
        const Series& series = entry.series;
        const QPointF end = hasCurveEndpoint(series) ? plot.mapValueToPixel(series.x[0], series.y[0]) : QPointF();
        painter.setPen(QPen(style_.theme.blendWithBackground(series.color, 0.45), 0.6 * style_.zoom));
        if (area.contains(end))
            painter.drawPolyline(QPolygonF({end, {area.right(), end.y()}, {entry.box.left(), entry.box.center().y()}}));
    }
}

void Legend::paintSwatch(QPainter& painter, const Entry& entry) const {
    const Series& series = entry.series;
    const QPointF center(entry.box.left() + getSwatchWidth(series) / 2, entry.box.center().y());
    if (series.type == Series::Type::Line) {
        const QPointF halfWidth = {getSwatchWidth(series) / 2, 0};
        painter.setPen(style_.makePen(series));
        painter.drawLine(center - halfWidth, center + halfWidth);
    } else if (series.type == Series::Type::Bars) {
        painter.fillRect(QRectF(center - QPointF(4.5, 4.5), QSizeF(9, 9)), style_.theme.resolveColor(series.color));
    } else {
        paintDot(painter, series, style_, center, style_.theme.resolveColor(series.color));
    }
}

std::vector<PlotPart> Legend::paint(QPainter& painter, const Renderer& plot, QPointF topLeft,
                                    const QRectF& sideRect) const {
    std::vector<PlotPart> parts;
    const auto paintEntry = [&](const Entry& entry, double fontScale) {
        painter.setFont(style_.makeFont(fontScale));
        if (hasSwatch(entry.series))
            paintSwatch(painter, entry);
        if (entry.series.inLegend)
            parts.push_back({PlotPart::Kind::Curve, entry.series.getStyleKey(), entry.box});
        painter.setPen(style_.theme.resolveColor(hasSwatch(entry.series) ? PaletteColor::Text : entry.series.color));
        paintText(painter, entry.box.adjusted(getSwatchWidth(entry.series) + swatchSpacing, 0, 0, 0), entry.label);
    };
    for (std::size_t i = 0; i < directEntries_.size(); ++i) {
        const Series& series = directEntries_[i].series;
        const auto [box, isAbbreviated] = getDirectLabels(plot)[i];
        if (box.isEmpty())
            continue;
        painter.setFont(style_.makeFont(legendRowFontScale, !series.isThin));
        painter.setPen(style_.theme.resolveColor(series.color));
        paintText(painter, box.adjusted(2, 0, 0, 0),
                  isAbbreviated ? toQString(series.shortLabel) : directEntries_[i].label);
        parts.push_back({PlotPart::Kind::Curve, series.getStyleKey(), box});
    }
    for (Entry entry : topEntries_) {
        entry.box.translate(topLeft + QPointF(Renderer::sideMargin, 0));
        paintEntry(entry, legendRowFontScale);
    }
    if (columnEntries_.empty())
        return parts;
    const bool atEnds = position_ == LegendPosition::CurveEnds;
    const Entries entries = atEnds ? layOutEntriesAtCurveEnds(plot, sideRect) : layOutEntriesInCorner(plot.plotArea());
    if (!atEnds) {
        QColor background = style_.theme.getBackgroundColor();
        background.setAlphaF(0.88F);
        painter.setPen(style_.theme.getGridColor());
        painter.setBrush(background);
        painter.drawRect((entries.front().box | entries.back().box).adjusted(-4, -2, 4, 2));
    }
    for (const Entry& entry : entries)
        paintEntry(entry, legendColumnFontScale);
    return parts;
}

} // namespace gac
