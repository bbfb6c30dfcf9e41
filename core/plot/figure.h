#pragma once

#include "core/plot/axis.h"

namespace gac {

/// The point count above which a scatter series is drawn with small, translucent markers.
inline constexpr std::size_t densePointThreshold = 80;

/// A data series of a figure, with its drawing style.
struct Series {
    enum class Type { Line, Dots, Rings, Bars };

    std::string name;
    Color color = PaletteColor::Text;
    Type type = Type::Line;
    std::vector<double> x, y;        ///< The point coordinates. NaN denotes a missing value.
    std::vector<double> low, high;   ///< The bounds of the band or of the error bars, or empty if there are none.
    std::vector<double> colorValues; ///< The value of each dot on the color axis, or empty.
    int dashPattern = 0;             ///< The index of the dash pattern. Index 0 is a solid line.
    bool alwaysDashed = false, isThin = false;
    /// Whether the series has an outline in the background color, for contrast. Outlined dots have a larger radius.
    bool hasOutline = false;
    bool onRightAxis = false;
    bool hasArrows = false; ///< Whether arrowheads show the direction of the sweep.
    bool inLegend = true;
    std::vector<int> sweepIndices; ///< Each point's index in the primary experiment's first sweep, or empty.
    StringList missingReasons;     ///< The reason for each point's missing value, or empty.
    std::vector<int> rows;         ///< The 1-based training sample index of each dot, or empty.
    bool isDense = false;          ///< Whether dots are drawn as small, translucent markers.

    bool isPrevious = false;                    ///< Whether this is a faded copy of a curve before the last edit.
    bool isModelSeries = false;                 ///< Whether this series represents its fit when fits are overlaid.
    std::optional<std::size_t> experimentIndex; ///< The experiment that a click on the series activates.

    std::string label;        ///< The legend label. If it is empty, `name` is used.
    std::string key;          ///< The key under which the custom style is saved. If it is empty, `name` is used.
    std::string lineStyleKey; ///< The style key of the legend entry that determines the line style.
    std::string shortLabel;   ///< An optional abbreviation of `label`, used if `label` does not fit.

    /// Returns whether this series is a legend entry that only identifies a line style.
    bool isLineStyleEntry() const { return lineStyleKey == getStyleKey(); }
    const std::string& getLegendLabel() const { return label.empty() ? name : label; }
    const std::string& getStyleKey() const { return key.empty() ? name : key; }
};

/// A horizontal or vertical line that spans the plot area.
struct ReferenceLine {
    std::string name;
    bool vertical = true;
    double value = 0;
    Color color = PaletteColor::Text;
    int dashPattern = 1;
    bool onRightAxis = false;
    bool inLegend = true;
    std::string label; ///< Legend label. If empty, `name` is used.
};

/// Dash pattern of the interpolation threshold line, which must be distinguishable from a dashed curve.
inline constexpr int thresholdDashPattern = 3;

/// A grid of equally sized cells that fills both axes. `values` is row-major, starting at the bottom row.
struct HeatMap {
    Axis colorAxis;
    std::vector<double> x, y, values;
    std::vector<int> xSweepIndices, ySweepIndices; ///< The sweep index of each column and row of a sweep map.
    std::vector<int> rows;                         ///< The 1-based sample index of each column and row of a kernel.
    std::vector<PaletteColor> classColors;         ///< The color of each class. If set, no color bar is drawn.
    /// For a map of classes, the difference between the two highest class scores in each cell.
    std::vector<double> margins;
};

struct PlotLabel {
    double x, y;
    std::string text;
};

/// A text annotation next to a point, with an optional ring around the point.
struct Highlight {
    double x, y;
    std::string text;
    Color color = PaletteColor::Text;
    bool hasRing = true;
};

/// A labeled interval of the x axis, which is shaded behind the curves.
struct Region {
    std::string label;
    Interval x;
    std::optional<PaletteColor> color; ///< The tint, or nullopt for none.
};

/// The angle between the gradients of two samples, A and B, with the GAC of all pairs.
struct GradientPair {
    double cosine = 1;
    double complexity = notANumber; ///< NaN if the GAC was not computed.
    std::string complexityLabel;
};

/// A clause that summarizes a figure, formatted as "<text> for <curves>" if `curveKeys` is not empty.
struct Finding {
    std::string text;
    StringList curveKeys; ///< Style keys of the curves.
};

/// A labeled edit of the study that fixes the cause of an empty panel.
struct PanelFix {
    std::string label;
    std::function<void(Study&, std::size_t panelIndex)> apply;
};

/// An annotation of the curves in `curveKeys`, formatted as "<prefix> <curves>: <reason>."
struct Footnote {
    std::string prefix;
    StringList curveKeys; ///< Style keys of the curves.
    Diagnostic reason;
};

inline Footnote makeSketchFootnote() {
    return {"The runs' gradients are", {std::string(sketchedNote)}};
}

inline constexpr const char* computingMessage = "Computing…";

/// The content of a panel as a value type. The same renderer draws it on screen and in exported files.
struct Figure {
    std::string title, caption;
    std::vector<Finding> findings; ///< Displayed before the caption.
    std::string message;           ///< The text displayed instead of the plot, or an empty string.
    Diagnostic cause;              ///< The cause of `message`. Its hint and quick fix appear only on screen.
    bool isComputing = false;      ///< Whether `message` is a placeholder for pending results.
    bool isPartial = false;        ///< Whether at least one trial of the sweep is not computed yet.
    std::optional<PanelFix> fix;
    std::vector<Footnote> footnotes;
    /// The reason why an experiment or the whole panel could not be computed. Exports omit it, because it may contain
    /// file names.
    Diagnostic failure;
    Axis x, y;
    std::optional<Axis> right;
    std::optional<Interval> xRange, yRange;
    std::vector<Series> series;
    std::vector<ReferenceLine> referenceLines;
    std::optional<HeatMap> heatMap;
    std::vector<PlotLabel> labels;
    std::vector<Highlight> highlights;
    std::vector<Region> regions;
    std::optional<GradientPair> gradientPair; ///< If set, two gradient vectors are drawn instead of the plot.
    bool isSquare = false;                    ///< Whether the plot area must be square.
    LegendPosition legend = LegendPosition::Automatic;
    std::string modelAxisLabel;        ///< The y axis label to use if only the model series is drawn.
    bool captionListsMeasures = false; ///< Whether `caption` lists the measure values of one fit.
    bool hasSweepOnX = false;          ///< Whether x is a sweep axis, with a vertical line at the current value.

