#pragma once

#include "ui/plot/direct_labels.h"
#include "ui/plot/plot_part.h"
#include "ui/plot/plot_style.h"

namespace gac {

class Renderer;

/// The legend of a figure, laid out for one panel size. Entries that exceed the available height are replaced with one
/// "+N more" entry.
class Legend {
public:
    Legend(const Figure& figure, const PlotStyle& style, QSize panelSize);

    QSize panelSize() const { return panelSize_; }
    // getTopHeight() and getSideWidth() return the size, in pixels, of the legend above and beside the plot area.
    double getTopHeight() const;
    double getSideWidth() const;

    /// Paints the lines from the curves' endpoints to their entries in `sideRect`. Call this function on a layer below
    /// the curves.
    void paintLeaderLines(QPainter& painter, const Renderer& plot, const QRectF& sideRect) const;
    /// Returns the layouts of `directEntries_`, the labels that are drawn next to their curves in `plot`.
    const std::vector<LabelLayout>& getDirectLabels(const Renderer& plot) const;

    /// Paints the legend and returns the bounding box of each entry.
    std::vector<PlotPart> paint(QPainter& painter, const Renderer& plot, QPointF topLeft, const QRectF& sideRect) const;

private:
    struct Entry {
        Series series;
        QString label;
        QRectF box; ///< The bounding box of the swatch and the label.
    };
    using Entries = std::vector<Entry>;

    Entry makeEntry(Series series, const QFont& font, double maxWidth) const;
    Entries truncateEntries(Entries entries, std::size_t maxCount, const QFont& font) const;
    double getSwatchWidth(const Series& series) const;
    Entries layOutEntryRows(const std::vector<Series>& allSeries, bool separatesStyleEntries) const;
    bool layOutTopEntries(const std::vector<Series>& allSeries);
    Entries layOutEntriesAtCurveEnds(const Renderer& plot, const QRectF& bounds) const;
    Entries layOutEntriesInCorner(const QRectF& area) const;

    /// Fills `directEntries_` and returns true if each label of `allSeries` is at most 45% of the panel width, and
    /// their total height is at most 45% of the panel height.
    bool layOutDirectEntries(const std::vector<Series>& allSeries);
    bool hasSwatch(const Series& series) const;
    void paintSwatch(QPainter& painter, const Entry& entry) const;

    PlotStyle style_;
    QSize panelSize_;
    LegendPosition position_;
    Entries topEntries_, columnEntries_, directEntries_;
    /// The cached result of getDirectLabels(), and the plot area for which it was computed.
    mutable std::vector<LabelLayout> directLabels_;
    mutable QRectF directLabelsArea_;
};

} // namespace gac