    /// The training samples of an editable fit.
    struct EditablePoints {
        std::vector<double> values; ///< Each sample's features and target, row-major, in axis units.
        int featureCount = 1;
        StringList classes;
        std::array<double, 2> means{0, 0}, deviations{1, 1}; ///< Standardization parameters of the features.

        /// Returns `values` with standardized features, in the format of `data.points`.
        std::vector<double> toSettingValues() const;
    };
    std::optional<EditablePoints> editablePoints;

    /// Hides the points after `sweepIndex` in the first sweep, and removes `findings`, `regions` and the ring markers.
    void truncateSweep(int sweepIndex);
    /// Replaces the plot with a message that contains the footnotes.
    void showFootnotesAsMessage();
    /// Returns the caption, prefixed with "Partial." if `isPartial` is set.
    std::string formatCaption() const;

    /// Returns the right y axis if there is one, otherwise the color axis of the heat map, or null if neither exists.
    const Axis* getRightAxis() const { return right ? &*right : heatMap ? &heatMap->colorAxis : nullptr; }
    Axis* getRightAxis() { return const_cast<Axis*>(std::as_const(*this).getRightAxis()); }
    /// Returns a legend entry for each series and reference line in the legend. An entry contains only the rightmost
    /// visible point of its curve, if any.
    std::vector<Series> makeLegendEntries() const;

    /// Returns the values that the left or right y axis must span.
    std::vector<double> collectYValues(bool onRightAxis, bool withBands = true) const;
    std::vector<double> collectXValues() const;
};

inline Figure makeComputingFigure() {
    return {.message = computingMessage, .isComputing = true};
}

/// The destination of a figure. Diagnostic hints are included only for `Screen`.
enum class RenderTarget { Screen, Page };

/// Returns the findings of `figure` as one sentence without a final period.
std::string formatFindings(const Figure& figure);

/// Returns the footnotes of `figure` as sentences that refer to the curves by their legend labels.
std::string formatFootnotes(const Figure& figure, RenderTarget target);
std::string formatFigureMessage(const Figure& figure, RenderTarget target);

/// Returns the plotted values as CSV with the columns series, x, y, low, high and value.
std::string formatFigureCsv(const Figure& figure);

} // namespace gac
